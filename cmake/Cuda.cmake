# The CUDA plug-in. nvcc runs as a custom command rather than as a CMake language, so that the
# emulation can compile the same files as C++ and those are the commands that clang-tidy sees.

set(NDOPS_NVCC "" CACHE FILEPATH "The nvcc that builds libndops_cuda.so; empty leaves it out")
set(NDOPS_CUDA_ARCHITECTURES "75;80;86;89;90" CACHE STRING
  "Compute capabilities to compile for. The last is also kept as PTX, for newer cards")
option(NDOPS_CUDA_REFUSE_SPILLS "Fail if a kernel spills registers" OFF)

# ndops_add_cuda_plugin(<target> <sources or objects>...)
#
# A plug-in needs "libndops.so" by that name alone, which the loader matches with the copy that is
# already in the process, wherever that came from.
function(ndops_add_cuda_plugin target)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX SKIP_BUILD_RPATH ON)
  target_link_libraries(${target} PRIVATE ndops Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
endfunction()

# Lets a program that links the layers themselves load a plug-in, by answering to that name.
function(ndops_host_cuda_plugin target)
  set_target_properties(${target} PROPERTIES ENABLE_EXPORTS ON)
  target_link_options(${target} PRIVATE LINKER:-soname,$<TARGET_SONAME_FILE_NAME:ndops>)
  ndops_limit_exports(${target} ${NDOPS_EXPORTS})
endfunction()

# Compiles the sources with nvcc, with the include folders and definitions of the interface library
# `settings`, and lists the objects in the variable `result`.
function(ndops_compile_with_nvcc result settings)
  set(flags -std=c++20 -O3 -DNDEBUG --expt-relaxed-constexpr --compress-mode=size
    --fmad=false  # As on the CPU, kernels that want an FMA ask for one.
    -DFMT_USE_CONSTEXPR=1  # fmt 9 turns it off for nvcc, and then does not compile as C++20.
    -ccbin ${CMAKE_CXX_COMPILER}
    -Xcompiler=-fPIC,-fvisibility=hidden,-fvisibility-inlines-hidden,-ffp-contract=off,-Wall,-Wextra
    -Xcompiler=-Wno-subobject-linkage  # See Units.cmake.
    "-I$<JOIN:$<TARGET_PROPERTY:${settings},INTERFACE_INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>"
    "-D$<JOIN:$<TARGET_PROPERTY:${settings},INTERFACE_COMPILE_DEFINITIONS>,$<SEMICOLON>-D>")
  if(NDOPS_WARNINGS_AS_ERRORS)
    list(APPEND flags --Werror=all-warnings -Xcompiler=-Werror)
  endif()
  if(NDOPS_CUDA_REFUSE_SPILLS)
    list(APPEND flags -Xptxas=--warn-on-spills,--warning-as-error)
  endif()
  foreach(architecture IN LISTS NDOPS_CUDA_ARCHITECTURES)
    list(APPEND flags -gencode=arch=compute_${architecture},code=sm_${architecture})
  endforeach()
  list(GET NDOPS_CUDA_ARCHITECTURES -1 newest)
  list(APPEND flags -gencode=arch=compute_${newest},code=compute_${newest})

  foreach(source IN LISTS ARGN)
    cmake_path(GET source FILENAME name)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
    add_custom_command(OUTPUT ${object}
      COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${NDOPS_NVCC} ${flags} -MD -MF ${object}.d
        -c ${source} -o ${object}
      DEPENDS ${source} DEPFILE ${object}.d
      COMMENT "Building CUDA object ${name}" COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects ${object})
  endforeach()
  set(${result} ${objects} PARENT_SCOPE)
endfunction()
