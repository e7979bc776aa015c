#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "formats/samediff/flat_graph.h"
#include "ndops/graph_file.h"
#include "ndops/model.h"
#include "samediff_generated.h"
#include "tests_cpu/support/support.h"

namespace ndops::test {

/// Writes .fb files as Java does, with big-endian numbers. The name of each node and variable is
/// "v" and its id.
class SameDiffBuilder {
 public:
  using Id = samediff::Id;
  using OpType = samediff::OpType;

  struct Arguments {
    IntList integers{};
    FloatList floats{};
    std::vector<uint8_t> bools{};
    std::vector<int32_t> axes{};
    Tensor scalar{};
    OpType type = OpType::custom;
    int64_t number = 0;
    int outputs = 1;
    std::vector<int8_t> output_dtypes{};
  };

  static std::string name_of(Id id) {
    return id.second == 0 ? fmt::format("v{}", id.first)
                          : fmt::format("v{}:{}", id.first, id.second);
  }

  Id constant(const Tensor& tensor) {
    return variable(number_of(tensor.dtype()), 1, array(tensor));
  }
  Id constant(const IntList& shape_info, const std::vector<int8_t>& bytes, int8_t dtype,
              int8_t byte_order) {
    return variable(
        dtype, 1,
        samediff::fb::CreateArrayDirect(builder_, &shape_info, &bytes, dtype, byte_order));
  }
  Id placeholder(DType dtype = DType::float32) { return variable(number_of(dtype), 3, 0); }

  /// The id that the node or variable `ahead` places after the next will have.
  Id coming(int ahead) const { return {last_id_ + 1 + ahead, 0}; }

  Id node(const std::string& op, const std::vector<Id>& inputs, const Arguments& arguments) {
    const Id id{++last_id_, 0};
    std::vector<flatbuffers::Offset<samediff::fb::Id>> pairs;
    pairs.reserve(inputs.size());
    for (const Id& input : inputs) pairs.push_back(pair(input));
    Texts names;
    for (int k = 0; k < arguments.outputs; ++k) {
      names.push_back(builder_.CreateString(name_of({id.first, k})));
    }
    // Nodes come in any order.
    nodes_.insert(
        nodes_.begin(),
        samediff::fb::CreateNodeDirect(
            builder_, id.first, name_of(id).c_str(), static_cast<int8_t>(arguments.type),
            arguments.number, nullptr, nullptr, &pairs, &arguments.floats, &arguments.integers,
            &arguments.bools, &arguments.axes, &names, op.c_str(), &arguments.output_dtypes,
            arguments.scalar.defined() ? array(arguments.scalar) : 0));
    return id;
  }
  Id node(const std::string& op, const std::vector<Id>& inputs) {
    return node(op, inputs, Arguments());
  }

  std::vector<uint8_t> finish(const std::vector<Id>& losses = {}, const char* config = nullptr) {
    Texts names;
    for (const Id& loss : losses) names.push_back(builder_.CreateString(name_of(loss)));
    builder_.Finish(
        samediff::fb::CreateGraphDirect(builder_, &variables_, &nodes_, &names, config));
    return {builder_.GetBufferPointer(), builder_.GetBufferPointer() + builder_.GetSize()};
  }
  Graph load() { return load_graph(Tensor::of(finish())); }

 private:
  using Texts = std::vector<flatbuffers::Offset<flatbuffers::String>>;
  using Array = flatbuffers::Offset<samediff::fb::Array>;

  static int8_t number_of(DType dtype) {
    return dtype == DType::boolean ? 1 : dtype == DType::int32 ? 9 : dtype == DType::int64 ? 10 : 5;
  }

  flatbuffers::Offset<samediff::fb::Id> pair(Id id) {
    return samediff::fb::CreateId(builder_, id.first, id.second);
  }

  Array array(const Tensor& tensor) {
    IntList info{tensor.rank()};
    for (const Shape* part : {&tensor.shape(), &tensor.strides()}) {
      for (const int64_t number : *part) info.push_back(number);
    }
    for (const int64_t number : {0, 1, int{'c'}}) info.push_back(number);
    const auto* first = reinterpret_cast<const int8_t*>(tensor.bytes());
    std::vector<int8_t> bytes(first, first + tensor.size_in_bytes());
    const int64_t size = size_of(tensor.dtype());
    for (auto at = bytes.begin(); at != bytes.end(); at += size) std::reverse(at, at + size);
    return samediff::fb::CreateArrayDirect(builder_, &info, &bytes, number_of(tensor.dtype()), 1);
  }

  Id variable(int8_t dtype, int8_t role, Array value) {
    const Id id{++last_id_, 0};
    variables_.push_back(samediff::fb::CreateVariableDirect(builder_, pair(id), name_of(id).c_str(),
                                                            dtype, nullptr, value, role));
    return id;
  }

  flatbuffers::FlatBufferBuilder builder_;
  std::vector<flatbuffers::Offset<samediff::fb::Variable>> variables_;
  std::vector<flatbuffers::Offset<samediff::fb::Node>> nodes_;
  int32_t last_id_ = 0;
};

}  // namespace ndops::test
