cmake_minimum_required(VERSION 3.25)
project(ndops VERSION 0.1.0 DESCRIPTION "Declarable tensor ops for the JVM" LANGUAGES C CXX)

option(NDOPS_BUILD_TESTS "Build the GoogleTest suites" ${PROJECT_IS_TOP_LEVEL})
option(NDOPS_BUILD_BENCHMARKS "Build the Google Benchmark cases" ${PROJECT_IS_TOP_LEVEL})
option(NDOPS_BUILD_JNI "Build the JNI library" ${PROJECT_IS_TOP_LEVEL})
option(NDOPS_WARNINGS_AS_ERRORS "Fail on compiler warnings" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Settings.cmake)
include(cmake/Layers.cmake)
include(cmake/Cuda.cmake)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)

add_subdirectory(core)
add_subdirectory(ops)
add_subdirectory(blas)
add_subdirectory(helpers)
add_subdirectory(graph)
add_subdirectory(formats)
add_subdirectory(capi)

ndops_link_layers()
add_subdirectory(cli)
add_subdirectory(helpers_cuda)

if(NDOPS_BUILD_JNI)
  add_subdirectory(jvm/jni)
endif()

if(NDOPS_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests_cpu)
  add_subdirectory(tests_cpu/capi)
  add_subdirectory(tests_cuda)
endif()

if(NDOPS_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
