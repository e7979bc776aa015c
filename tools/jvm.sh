# shellcheck shell=bash
# The JVM half of ./dev, which sources this from the repository root after the native build.

jvm_maven() {
  # A run is short, so the quick compiler alone is the faster one.
  MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djansi.noreset=true ${MAVEN_OPTS:-}" \
    mvn --batch-mode --no-transfer-progress --file jvm/pom.xml \
    -Dorg.slf4j.simpleLogger.defaultLogLevel=warn "$@"
}

# Packages these comma-separated modules, and those that they need, without their tests.
jvm_package() {
  jvm_maven --projects "$1" --also-make -Dmaven.test.skip package
}

# Runs java with a packaged module and its dependencies on the class path.
jvm_run() {
  local target=jvm/$1/target
  shift
  java -cp "$target/classes:$(<"$target/classpath")" "$@"
}

# Leaves ndops.jar, ndops-kotlin.jar and ndops-natives.jar in their modules' target folders.
jvm_build() {
  jvm_package java,kotlin,natives
}

# Any arguments go to Maven, such as: --projects java --also-make
jvm_test() {
  build/bin/ndops_write_sample_catalog >build/sample_catalog.ndoc &&
    jvm_maven -Dorg.slf4j.simpleLogger.log.org.apache.maven.plugin.surefire=info "$@" package
}

jvm_soak() {
  jvm_maven --projects java --also-make -Dtest=SoakTest -Dsurefire.failIfNoSpecifiedTests=false \
    -Dndops.soak.whole=true package
}

jvm_lint() {
  jvm_maven --non-recursive checkstyle:check ktlint:check
}

# Writes generated/, docs/ops.md and docs/coverage.md under the folder $1.
jvm_generate_into() {
  local generated=$1/generated
  rm -rf "$generated/java" &&
    flatc --cpp --scoped-enums -o "$generated" schemas/*.fbs &&
    flatc --java -o "$generated/java" schemas/op_catalog.fbs &&
    build/bin/ndops_write_catalog >"$generated/op_catalog.ndoc" &&
    jvm_package generator &&
    jvm_run generator org.ndops.generator.Generator reference "$generated/op_catalog.ndoc" "$1/docs" &&
    build/bin/ndops_write_coverage >"$1/docs/coverage.md"
}

jvm_generate() {
  jvm_generate_into .
}

jvm_check_generated() {
  local fresh=build/fresh
  rm -rf "$fresh" && jvm_generate_into "$fresh" || return
  if ! diff --recursive --brief "$fresh/generated" generated ||
    ! diff --brief --to-file docs "$fresh"/docs/*.md; then
    echo "generated/ or a generated page in docs/ is stale: run ./dev generate and commit the result" >&2
    return 1
  fi
}

# jvm_demo [--kotlin] PHOTO OUT.png
jvm_demo() {
  if [[ ${1:-} == --kotlin ]]; then
    jvm_package examples && jvm_run examples FindObjectsKt "${@:2}"
  else
    jvm_package java,natives &&
      java -cp jvm/java/target/ndops.jar:jvm/natives/target/ndops-natives.jar \
        examples/FindObjects.java "$@"
  fi
}

# Any arguments go to JMH.
jvm_bench() {
  jvm_package benchmarks && jvm_run benchmarks org.openjdk.jmh.Main -foe true "$@"
}
