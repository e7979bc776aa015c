cmake_minimum_required(VERSION 3.25)
project(small_model LANGUAGES CXX)

find_package(ndops 0.1 REQUIRED)
add_executable(small_model small_model.cc)
target_link_libraries(small_model PRIVATE ndops::ndops)
