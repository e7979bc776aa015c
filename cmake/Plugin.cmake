# ndops_add_plugin(<target> <sources>...)
#
# Builds a library of custom ops, and writes their descriptors to <target>.ndoc in the current
# binary folder. That step loads the library, so a faulty declaration fails the build.
function(ndops_add_plugin target)
  add_library(${target} MODULE ${ARGN})
  # It binds to the libndops.so that is already in the process, wherever that came from.
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON SKIP_BUILD_RPATH ON)
  target_link_libraries(${target} PRIVATE ndops::ndops)
  target_link_options(${target} PRIVATE LINKER:--no-undefined LINKER:--as-needed)
  set(catalog ${CMAKE_CURRENT_BINARY_DIR}/${target}.ndoc)
  add_custom_command(TARGET ${target} POST_BUILD BYPRODUCTS ${catalog}
    COMMAND ndops::write_catalog $<TARGET_FILE:${target}> > ${catalog} VERBATIM)
endfunction()
