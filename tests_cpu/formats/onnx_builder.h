#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ndops/graph.h"

// Small ONNX files for tests. Each function gives an encoded field of the message that holds it,
// and fields are joined with +.

namespace ndops::test::onnx {

using Names = std::vector<std::string>;

// TensorProto's data types.
inline constexpr int kFloat = 1;
inline constexpr int kInt32 = 6;
inline constexpr int kInt64 = 7;
inline constexpr int kString = 8;
inline constexpr int kBool = 9;

std::string field(int number, int64_t value);
std::string field(int number, std::string_view bytes);
std::string float_field(int number, float value);

/// A TensorProto without its data.
std::string tensor_header(std::string_view name, int data_type, const Shape& shape);
/// A TensorProto with raw data.
std::string tensor(std::string_view name, const Tensor& value);
/// A TypeProto. Each axis is a size, a name, or "" for neither.
std::string tensor_type(int data_type, const Names& axes);

// Of a node.
std::string int_attr(std::string_view name, int64_t value);
std::string float_attr(std::string_view name, float value);
std::string text_attr(std::string_view name, std::string_view value);
std::string ints_attr(std::string_view name, const IntList& values);
std::string graph_attr(std::string_view name, std::string_view graph);

// Of a graph.
std::string node(std::string_view op, const Names& inputs, const Names& outputs,
                 std::string_view more = {}, int field_number = 1);
std::string initializer(std::string_view name, const Tensor& value);
std::string input(std::string_view name, int data_type, const Names& axes);
/// These two declare no type.
std::string inputs(const Names& names);
std::string outputs(const Names& names);

std::string model(std::string_view graph, int opset = 18, int ir_version = 8);

Graph load(std::string_view file);
/// The outputs of a graph without inputs.
std::vector<Tensor> run(std::string_view graph, int opset = 18);

Tensor floats(const Shape& shape, const std::vector<double>& values);
Tensor longs(const Shape& shape, const std::vector<double>& values);

}  // namespace ndops::test::onnx
