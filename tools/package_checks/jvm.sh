# shellcheck shell=bash disable=SC2154  # checks.sh sets the variables.
# The checks of the jars in new Maven projects.

# Maven keeps a release for good once it has fetched it. So these projects get a local repository
# that links to the user's for all that is already there, and that forgets ndops.
link_local_repository() {
  local own=$PWD/build/package-checks/maven users=$HOME/.m2/repository entry
  rm -rf "$own/org/ndops"
  mkdir -p "$own/org"
  for entry in "$users"/* "$users"/org/*; do
    [[ ! -e $entry || $entry == "$users/org/ndops" || -e $own${entry#"$users"} ]] ||
      ln --symbolic --force --no-dereference "$entry" "$own${entry#"$users"}"
  done
}

# build_project java|kotlin DEMO_SOURCE
build_project() {
  local repository=$PWD/build/package-checks/maven
  once make_jars
  once build_plugin
  once link_local_repository
  cp -r tools/package_checks/{pom.xml,"$1"} "$work"
  cp "$2" "$work/$1/src/main/$1"
  (cd "$work/$1" && MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC" quietly mvn --batch-mode \
    -Dmaven.repo.local="$repository" -Dndops.version="$version" -Dkotlin.compiler.daemon=false package)
}

build_java_project() {
  build_project java examples/FindObjects.java
}

# Takes a class path.
expect_custom_ops() {
  java -Xcheck:jni -cp "$1" CustomOps "$work/darkroom/libdarkroom.so" "$work/custom.ndg" |
    diff tools/package_checks/custom_ops.txt - || fail "custom ops went wrong with $1"
}

check_java() {
  local target=$work/java/target
  local jars="$target/app.jar:$target/dependency/*"
  once build_java_project
  expect_demo java -cp "$jars" FindObjects
  expect_demo java -cp "$target/shaded.jar" FindObjects
  expect_demo java -jar "$target/app-nested.jar"
  expect_demo java --module-path "$target/dependency" --add-modules org.ndops,org.ndops.natives \
    -cp "$target/app.jar" FindObjects
  expect_custom_ops "$jars"
  expect_custom_ops "$target/shaded.jar"
  expect_entries "$target/shaded.jar" com/example/shaded_in/tensors/Scope.class

  # The methods that are generated for every kind of declaration compile outside org.ndops.
  build_native ndops_sample_ops >/dev/null
  build/bin/ndops_write_catalog build/lib/libndops_sample_ops.so >"$work/samples.ndoc"
  jvm_run generator org.ndops.generator.Generator java "$work/samples.ndoc" "$work/samples" my.Ops
  javac -Xlint:all -Werror -cp "$jars" "$work"/samples/my/*.java

  if [[ -f build/lib/libndops_cuda.so ]]; then
    expect_text '^available|NVIDIA driver' \
      "$(NDOPS_CUDA_LIBRARY='' java -cp "$jars:$(jar_of ndops-natives-cuda)" OnCard)"
  fi
}

check_kotlin() {
  local jars="$work/kotlin/target/app.jar:$work/kotlin/target/dependency/*"
  build_project kotlin examples/FindObjects.kt
  expect_demo java -cp "$jars" FindObjectsKt
  expect_text '^\[255, 100\] 1$' "$(java -cp "$jars" CustomOpsKt "$work/darkroom/libdarkroom.so")"
}

# copy_libraries PATTERN FILE...: copies into the root those of the files' libraries that match.
copy_libraries() {
  ldd "${@:2}" | grep --only-matching '[[:space:]]/[^ ]*' | tr -d '[:blank:]' | sort -u |
    grep -v "^$work" | grep -E "$1" | xargs cp --dereference --parents --target-directory "$work/root"
}

# Runs a command in the root. It is read-only, but for $work at /files and a /tmp that is noexec.
in_root() {
  # shellcheck disable=SC2016  # The inner shell expands them.
  unshare --map-root-user --mount sh -ec '
    root=$1/root
    mount --bind "$root" "$root"
    mount -o remount,bind,ro "$root"
    mount --rbind /proc "$root/proc"
    mount --bind "$1" "$root/files"
    mount -t tmpfs -o noexec none "$root/tmp"
    shift
    exec env -i LD_LIBRARY_PATH="$ROOT_LIBRARY_PATH" "$(command -v unshare)" --root="$root" --wd=/files "$@"
  ' sh "$work" "$@"
}

check_bare_root() {
  local root=$work/root java=(/jre/bin/java -cp 'java/target/app.jar:java/target/dependency/*')
  once unpack_natives
  once build_java_project
  mkdir -p "$root"/{proc,tmp,files} "$work/unpacked"

  # First there is only glibc, since some JREs bring the C++ library and zlib with them.
  copy_libraries '/(libc|libm|libgcc_s|ld-linux.*)\.so' build/portable/libndops.so
  cp build/bin/ndops_write_catalog "$root"
  ROOT_LIBRARY_PATH=/files/natives in_root /ndops_write_catalog | cmp - <(build/bin/ndops_write_catalog)

  jlink --add-modules java.base --output "$root/jre"
  copy_libraries . "$root"/jre/{bin/java,lib/*.so,lib/server/*.so}
  expect_text 'under /tmp.*noexec, set -Dndops.native.tmpdir' \
    "$(in_root "${java[@]}" FindObjects coins.png out.png 2>&1)"
  expect_demo in_root "${java[@]}" -Dndops.native.tmpdir=/files/unpacked FindObjects
  rmdir "$work/unpacked" || fail "unpacked files were left behind"
  expect_demo in_root "${java[@]}" -Dndops.native.dir=/files/natives -Djava.io.tmpdir=/ FindObjects
}
