# shellcheck shell=bash
# The sanitizers and the fuzzers of ./dev, which sources this from the repository root.

fuzz_targets=(op onnx tensorflow ndg samediff picture npy text)

# The build lets UBSan go on after a finding, so that halt_on_error=0 can list them all at once.
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1:${UBSAN_OPTIONS:-}
export TSAN_OPTIONS=halt_on_error=1:${TSAN_OPTIONS:-}
# The allocator is ready for a refusal by the system.
export ASAN_OPTIONS=allocator_may_return_null=1:${ASAN_OPTIONS:-}

# sanitized_build PRESET TARGET...
sanitized_build() {
  install_native_packages
  install_debian clang-19 libclang-rt-19-dev llvm-19 # The last turns addresses into names.
  [[ -f build/$1/build.ninja ]] || cmake --preset "$1" --log-level=WARNING
  cmake --build --preset "$1" --parallel "$(nproc)" --target "${@:2}"
}

# Runs the C++ tests under these presets, or both, a share of them on each core.
sanitize() {
  local preset presets=("$@") cores
  (($# > 0)) || presets=(asan tsan)
  cores=$(nproc)
  for preset in "${presets[@]}"; do
    sanitized_build "$preset" ndops_tests
    seq 0 $((cores - 1)) | GTEST_TOTAL_SHARDS=$cores xargs -P "$cores" -I{} \
      env GTEST_SHARD_INDEX={} "build/$preset/bin/ndops_tests" --gtest_brief=1
  done
}

# fuzz_one TARGET SECONDS
#
# A model may rightly ask for hours of work, so a slow input is no finding; it is kept for a look.
fuzz_one() {
  local folder=build/fuzz log=build/fuzz/$1.log longest=12000
  [[ $1 != op && $1 != text ]] || longest=100
  mkdir -p "$folder"/{corpus,findings}/"$1"
  if ! NDOPS_FUZZ_TARGET=$1 build/asan/bin/ndops_fuzz "$folder/corpus/$1" -fork=1 -print_funcs=0 \
    -max_total_time="$2" -max_len=$longest -timeout=3 -ignore_timeouts=1 -ignore_ooms=0 \
    -rss_limit_mb=2048 -malloc_limit_mb=512 -artifact_prefix="$folder/findings/$1/" 2>"$log"; then
    tail -n 60 "$log"
    echo "$1 has a finding, in $folder/findings/$1" >&2
    return 1
  fi
  echo "$1 is clean: $(grep '^#' "$log" | tail -n 1)"
}

# fuzz [SECONDS] [TARGET]...: one target on each core.
fuzz() {
  local seconds=600 targets
  if [[ ${1:-} =~ ^[0-9]+$ ]]; then
    seconds=$1
    shift
  fi
  targets=("$@")
  (($# > 0)) || targets=("${fuzz_targets[@]}")
  sanitized_build asan ndops_fuzz
  if [[ ! -d build/fuzz/corpus ]]; then
    build_native ndops_cli
    python3 tools/fuzz_seeds.py build/bin/ndops build/fuzz/corpus ../shared/cases
  fi
  export -f fuzz_one
  printf '%s\n' "${targets[@]}" | xargs -P "$(nproc)" -I{} bash -c "fuzz_one {} $seconds"
}
