#include "formats/import/proto_reader.h"

#include <cstring>

#include "ndops/error.h"

namespace ndops::importer {
namespace {

using Wire = protozero::pbf_wire_type;

/// As protobuf's own parsers, so no file that they accept is refused.
constexpr int kMaxDepth = 100;

template <class Read>
auto guarded(const Read& read) {
  try {
    return read();
  } catch (const protozero::end_of_buffer_exception&) {
    fail(ErrorCode::invalid_argument,
         "the file is truncated or corrupt: a field runs past its end");
  } catch (const protozero::exception& error) {
    fail(ErrorCode::invalid_argument, "the file is corrupt: protobuf {}", error.what());
  }
}

}  // namespace

ProtoReader::ProtoReader(std::string_view bytes, int depth)
    : reader_(bytes.data(), bytes.size()), depth_(depth) {
  REQUIRE_TRUE(depth <= kMaxDepth, "the file's messages are nested more than {} deep", kMaxDepth);
}

bool ProtoReader::next() {
  unread_ = guarded([&] {
    if (unread_) reader_.skip();
    return reader_.next();
  });
  return unread_;
}

void ProtoReader::take(Wire type) {
  if (!unread_) fail(ErrorCode::internal, "protobuf field {} is read twice", field());
  REQUIRE_TRUE(has(type), "the file is corrupt: protobuf field {} has the wrong wire type",
               field());
  unread_ = false;
}

int64_t ProtoReader::integer() {
  take(Wire::varint);
  return guarded([&] { return reader_.get_int64(); });
}

float ProtoReader::float32() {
  take(Wire::fixed32);
  return guarded([&] { return reader_.get_float(); });
}

double ProtoReader::float64() {
  take(Wire::fixed64);
  return guarded([&] { return reader_.get_double(); });
}

std::string_view ProtoReader::bytes() {
  take(Wire::length_delimited);
  const auto view = guarded([&] { return reader_.get_view(); });
  return {view.data(), view.size()};
}

ProtoReader ProtoReader::message() {
  return {bytes(), depth_ + 1};
}

void ProtoReader::append_to(std::vector<int64_t>& values) {
  if (!has_bytes()) return values.push_back(integer());
  take(Wire::length_delimited);
  guarded([&] {
    for (const int64_t value : reader_.get_packed_int64()) values.push_back(value);
  });
}

template <class T>
void ProtoReader::append_packed(std::vector<T>& values) {
  const std::string_view packed = bytes();
  REQUIRE_TRUE(packed.size() % sizeof(T) == 0, "the file is corrupt: a list ends inside a number");
  if (packed.empty()) return;
  const size_t before = values.size();
  values.resize(before + packed.size() / sizeof(T));
  std::memcpy(values.data() + before, packed.data(), packed.size());
}

void ProtoReader::append_to(std::vector<float>& values) {
  if (!has_bytes()) return values.push_back(float32());
  append_packed(values);
}

void ProtoReader::append_to(std::vector<double>& values) {
  if (!has_bytes()) return values.push_back(float64());
  append_packed(values);
}

}  // namespace ndops::importer
