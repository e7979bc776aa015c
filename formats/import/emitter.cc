#include "formats/import/emitter.h"

#include "ndops/call.h"

namespace ndops::importer {
namespace {

Tensor converted(const Tensor& tensor, DType dtype) {
  return tensor.dtype() == dtype ? tensor : call("cast", {tensor}, {{"dtype", dtype}}).at(0);
}

template <class T>
T only_element(const Tensor& tensor, std::string_view what) {
  REQUIRE_TRUE(tensor.size() == 1, "{} must have one element, got shape {}", what, tensor.shape());
  return converted(tensor, kDTypeOf<T>).template to_vector<T>().front();
}

}  // namespace

Value Emitter::op(std::string_view name, const Values& inputs, const Attributes& attributes) const {
  return ops(name, inputs, attributes).at(0);
}

Values Emitter::ops(std::string_view name, const Values& inputs, const Attributes& attributes,
                    int count) const {
  return graph_.add(name, inputs, attributes, count);
}

Value Emitter::cast(Value value, DType dtype) const {
  return graph_.type(value).dtype == dtype ? value : op("cast", {value}, {{"dtype", dtype}});
}

Value Emitter::constant(const Tensor& tensor) const {
  return graph_.constant(tensor);
}

Value Emitter::boolean(bool value) const {
  return constant(Tensor::scalar(value));
}

Value Emitter::integer(int64_t value) const {
  return constant(Tensor::scalar(value));
}

Value Emitter::integers(const IntList& values) const {
  return constant(Tensor::of(values));
}

Value Emitter::scalar(double value, DType dtype) const {
  return constant(converted(Tensor::scalar(value), dtype));
}

DType Emitter::dtype(Value value) const {
  const std::optional<DType> dtype = graph_.type(value).dtype;
  if (!dtype) unsupported("the dtype of an input is not known when the model is loaded");
  return *dtype;
}

bool Emitter::is_list(Value value) const {
  return graph_.type(value).is_list;
}

std::optional<int> Emitter::known_rank(Value value) const {
  const ValueType type = graph_.type(value);
  if (!type.shape || type.is_list) return std::nullopt;
  return type.shape->size();
}

std::optional<int64_t> Emitter::known_size(Value value, int64_t axis) const {
  const ValueType type = graph_.type(value);
  if (!type.shape || type.is_list) return std::nullopt;
  const int64_t size = (*type.shape)[normalize_axis(axis, type.shape->size())];
  return size == kUnknownSize ? std::nullopt : std::optional(size);
}

std::optional<IntList> Emitter::known_integers(Value value) const {
  const Tensor tensor = graph_.evaluate(value);
  if (!tensor.defined()) return std::nullopt;
  return converted(tensor, DType::int64).to_vector<int64_t>();
}

int Emitter::required_rank(Value value, std::string_view what) const {
  const std::optional<int> rank = known_rank(value);
  if (!rank) unsupported("the rank of {} must be known when the model is loaded", what);
  return *rank;
}

Tensor Emitter::required_constant(Value value, std::string_view what) const {
  Tensor tensor = graph_.evaluate(value);
  if (!tensor.defined()) unsupported("{} must be a constant", what);
  return tensor;
}

IntList Emitter::required_integers(Value value, std::string_view what) const {
  return converted(required_constant(value, what), DType::int64).to_vector<int64_t>();
}

int64_t Emitter::required_integer(Value value, std::string_view what) const {
  return only_element<int64_t>(required_constant(value, what), what);
}

double Emitter::required_number(Value value, std::string_view what) const {
  return only_element<double>(required_constant(value, what), what);
}

}  // namespace ndops::importer
