# Other builds compile the entry point too, so that it is linted and cannot go stale.
add_library(ndops_fuzz_entry OBJECT main.cc)
target_link_libraries(ndops_fuzz_entry PUBLIC ndops_test_table)
if(NOT NDOPS_BUILD_FUZZER)
  return()
endif()

get_property(layers GLOBAL PROPERTY NDOPS_LAYERS)
foreach(layer IN LISTS layers)
  target_compile_options(${layer} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
endforeach()
# Comparisons show the fuzzer a format's names and numbers. In kernels they would only slow it.
target_compile_options(ndops_formats PRIVATE -fsanitize-coverage=trace-cmp)

add_executable(ndops_fuzz ../tests_cpu/configurations.cc)
target_link_libraries(ndops_fuzz PRIVATE ndops_fuzz_entry ${layers} ndops_test_table ndops_simd)
target_link_options(ndops_fuzz PRIVATE -fsanitize=fuzzer)
