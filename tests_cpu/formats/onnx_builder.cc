#include "tests_cpu/formats/onnx_builder.h"

#include <cctype>
#include <map>
#include <protozero/pbf_writer.hpp>

#include "ndops/graph_file.h"
#include "ndops/model.h"
#include "tests_cpu/formats/file_bytes.h"

namespace ndops::test::onnx {
namespace {

std::string attribute(std::string_view name, int kind, const std::string& value) {
  return field(5, field(1, name) + value + field(20, kind));
}

std::string each(int number, const Names& names) {
  std::string fields;
  for (const std::string& name : names) fields += field(number, name);
  return fields;
}

std::string untyped(int number, const Names& names) {
  std::string fields;
  for (const std::string& name : names) fields += field(number, field(1, name));
  return fields;
}

}  // namespace

std::string field(int number, int64_t value) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_int64(number, value);
  return bytes;
}

std::string field(int number, std::string_view bytes) {
  std::string encoded;
  protozero::pbf_writer(encoded).add_bytes(number, std::string(bytes));
  return encoded;
}

std::string float_field(int number, float value) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_float(number, value);
  return bytes;
}

std::string tensor_header(std::string_view name, int data_type, const Shape& shape) {
  std::string fields;
  for (const int64_t size : shape) fields += field(1, size);
  return fields + field(2, data_type) + field(8, name);
}

std::string tensor(std::string_view name, const Tensor& value) {
  const std::map<DType, int> data_types{{DType::float32, kFloat},
                                        {DType::int32, kInt32},
                                        {DType::int64, kInt64},
                                        {DType::boolean, kBool}};
  return tensor_header(name, data_types.at(value.dtype()), value.shape()) +
         field(9, std::string_view(reinterpret_cast<const char*>(value.bytes()),
                                   value.size_in_bytes()));
}

std::string tensor_type(int data_type, const Names& axes) {
  std::string shape;
  for (const std::string& axis : axes) {
    const bool is_size = std::isdigit(axis[0]) != 0 || axis[0] == '-';
    shape += field(1, axis.empty() ? "" : is_size ? field(1, std::stoll(axis)) : field(2, axis));
  }
  return field(1, field(1, data_type) + field(2, shape));
}

std::string int_attr(std::string_view name, int64_t value) {
  return attribute(name, 2, field(3, value));
}

std::string float_attr(std::string_view name, float value) {
  return attribute(name, 1, float_field(2, value));
}

std::string text_attr(std::string_view name, std::string_view value) {
  return attribute(name, 3, field(4, value));
}

std::string ints_attr(std::string_view name, const IntList& values) {
  std::string fields;
  for (const int64_t value : values) fields += field(8, value);
  return attribute(name, 7, fields);
}

std::string graph_attr(std::string_view name, std::string_view graph) {
  return attribute(name, 5, field(6, graph));
}

std::string node(std::string_view op, const Names& inputs, const Names& outputs,
                 std::string_view more, int field_number) {
  return field(field_number, each(1, inputs) + each(2, outputs) + field(4, op) + std::string(more));
}

std::string initializer(std::string_view name, const Tensor& value) {
  return field(5, tensor(name, value));
}

std::string input(std::string_view name, int data_type, const Names& axes) {
  return field(11, field(1, name) + field(2, tensor_type(data_type, axes)));
}

std::string inputs(const Names& names) {
  return untyped(11, names);
}

std::string outputs(const Names& names) {
  return untyped(12, names);
}

std::string model(std::string_view graph, int opset, int ir_version) {
  return field(1, ir_version) + field(7, graph) + field(8, field(2, opset));
}

Graph load(std::string_view file) {
  return load_graph(as_tensor(file));
}

std::vector<Tensor> run(std::string_view graph, int opset) {
  return Model(load(model(graph, opset))).run({});
}

Tensor floats(const Shape& shape, const std::vector<double>& values) {
  return tensor_of(DType::float32, shape, values);
}

Tensor longs(const Shape& shape, const std::vector<double>& values) {
  return tensor_of(DType::int64, shape, values);
}

}  // namespace ndops::test::onnx
