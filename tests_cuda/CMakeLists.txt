find_package(GTest REQUIRED)
add_subdirectory(emulation)

set_source_files_properties(${NDOPS_CUDA_SOURCES} emulation_test.cu PROPERTIES LANGUAGE CXX)
ndops_add_cuda_plugin(ndops_cuda_emulated ${NDOPS_CUDA_SOURCES})
target_link_libraries(ndops_cuda_emulated PRIVATE ndops_cuda_settings ndops_cuda_emulation)
target_compile_definitions(ndops_cuda_emulated PRIVATE
  NDOPS_CUBLAS_FILE="$<TARGET_SONAME_FILE_NAME:ndops_cuda_emulated>")

add_executable(ndops_emulation_tests emulation_test.cu)
target_link_libraries(ndops_emulation_tests PRIVATE ndops_cuda_emulation GTest::gmock GTest::gtest_main)
add_test(NAME ndops_emulation_tests COMMAND ndops_emulation_tests --gtest_brief=1)

get_property(layers GLOBAL PROPERTY NDOPS_LAYERS)
file(GLOB sources CONFIGURE_DEPENDS *.cc)
ndops_join_sources(sources)
add_executable(ndops_cuda_tests ${sources})
ndops_export_folder(ndops_cuda_tests)
ndops_host_cuda_plugin(ndops_cuda_tests)
target_link_libraries(ndops_cuda_tests PRIVATE ${layers} ndops_test_table)
add_dependencies(ndops_cuda_tests ndops_cli ndops_cuda_emulated)
add_test(NAME ndops_cuda_tests COMMAND ndops_cuda_tests --gtest_brief=1)
