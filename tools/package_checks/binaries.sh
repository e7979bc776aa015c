# shellcheck shell=bash disable=SC2154  # checks.sh sets the variables.
# The checks of what the jars hold, and of the processors that it runs on.

unpack_natives() {
  local jar
  once make_jars
  for jar in "$work"/repository/org/ndops/ndops-natives*/*/*[0-9].jar; do
    unzip -q -j "$jar" '*.so' -d "$work/natives"
  done
}

# expect_entries JAR PATTERN...
expect_entries() {
  local entries pattern
  entries=$(unzip -Z1 "$1")
  for pattern in "${@:2}"; do
    grep --quiet -- "$pattern" <<<"$entries" || fail "$1 has no $pattern"
  done
}

expect_self_contained() {
  local library=$1 others newest
  others=$(readelf --dynamic "$library" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' |
    awk '!/^(libndops|libc|libm|libgcc_s|ld-linux.*)\.so/')
  [[ -z $others ]] || fail "$library needs $others"
  newest=$(readelf --version-info "$library" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -n 1)
  printf '%s\n' "$newest" "GLIBC_$packages_glibc" | sort -V -C || fail "$library needs $newest"
  others=$(nm --dynamic --defined-only "$library" |
    awk '$3 !~ /^(ndops_|NDOPS_|Java_org_ndops_|JNI_OnLoad$|_Z[A-Z]*5ndops)/ { print $3 }')
  [[ -z $others ]] || fail "$library exports $others"
  # Whatever it imports without a version, another library in the process could supply.
  others=$(nm --dynamic --undefined-only "$library" |
    awk '$1 == "U" && $2 !~ /@(GLIBC|GCC|NDOPS)_|^_Z[A-Z]*5ndops/ { print $2 }')
  [[ -z $others ]] || fail "$library imports $others"
}

check_contents() {
  local bytes library
  once unpack_natives
  bytes=$(cat "$(jar_of ndops)" "$(jar_of ndops-natives)" | wc --bytes)
  ((bytes < packages_size_limit)) || fail "the API and the CPU natives take $bytes bytes"
  echo "The API and the CPU natives take $bytes bytes."
  for library in "$work"/natives/*.so; do
    expect_self_contained "$library"
  done
  expect_entries "$(jar_of ndops)" module-info.class META-INF/{LICENSE,NOTICE}
  expect_entries "$(jar_of ndops sources)" org/ndops/{Ops,Scope}.java
  expect_entries "$(jar_of ndops-natives)" META-INF/{LICENSE,NOTICE} \
    /{OpenBLAS,LAPACK,fmt,Highway,libjpeg-turbo,libpng,zlib,FlatBuffers,protozero,libstdc++}.txt
  if [[ -f build/lib/libndops_cuda.so ]]; then
    expect_entries "$(jar_of ndops-natives-cuda)" libndops_cuda.so /{CUDA-runtime,CCCL}.txt
  fi
}

check_documentation() {
  local module
  once make_jars
  expect_entries "$(jar_of ndops javadoc)" org/ndops/{Ops,Scope}.html
  expect_entries "$(jar_of ndops-kotlin javadoc)" org/ndops/kotlin/.*html
  expect_entries "$(jar_of ndops-kotlin sources)" org/ndops/kotlin/{Ops,Scopes}.kt
  for module in ${package_modules//,/ }; do
    [[ $module =~ ^(java|kotlin|natives)$ ]] && continue
    expect_entries "$(jar_of "ndops-$module" javadoc)" '\.html$'
    expect_entries "$(jar_of "ndops-$module" sources)" '\.java$'
  done
}

# expect_right_on QEMU_CPU SIMD_TARGET
expect_right_on() {
  local emulate=(qemu-x86_64 -cpu "$1,check=off" -E "LD_LIBRARY_PATH=$PWD/build/portable")
  expect_text "^SIMD target +$2" "$("${emulate[@]}" build/bin/ndops doctor)"
  expect_demo "${emulate[@]}" "$work/installed/find_objects"
  # These compare OpenBLAS's choice of kernels with the features, and its products with plain loops.
  quietly "${emulate[@]}" build/bin/ndops_tests \
    --gtest_filter='OpenBlas.UsesKernels*:Matmul.VectorsAndRepeatedRows:Matmul.SeveralTiles*'
  expect_text 'PASSED.* 3 tests' "$(<"$work/log")"
}

check_processors() {
  [[ $(uname -m) == x86_64 ]] || return 0
  once build_against_installed
  build_native ndops_tests >/dev/null
  # An Intel and an AMD model that are newer than OpenBLAS 0.3.21. QEMU has no AVX-512.
  expect_right_on Haswell,family=19,model=1 AVX2
  expect_right_on EPYC,family=26,model=17 AVX2
  # A virtual machine may hide features that its model implies.
  expect_right_on Haswell,-avx2 baseline
}
