# Compiler settings for everything that is built here.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra -Wshadow)
if(NDOPS_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

# Results must not depend on whether the compiler fuses a multiply with an add: kernels that want
# an FMA ask for one. Nothing reads errno or floating-point traps, and honouring them would keep
# loops from vectorising.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)

# Highway, limited to a baseline, AVX2 and AVX-512 (or NEON): each target is a copy of every kernel.
add_library(ndops_simd INTERFACE)
target_link_libraries(ndops_simd INTERFACE hwy::hwy)
target_compile_definitions(ndops_simd INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

# With all of the sanitizers' checks inlined, kernels and tests take five times as long to compile.
# With these, ASan still sees each of their accesses, and UBSan their arithmetic.
add_library(ndops_lighter_checks INTERFACE)
target_link_libraries(ndops_simd INTERFACE ndops_lighter_checks)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_FLAGS MATCHES -fsanitize=address)
  target_compile_options(ndops_lighter_checks INTERFACE -DNDOPS_UNROLL= -U_GLIBCXX_ASSERTIONS
    -fno-sanitize=null,alignment,pointer-overflow,object-size,bounds
    -fno-sanitize-address-use-after-scope -fsanitize-address-outline-instrumentation)
endif()
