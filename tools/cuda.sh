# shellcheck shell=bash
# The CUDA part of ./dev, which sources this from the repository root.

cuda_toolkit=.cuda
cuda_bundle=build/gpu-bundle

# Prints the path of the nvcc on PATH, or else of a toolkit that it installs into .cuda.
cuda_nvcc() {
  command -v nvcc && return
  if [[ ! -x $cuda_toolkit/bin/nvcc ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "The CUDA plug-in needs nvcc 13 on PATH, or else micromamba to install it with;" \
        "neither was found." >&2
      return 1
    fi
    echo "Installing the CUDA toolkit into $cuda_toolkit" >&2
    micromamba create --yes --quiet --prefix "$PWD/$cuda_toolkit" --channel conda-forge \
      cuda-version=13.0 cuda-nvcc cuda-cudart-dev cuda-cudart-static cuda-cccl libcublas-dev >&2 ||
      return
  fi
  echo "$PWD/$cuda_toolkit/bin/nvcc"
}

# cuda_compile ARCHITECTURES REFUSE_SPILLS
cuda_compile() {
  local nvcc
  nvcc=$(cuda_nvcc) &&
    cmake --preset release --log-level=WARNING -DNDOPS_NVCC="$nvcc" \
      -DNDOPS_CUDA_ARCHITECTURES="${1// /;}" -DNDOPS_CUDA_REFUSE_SPILLS="$2" &&
    cmake --build build --parallel "$(nproc)" --target ndops_cuda ndops_cli
}

# Leaves build/lib/libndops_cuda.so, for the compute capabilities given or else a release's.
cuda_build() {
  cuda_compile "${*:-75 80 86 89 90}" OFF
}

# Fails on a warning or a register spill. Loading the result shows that all its symbols resolve.
cuda_ci() {
  local report
  cuda_compile 90 ON && report=$(NDOPS_CUDA_LIBRARY='' build/bin/ndops doctor) || return
  grep -E '^cuda +(available|.*NVIDIA driver)' <<<"$report" || {
    echo "$report" >&2
    return 1
  }
}

# The libraries that the bundle's programs need, less those that every host has its own of.
cuda_bundled_libraries() {
  ldd build/bin/ndops build/bin/ndops_cuda_tests |
    awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so/ { print $3 }' | sort -u
}

# Leaves a folder to carry to a GPU host, for the compute capabilities given or else a release's.
cuda_gpu_bundle() {
  local limit=50000000 shared=../shared suite
  cuda_build "$@" && cmake --build build --parallel "$(nproc)" --target ndops_cuda_tests &&
    rm -rf "$cuda_bundle" && mkdir -p "$cuda_bundle"/{bin,lib,tools,cases} &&
    cp build/bin/{ndops,ndops_cuda_tests} "$cuda_bundle/bin" &&
    cp build/lib/libndops_cuda{,_emulated}.so "$cuda_bundle/lib" &&
    cuda_bundled_libraries | xargs -d '\n' cp --target-directory "$cuda_bundle/lib" &&
    strip "$cuda_bundle"/bin/* "$cuda_bundle"/lib/libndops* &&
    cp tools/gpu_bundle/*.py "$cuda_bundle" || return

  cuda_bundle_bytes() { du --summarize --bytes --total "$cuda_bundle" "$@" | awk 'END { print $1 }'; }
  if [[ -f $shared/tools/conform ]]; then
    cp "$shared/tools/conform" "$cuda_bundle/tools" || return
    # Those that the script runs come first.
    for suite in "$shared"/cases/{boxes,components,windows,rewrites,*}.zip; do
      if [[ ! -e $cuda_bundle/cases/${suite##*/} ]] && (($(cuda_bundle_bytes "$suite") < limit)); then
        cp "$suite" "$cuda_bundle/cases" || return
      fi
    done
  fi
  if (($(cuda_bundle_bytes) >= limit)); then
    echo "$cuda_bundle is over 50 MB; name fewer compute capabilities" >&2
    return 1
  fi
  echo "$cuda_bundle: $(($(cuda_bundle_bytes) / 1000000)) MB. On the GPU host, run its check_gpu.py."
}
