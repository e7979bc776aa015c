# Building a FlatBuffer needs only headers, so the library gains no dependency.
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)

ndops_add_layer(USES core)
target_include_directories(ndops_capi SYSTEM PUBLIC
  ${PROJECT_SOURCE_DIR}/generated ${FLATBUFFERS_INCLUDE_DIR})

add_executable(ndops_write_catalog write_catalog.c)
add_executable(ndops::write_catalog ALIAS ndops_write_catalog)
target_link_libraries(ndops_write_catalog PRIVATE ndops)
