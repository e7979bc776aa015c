ndops_add_layer(LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(ndops_core PRIVATE NDOPS_VERSION="${PROJECT_VERSION}")
