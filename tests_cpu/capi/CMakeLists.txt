# The .cc files here are part of ndops_tests. This program proves that the header is C99 and that
# libndops exports it.
add_executable(ndops_c99_test c99_test.c)
set_target_properties(ndops_c99_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(ndops_c99_test PRIVATE -pedantic-errors)
target_link_libraries(ndops_c99_test PRIVATE ndops)
add_test(NAME ndops_c99_test COMMAND ndops_c99_test)
