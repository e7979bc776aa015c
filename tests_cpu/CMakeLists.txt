find_package(GTest REQUIRED)

# Links the layers themselves rather than libndops, so that tests reach internal headers too.
get_property(layers GLOBAL PROPERTY NDOPS_LAYERS)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(ndops_tests ${sources})
ndops_export_folder(ndops_tests)
target_link_libraries(ndops_tests PRIVATE ${layers} ndops_simd GTest::gmock GTest::gtest_main)
# Tests are many and short: the compiler's time counts for more than theirs.
target_compile_options(ndops_tests PRIVATE $<$<CONFIG:Release>:-O1>)

# The codec tests build their own files, and the command's tests run the real program.
target_link_libraries(ndops_tests PRIVATE JPEG::JPEG ZLIB::ZLIB)
add_dependencies(ndops_tests ndops_cli)
set_source_files_properties(cli/cli_test.cc PROPERTIES
  COMPILE_DEFINITIONS NDOPS_CLI_PATH="$<TARGET_FILE:ndops_cli>")

add_test(NAME ndops_tests COMMAND ndops_tests --gtest_brief=1)
