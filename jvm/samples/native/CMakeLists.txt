# Ops for the tests in jvm/samples, and a catalogue that has them beside the real ones.
add_library(ndops_sample_ops SHARED sample_ops.cc)
target_link_libraries(ndops_sample_ops PRIVATE ndops)
target_compile_options(ndops_sample_ops PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(ndops_write_sample_catalog ${PROJECT_SOURCE_DIR}/capi/write_catalog.c)
# Nothing names a symbol of the sample ops: loading them is what registers them.
target_link_libraries(ndops_write_sample_catalog PRIVATE
  -Wl,--no-as-needed ndops_sample_ops ndops)
