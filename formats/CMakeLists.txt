# FlatBuffers and protozero are only headers, so the library gains no dependency on them.
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

ndops_add_layer(USES core graph LIBRARIES ZLIB::ZLIB CUT_AT onnx samediff tensorflow)
# Each rule runs once a node, so the compiler's time counts for more than theirs.
target_compile_options(ndops_formats PRIVATE $<$<CONFIG:Release>:-O1>)
target_include_directories(ndops_formats SYSTEM PUBLIC
  ${PROJECT_SOURCE_DIR}/generated ${FLATBUFFERS_INCLUDE_DIR} ${PROTOZERO_INCLUDE_DIR})
