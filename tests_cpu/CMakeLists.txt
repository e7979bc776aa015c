find_package(GTest REQUIRED)

get_property(layers GLOBAL PROPERTY NDOPS_LAYERS)
file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cc configurations.cc)
file(GLOB_RECURSE common CONFIGURE_DEPENDS *.cc)
list(REMOVE_ITEM tests ${CMAKE_CURRENT_SOURCE_DIR}/op_table_test.cc)
list(REMOVE_ITEM common ${tests})
ndops_join_sources(tests)
ndops_join_sources(common SUFFIX _common)

# The op table, its tests and all supporting code, which tests_cuda/ links too.
add_library(ndops_test_table OBJECT ${common})
ndops_export_folder(ndops_test_table)
# The codec tests build their own files.
target_link_libraries(ndops_test_table PUBLIC ${layers} GTest::gmock JPEG::JPEG ZLIB::ZLIB)
# Tests are many and short: the compiler's time counts for more than theirs.
target_compile_options(ndops_test_table PUBLIC $<$<CONFIG:Release>:-O1>)
target_link_libraries(ndops_test_table PUBLIC ndops_lighter_checks)

# Links the layers themselves rather than libndops, so that tests reach internal headers too.
add_executable(ndops_tests ${tests})
target_link_libraries(ndops_tests PRIVATE ${layers} ndops_test_table ndops_simd GTest::gtest_main)
# For hostile/failed_allocations_test.cc.
target_link_options(ndops_tests PRIVATE
  LINKER:--wrap=_Znwm,--wrap=_Znam,--wrap=malloc,--wrap=posix_memalign)

# The command's tests run the real program.
add_dependencies(ndops_tests ndops_cli)

# In a header rather than in flags, so that ccache shares the other tests between clones.
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/test_paths.h CONTENT
  "#define NDOPS_CLI_PATH \"$<TARGET_FILE:ndops_cli>\"
#define NDOPS_TESTS_FOLDER \"${CMAKE_CURRENT_SOURCE_DIR}\"
")
target_include_directories(ndops_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME ndops_tests COMMAND ndops_tests --gtest_brief=1)
