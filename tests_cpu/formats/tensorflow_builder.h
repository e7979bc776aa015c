#pragma once

#include <map>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <vector>

#include "core/text.h"
#include "ndops/graph_file.h"
#include "ndops/model.h"
#include "tests_cpu/support/support.h"

// Writes GraphDefs. Each function gives encoded protobuf fields, which are joined with +.

namespace ndops::test::tf {

using Bytes = std::string;

inline Bytes text(uint32_t field, std::string_view value) {
  Bytes bytes;
  protozero::pbf_writer(bytes).add_bytes(field, value.data(), value.size());
  return bytes;
}

inline Bytes number(uint32_t field, int64_t value) {
  Bytes bytes;
  protozero::pbf_writer(bytes).add_int64(field, value);
  return bytes;
}

template <class T>
Bytes raw(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

enum Type : int64_t { kFloat = 1, kInt32 = 3, kString = 7, kInt64 = 9, kBool = 10 };

inline Bytes shape(const Shape& sizes) {
  Bytes bytes;
  for (const int64_t size : sizes) bytes += text(2, number(1, size));
  return bytes;
}

// The values of attributes.

inline Bytes type(int64_t dtype) {
  return number(6, dtype);
}
inline Bytes word(std::string_view value) {
  return text(2, value);
}
inline Bytes integers(const IntList& values) {
  Bytes list;
  for (const int64_t value : values) list += number(3, value);
  return text(1, list);
}
inline Bytes callee(std::string_view name) {
  return text(10, text(1, name));
}

using Attrs = std::map<std::string, Bytes>;

/// `line` is the name, the op and the inputs, with spaces between.
inline Bytes node_def(std::string_view line, const Attrs& attributes = {}) {
  Bytes bytes;
  uint32_t field = 0;
  for (const std::string_view part : split(line, ' ')) bytes += text(std::min(++field, 3U), part);
  for (const auto& [name, value] : attributes) bytes += text(5, text(1, name) + text(2, value));
  return bytes;
}

inline Bytes node(std::string_view line, const Attrs& attributes = {}) {
  return text(1, node_def(line, attributes));
}

/// One node for each line, with semicolons between.
inline Bytes nodes(std::string_view lines) {
  Bytes bytes;
  for (const std::string_view line : split(lines, ';')) bytes += node(trim(line));
  return bytes;
}

inline Bytes constant(const std::string& name, int64_t dtype, const Shape& sizes,
                      const Bytes& elements) {
  return node(name + " Const",
              {{"value", text(8, number(1, dtype) + text(2, shape(sizes)) + elements)}});
}

inline Bytes floats(const std::string& name, const std::vector<float>& values,
                    const Shape& sizes = {}) {
  return constant(name, kFloat, sizes, text(4, raw(values)));
}

inline Bytes ints(const std::string& name, const std::vector<int32_t>& values,
                  const Shape& sizes = {}) {
  return constant(name, kInt32, sizes, text(4, raw(values)));
}

inline Bytes input(const std::string& name, int64_t dtype = kFloat) {
  return node(name + " Placeholder", {{"dtype", type(dtype)}});
}

inline Bytes enter(const std::string& name, const std::string& value, std::string_view loop) {
  return node(name + " Enter " + value, {{"frame_name", word(loop)}});
}

/// Arguments and results have spaces between, and a result with ^ is a control.
inline Bytes function(std::string_view name, std::string_view arguments,
                      const std::vector<Bytes>& node_defs, std::string_view results) {
  Bytes signature = text(1, name);
  Bytes body;
  for (const std::string_view each : split(arguments, ' ')) signature += text(2, text(1, each));
  for (const Bytes& each : node_defs) body += text(3, each);
  for (const std::string_view each : split(results, ' ')) {
    const std::string key = fmt::format("result{}", body.size());
    const bool is_control = each.starts_with('^');
    if (!is_control) signature += text(3, text(1, key));
    body += text(is_control ? 6 : 4, text(1, key) + text(2, each.substr(is_control ? 1 : 0)));
  }
  return text(2, text(1, text(1, signature) + body));
}

inline Graph load(const Bytes& file) {
  return load_graph(Tensor::of(std::vector<uint8_t>(file.begin(), file.end())));
}

/// Checks one value, with and without the optimiser.
inline testing::AssertionResult gives(const Bytes& file, std::initializer_list<NamedTensor> inputs,
                                      const std::string& name, const Tensor& expected) {
  for (const bool optimize : {false, true}) {
    const Model model(load(file), {.optimize = optimize});
    testing::AssertionResult result = matches(model.run(inputs, {name})[0], expected);
    if (!result) return result << (optimize ? " with" : " without") << " the optimiser";
  }
  return testing::AssertionSuccess();
}

}  // namespace ndops::test::tf
