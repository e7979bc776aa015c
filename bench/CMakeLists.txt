find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
ndops_join_sources(sources)
add_executable(ndops_bench ${sources})
ndops_export_folder(ndops_bench)
target_link_libraries(ndops_bench PRIVATE ndops ndops_simd benchmark::benchmark_main)
target_compile_options(ndops_bench PRIVATE $<$<CONFIG:Release>:-O2>)
