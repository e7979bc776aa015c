# Sources are compiled many at a time, as units. Most of a source's cost is in its headers and in the
# templates that its neighbours instantiate too, so this builds several times as fast. The price:
# names that are private to a file must differ throughout its unit.

set(NDOPS_UNITS "large" CACHE STRING
  "What is compiled at once: large units for the quickest clean build, a folder, or a source")
set_property(CACHE NDOPS_UNITS PROPERTY STRINGS large folder source)

# ndops_join_sources(<variable> [SUFFIX <text>] [CUT_AT <folders>...])
#
# Replaces a sorted list of sources by the units that include them. A unit is a folder, but with
# CUT_AT a large unit goes on until one of those folders begins. The suffix tells apart two targets'
# units for one folder.
#
# Highway includes a whole unit once for each SIMD target, so SIMD kernels form units of their own,
# which tell Highway their names.
function(ndops_join_sources variable)
  cmake_parse_arguments(JOIN "" "SUFFIX" "CUT_AT" ${ARGN})
  set(folder ${PROJECT_BINARY_DIR}/units)
  set(large_unit ${CMAKE_CURRENT_SOURCE_DIR})
  set(units)
  foreach(source IN LISTS ${variable})
    cmake_path(GET source PARENT_PATH unit)
    cmake_path(GET unit FILENAME name)
    if(name IN_LIST JOIN_CUT_AT)
      set(large_unit ${unit})
    endif()
    if(NDOPS_UNITS STREQUAL "source")
      cmake_path(REMOVE_EXTENSION source OUTPUT_VARIABLE unit)
    elseif(NDOPS_UNITS STREQUAL "large" AND JOIN_CUT_AT)
      set(unit ${large_unit})
    endif()
    file(RELATIVE_PATH unit ${PROJECT_SOURCE_DIR} ${unit})
    string(REPLACE / _ unit ${unit}${JOIN_SUFFIX})

    cmake_path(GET source EXTENSION extension)
    file(STRINGS ${source} is_simd REGEX "^#include <hwy/foreach_target.h>" LIMIT_COUNT 1)
    if(is_simd)
      set(unit ${unit}_simd${extension})
      set(head_${unit} "#define HWY_TARGET_INCLUDE \"${unit}\"\n")
    else()
      string(APPEND unit ${extension})
    endif()
    list(APPEND units ${unit})
    # Relative, so that ccache serves clones in other folders.
    file(RELATIVE_PATH path ${folder} ${source})
    string(APPEND body_${unit} "#include \"${path}\"\n")
  endforeach()

  list(REMOVE_DUPLICATES units)
  foreach(unit IN LISTS units)
    file(CONFIGURE OUTPUT ${folder}/${unit} CONTENT "${head_${unit}}${body_${unit}}" @ONLY)
  endforeach()
  list(TRANSFORM units PREPEND ${folder}/)
  set(${variable} ${units} PARENT_SCOPE)
endfunction()

# GCC takes every included file for a header, whose types should not be private.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
target_include_directories(ndops_simd INTERFACE ${PROJECT_BINARY_DIR}/units)
