ndops_add_layer(LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(version.cc PROPERTIES
  COMPILE_DEFINITIONS NDOPS_VERSION="${PROJECT_VERSION}")
