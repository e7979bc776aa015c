cmake_minimum_required(VERSION 3.25)
project(find_objects LANGUAGES CXX)

set(NDOPS_GIT_URL "" CACHE STRING "Builds ndops from this repository instead of finding it")
if(NDOPS_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(ndops GIT_REPOSITORY ${NDOPS_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(ndops)
else()
  find_package(ndops 0.1 REQUIRED)
endif()

add_executable(find_objects find_objects.cc)
target_link_libraries(find_objects PRIVATE ndops::ndops)
