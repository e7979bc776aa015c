find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
ndops_join_sources(sources)
add_executable(ndops_cli ${sources})
set_target_properties(ndops_cli PROPERTIES OUTPUT_NAME ndops)
ndops_export_folder(ndops_cli)
target_link_libraries(ndops_cli PRIVATE ndops CLI11::CLI11)
# The library does the work: here the compiler's time counts for more than the program's.
target_compile_options(ndops_cli PRIVATE $<$<CONFIG:Release>:-O1>)
