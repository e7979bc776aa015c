# Links the layers themselves, as the importers' tables are not exported.
get_property(layers GLOBAL PROPERTY NDOPS_LAYERS)
add_executable(ndops_write_coverage write_coverage.cc)
target_link_libraries(ndops_write_coverage PRIVATE ${layers})
