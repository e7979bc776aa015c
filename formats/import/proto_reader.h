#pragma once

#include <cstdint>
#include <protozero/pbf_reader.hpp>
#include <string_view>
#include <vector>

namespace ndops::importer {

/// Walks the fields of a protobuf message. Whatever the bytes, it only ever throws Error: wire
/// types are checked and nesting is bounded.
///
///     while (message.next()) {
///       if (message.field() == kName) name = message.bytes();
///     }
class ProtoReader {
 public:
  explicit ProtoReader(std::string_view bytes) : ProtoReader(bytes, 0) {}

  /// Moves to the next field, past the current one if that was not read.
  bool next();
  uint32_t field() const { return reader_.tag(); }
  /// Whether the field is a string, bytes, a message or a packed list.
  bool has_bytes() const { return has(protozero::pbf_wire_type::length_delimited); }

  // Each field may be read once.

  /// Any varint but the zigzag kinds. A uint64 keeps its bits.
  int64_t integer();
  float float32();
  double float64();
  /// A view of the message's own memory.
  std::string_view bytes();
  ProtoReader message();

  // Repeated fields, packed or not.

  void append_to(std::vector<int64_t>& values);
  void append_to(std::vector<float>& values);
  void append_to(std::vector<double>& values);

 private:
  ProtoReader(std::string_view bytes, int depth);

  bool has(protozero::pbf_wire_type type) const { return reader_.wire_type() == type; }
  /// Checks the field's wire type, and notes that it is being read.
  void take(protozero::pbf_wire_type type);
  template <class T>
  void append_packed(std::vector<T>& values);

  protozero::pbf_reader reader_;
  int depth_;
  bool unread_ = false;
};

}  // namespace ndops::importer
