# What both builds of these sources share: nvcc's here, and the emulation's in tests_cuda/.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc *.cu)
ndops_join_sources(sources)
set(NDOPS_CUDA_SOURCES ${sources} PARENT_SCOPE)
set(exported ${PROJECT_BINARY_DIR}/layers/helpers_cuda)
file(MAKE_DIRECTORY ${exported})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${exported}/helpers_cuda SYMBOLIC)
add_library(ndops_cuda_settings INTERFACE)
target_include_directories(ndops_cuda_settings INTERFACE
  ${exported} $<TARGET_PROPERTY:ndops_core,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(ndops_cuda_settings INTERFACE NDOPS_VERSION="${PROJECT_VERSION}")

if(NDOPS_NVCC)
  # The static runtime finds the driver by itself, so the plug-in loads where there is none.
  file(REAL_PATH ${NDOPS_NVCC} nvcc)
  get_filename_component(toolkit ${nvcc}/../.. ABSOLUTE)
  file(GLOB target_folders ${toolkit}/targets/*/lib)
  find_library(cudart cudart_static HINTS ${target_folders} ${toolkit}/lib64 REQUIRED NO_CACHE)

  ndops_compile_with_nvcc(objects ndops_cuda_settings ${sources})
  ndops_add_cuda_plugin(ndops_cuda ${objects})
  target_link_libraries(ndops_cuda PRIVATE ${cudart} rt)
  ndops_make_self_contained(ndops_cuda)
  ndops_limit_exports(ndops_cuda ${PROJECT_SOURCE_DIR}/cmake/cuda_exports.map)
  ndops_collect_cuda_licenses(${toolkit})
else()
  # One that is no longer rebuilt would fall out of step with the library.
  file(REMOVE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libndops_cuda.so)
endif()
