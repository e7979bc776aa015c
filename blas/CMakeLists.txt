# OpenBLAS is linked statically and hidden, so that it cannot clash with another copy in the JVM,
# and so that the linker can redirect the calls that openblas_hooks.cc explains.
find_library(NDOPS_OPENBLAS_ARCHIVE libopenblas.a PATH_SUFFIXES openblas-serial REQUIRED
  DOC "A single-threaded static OpenBLAS, such as Debian's libopenblas-serial-dev")
find_path(NDOPS_OPENBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas-serial openblas
  REQUIRED)

add_library(ndops_openblas INTERFACE)
target_include_directories(ndops_openblas SYSTEM INTERFACE ${NDOPS_OPENBLAS_INCLUDE_DIR})
target_link_libraries(ndops_openblas INTERFACE ${NDOPS_OPENBLAS_ARCHIVE})
target_link_options(ndops_openblas INTERFACE
  LINKER:--exclude-libs=libopenblas.a LINKER:-z,noexecstack
  LINKER:--wrap=blas_memory_alloc,--wrap=blas_memory_free,--wrap=getenv)

# Only the kernels for Prescott, Haswell and SkylakeX are ever chosen. Defining the names of the
# others keeps them out of the link, which saves 20 MB.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  foreach(core ATOM BARCELONA BOBCAT BULLDOZER COOPERLAKE CORE2 DUNNINGTON EXCAVATOR NANO NEHALEM
      OPTERON OPTERON_SSE3 PENRYN PILEDRIVER SANDYBRIDGE SAPPHIRERAPIDS STEAMROLLER ZEN)
    target_link_options(ndops_openblas INTERFACE LINKER:--defsym=gotoblas_${core}=gotoblas_PRESCOTT)
  endforeach()
endif()

ndops_add_layer(USES core LIBRARIES ndops_simd ndops_openblas OPTIMIZE)
