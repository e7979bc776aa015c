# portable/libndops.so, for the natives jar: the objects of libndops.so, linked so that they need
# only glibc and the libgcc_s that comes with it. Libraries that throw through each other must share
# one unwinder, so that one stays outside.

add_library(ndops_static_support STATIC EXCLUDE_FROM_ALL
  src/main/cpp/arc4random.cc src/main/cpp/fmt.cc)
target_include_directories(ndops_static_support SYSTEM PRIVATE
  $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(ndops_static_support PRIVATE -O2 -ffunction-sections)

# Links fmt and the C++ library into `target`.
function(ndops_make_self_contained target)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  set_target_properties(${target} PROPERTIES LINK_LIBRARIES "ndops_static_support;${libraries}")
  target_link_options(${target} PRIVATE -static-libstdc++ $<$<CONFIG:Release>:LINKER:--strip-all>
    LINKER:--exclude-libs,ALL LINKER:--as-needed LINKER:--gc-sections LINKER:-z,noexecstack
    LINKER:--wrap=arc4random,--undefined=__wrap_arc4random)
endfunction()

if(NOT NDOPS_BUILD_JNI)
  return()
endif()

# Where a system has no archive, the jar needs its shared library, and ./dev check-packages fails.
foreach(codec jpeg png z)
  find_library(NDOPS_STATIC_${codec} NAMES lib${codec}.a ${codec} REQUIRED)
  list(APPEND codecs ${NDOPS_STATIC_${codec}})
endforeach()

ndops_add_library(ndops_portable)
target_sources(ndops_portable PRIVATE src/main/cpp/highway.cc src/main/cpp/standard_error.cc)
set_target_properties(ndops_portable PROPERTIES OUTPUT_NAME ndops SKIP_BUILD_RPATH ON
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/portable)
target_link_libraries(ndops_portable PRIVATE
  ${codecs} ndops_openblas Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(ndops_portable SYSTEM PRIVATE
  $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_options(ndops_portable PRIVATE LINKER:--wrap=stderr)
ndops_make_self_contained(ndops_portable)
