# The CUDA runtime, CUB and cuBLAS on the host, for tests alone. Whatever links it compiles .cu
# files as C++.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
ndops_join_sources(sources)
add_library(ndops_cuda_emulation OBJECT ${sources})
target_include_directories(ndops_cuda_emulation SYSTEM PUBLIC include)
target_include_directories(ndops_cuda_emulation PRIVATE ${PROJECT_SOURCE_DIR}/include)
# AddressSanitizer cannot follow fibers.
target_compile_options(ndops_cuda_emulation PUBLIC -fno-sanitize=all PRIVATE -O2)
# A card faults on a misaligned access, where the host would carry on. Packs are read through other
# types, as nvcc allows.
target_compile_options(ndops_cuda_emulation INTERFACE
  -O1 -fsanitize=alignment,bounds -fsanitize-undefined-trap-on-error -fno-strict-aliasing
  -Wno-unknown-pragmas)
