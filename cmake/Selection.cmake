# Selective builds. Every source is compiled as usual, and tools/select_ops chooses which objects to
# link, so trying another list takes seconds.

set(NDOPS_OPS "" CACHE STRING "The ops to keep, between commas or semicolons; empty keeps all")
set(NDOPS_SELECTION ${PROJECT_BINARY_DIR}/selection)
# The ops come first, so that their slots are known by the time that those are filled.
set(NDOPS_OPTIONAL_LAYERS ndops_ops ndops_helpers ndops_blas)

# Adds the rules that write objects.rsp and left_out.cc under NDOPS_SELECTION.
function(ndops_select_objects)
  set(folder ${NDOPS_SELECTION})
  set(tool ${PROJECT_SOURCE_DIR}/tools/select_ops)
  set(optional ${NDOPS_OPTIONAL_LAYERS})
  get_property(fixed GLOBAL PROPERTY NDOPS_LAYERS)
  list(REMOVE_ITEM fixed ${optional})
  list(TRANSFORM optional REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE optional_objects)
  list(TRANSFORM fixed REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE fixed_objects)

  # The tool holds every object, with a marker after each optional one; see its survey.h.
  add_library(ndops_select_marker OBJECT ${tool}/marker.cc)
  set(marker "$<TARGET_OBJECTS:ndops_select_marker>")
  file(GENERATE OUTPUT ${folder}/marked.rsp
    CONTENT "\"$<JOIN:${optional_objects},\"\n\"${marker}\"\n\">\"\n\"${marker}\"\n")
  add_executable(ndops_select_ops ${tool}/main.cc ${tool}/survey.cc)
  add_dependencies(ndops_select_ops ndops_select_marker ${optional})
  target_link_libraries(ndops_select_ops PRIVATE ${fixed} ndops_layer_libraries)
  target_link_options(ndops_select_ops PRIVATE @${folder}/marked.rsp)
  target_compile_options(ndops_select_ops PRIVATE -O1)
  set_target_properties(ndops_select_ops PROPERTIES ENABLE_EXPORTS ON
    LINK_DEPENDS "${folder}/marked.rsp;${optional_objects};${marker}")

  string(REGEX REPLACE "[ ,;]+" ";" ops "${NDOPS_OPS}")
  # Each file's name is printed only where there are several, as there always are.
  set(list_symbols ${CMAKE_NM} --portability --extern-only)
  add_custom_command(OUTPUT ${folder}/objects.rsp ${folder}/left_out.cc
    COMMAND ${list_symbols} ${fixed_objects} > fixed.symbols
    COMMAND ${list_symbols} ${optional_objects} > optional.symbols
    COMMAND ndops_select_ops ${ops}
    DEPENDS ndops_select_ops WORKING_DIRECTORY ${folder}
    COMMENT "Selecting ops" COMMAND_EXPAND_LISTS VERBATIM)
  add_library(ndops_left_out OBJECT ${folder}/left_out.cc)
  target_link_libraries(ndops_left_out PRIVATE ndops_core)
endfunction()

function(ndops_link_selected_objects target)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:ndops_left_out>)
  target_link_options(${target} PRIVATE @${NDOPS_SELECTION}/objects.rsp LINKER:--gc-sections)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${NDOPS_SELECTION}/objects.rsp)
endfunction()
