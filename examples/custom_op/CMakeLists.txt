cmake_minimum_required(VERSION 3.25)
project(darkroom LANGUAGES CXX)

find_package(ndops 0.1 REQUIRED)

# Leaves libdarkroom.so, and its descriptors in darkroom.ndoc.
ndops_add_plugin(darkroom solarize.cc)
