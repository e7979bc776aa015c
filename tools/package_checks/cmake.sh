# shellcheck shell=bash disable=SC2154  # checks.sh sets the variables.
# The checks of new CMake projects.

unpack_archive() {
  package_archive "$work/archive"
  mkdir "$work/prefix"
  tar --extract --strip-components=1 --directory "$work/prefix" --file "$work"/archive/*.tar.gz
}

# build_cmake_project SOURCES NAME [CMAKE_ARG]...: builds a copy of SOURCES in $work/NAME.
build_cmake_project() {
  cp -r "$1" "$work/$2-sources"
  quietly cmake -G Ninja -S "$work/$2-sources" -B "$work/$2" -DCMAKE_BUILD_TYPE=Release "${@:3}"
  quietly cmake --build "$work/$2" --parallel "$(nproc)"
}

build_against_archive() {
  once unpack_archive
  build_cmake_project "$@" -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_CXX_FLAGS='-Wall -Wextra -Werror'
}

build_plugin() {
  build_against_archive examples/custom_op darkroom
}

build_against_installed() {
  quietly cmake --install build --prefix "$work/first place"
  mv "$work/first place" "$work/moved"
  build_cmake_project examples/cmake installed -DCMAKE_PREFIX_PATH="$work/moved"
}

check_installed() {
  once build_against_installed
  expect_demo "$work/installed/find_objects"
  once build_plugin
  expect_text "^version +$version" "$("$work/prefix/bin/ndops" doctor)"
}

build_from_git() {
  # A repository of the working tree, so that changes count before they are committed.
  local git=(git --git-dir "$work/ndops.git" --work-tree . -c user.name=check -c user.email=)
  git init --quiet --bare --initial-branch main "$work/ndops.git"
  "${git[@]}" add --all
  "${git[@]}" commit --quiet --no-gpg-sign --message 'The working tree'
  build_cmake_project examples/cmake fetched -DNDOPS_GIT_URL="file://$work/ndops.git" \
    -DNDOPS_WARNINGS_AS_ERRORS=ON \
    -DCMAKE_CXX_COMPILER_LAUNCHER="$PWD/tools/package_checks/cached_compile.sh;$work/fetched"
}

check_fetched() {
  once build_from_git
  expect_demo "$work/fetched/find_objects"
}

# Links the fetched ndops again, with these ops.
select_ops() {
  quietly cmake -B "$work/fetched" -S "$work/fetched-sources" -DNDOPS_OPS="$1"
  cmake --build "$work/fetched" --parallel "$(nproc)"
}

check_selective() {
  local folder=$work/fetched/_deps/ndops-build/lib model=$work/small.ndg whole ops bytes
  local small_model=(env "LD_LIBRARY_PATH=$folder" "$work/selective/small_model" "$model")
  once build_from_git
  build_against_archive tools/package_checks/selective selective
  whole=$("$work/selective/small_model" "$model")
  expect_text '^48 -2 33 3$' "$whole"
  expect_text dense "$whole"

  # With the list that inspect prints, the model gets the same plan.
  ops=$("$work/prefix/bin/ndops" inspect "$model" | sed -n 's/.*-DNDOPS_OPS=//p')
  quietly select_ops "$ops"
  [[ $("${small_model[@]}") == "$whole" ]] || fail "$ops gave $("${small_model[@]}")"
  bytes=$(stat --format %s "$folder/libndops.so")
  ((4 * bytes < 3 * $(stat --format %s build/lib/libndops.so))) || fail "$ops take $bytes bytes"
  expect_text 'leaves out the op decode_image; add it to NDOPS_OPS' \
    "$("$work/fetched/find_objects" "$work/coins.png" "$work/out.png" 2>&1)"

  # Without the ops that rewrites would add, it still gets the right answer. The demo's ops too.
  ops=$(grep -oP '(?<=call\(")\w+' examples/cmake/find_objects.cc | paste -sd,)
  quietly select_ops "matmul,relu,$ops"
  expect_text '^48 -2 33 3$' "$("${small_model[@]}")"
  expect_text '^elementwise_chain matmul$' "$("${small_model[@]}")"
  expect_demo "$work/fetched/find_objects"

  expect_text "NDOPS_OPS: unknown op 'matmull'.*matmul" "$(select_ops matmull 2>&1)"
}
