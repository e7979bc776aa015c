# A layer is one source folder, built as the object library ndops_<folder>.

# ndops_add_layer(USES <layers>... LIBRARIES <targets>... [CUT_AT <folders>...] [OPTIMIZE])
#
# The source root is on no include path. Each layer exports a folder that holds only a link to
# itself, so "core/allocator.h" resolves only where core is among the USES.
#
# OPTIMIZE keeps a Release build's -O3, for layers with loops over elements. The others take -O2,
# which builds faster and smaller. CUT_AT is for Units.cmake.
function(ndops_add_layer)
  cmake_parse_arguments(LAYER "OPTIMIZE" "" "USES;LIBRARIES;CUT_AT" ${ARGN})
  get_filename_component(name ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  # A selective build chooses among objects, and so wants many.
  if(NDOPS_OPS AND ndops_${name} IN_LIST NDOPS_OPTIONAL_LAYERS)
    set(NDOPS_UNITS source)
  endif()
  ndops_join_sources(sources CUT_AT ${LAYER_CUT_AT})
  add_library(ndops_${name} OBJECT ${sources})

  ndops_export_folder(ndops_${name})
  list(TRANSFORM LAYER_USES PREPEND ndops_)
  target_include_directories(ndops_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(ndops_${name} PUBLIC fmt::fmt PRIVATE ${LAYER_USES} ${LAYER_LIBRARIES})
  if(NOT LAYER_OPTIMIZE)
    target_compile_options(ndops_${name} PRIVATE $<$<CONFIG:Release>:-O2>)
  endif()
  set_property(GLOBAL APPEND PROPERTY NDOPS_LAYERS ndops_${name})
endfunction()

# Lets `target` and its users include the current folder's headers as "<folder>/<header>".
function(ndops_export_folder target)
  get_filename_component(name ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set(exported ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${exported})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${exported}/${name} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${exported})
endfunction()

# Joins all layers into libndops, which shows its users only include/.
function(ndops_link_layers)
  get_property(layers GLOBAL PROPERTY NDOPS_LAYERS)
  # Linked through this, the layers give their libraries but not their objects.
  add_library(ndops_layer_libraries INTERFACE)
  foreach(layer IN LISTS layers)
    target_link_libraries(ndops_layer_libraries INTERFACE $<LINK_ONLY:${layer}>)
  endforeach()
  if(NDOPS_OPS)
    ndops_select_objects()
  endif()

  ndops_add_library(ndops)
  add_library(ndops::ndops ALIAS ndops)
  target_link_libraries(ndops PUBLIC fmt::fmt PRIVATE ndops_layer_libraries)
  target_include_directories(ndops PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_features(ndops PUBLIC cxx_std_20)
endfunction()

# A shared library of the layers' objects, or of those that NDOPS_OPS selects.
function(ndops_add_library target)
  add_library(${target} SHARED)
  if(NDOPS_OPS)
    ndops_link_selected_objects(${target})
  else()
    get_property(layers GLOBAL PROPERTY NDOPS_LAYERS)
    list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
    target_sources(${target} PRIVATE ${layers})
  endif()
  ndops_limit_exports(${target} ${NDOPS_EXPORTS})
  # The pool's threads outlive any user of the library, so it must never be unloaded.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  # Clang leaves a sanitizer's functions for the program to define.
  if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
  # A small call makes dozens of calls to exported functions; these then skip the PLT.
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic-functions)
endfunction()

set(NDOPS_EXPORTS ${PROJECT_BINARY_DIR}/exports.map)
configure_file(${CMAKE_CURRENT_LIST_DIR}/exports.map.in ${NDOPS_EXPORTS} @ONLY)

# Hidden visibility leaves out neither the standard library's templates nor static libraries.
function(ndops_limit_exports target version_script)
  target_link_options(${target} PRIVATE LINKER:--version-script=${version_script})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${version_script})
endfunction()
