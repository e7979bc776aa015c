#include "capi/graph_boundary.h"

#include <algorithm>

namespace ndops::capi {

static_assert(NDOPS_UNKNOWN == kUnknownSize);

const Graph& for_reading(const ndops_graph* handle) {
  return *non_null(handle, "graph").graph;
}

Graph& for_adding(ndops_graph* handle) {
  REQUIRE_TRUE(non_null(handle, "graph").use != ndops_graph::Use::read_nodes,
               "a guard cannot change the graph");
  return *handle->graph;
}

Graph& as_whole(const ndops_graph* handle, std::string_view what) {
  REQUIRE_TRUE(non_null(handle, "graph").use == ndops_graph::Use::any, "cannot {} inside a rewrite",
               what);
  REQUIRE_TRUE(handle->open_bodies == 0, "cannot {} inside a branch or a loop", what);
  return *handle->graph;
}

// A value has its graph's serial number, which is never 0, in its upper half.

Value from_c(ndops_value value) {
  if (value == 0) return {};
  const Value parts{static_cast<int32_t>(value), static_cast<uint32_t>(value >> 32U)};
  REQUIRE_TRUE(parts.defined(), "{:#x} is not a value", value);
  return parts;
}

ndops_value to_c(Value value) {
  return value.defined() ? uint64_t{value.graph} << 32U | static_cast<uint32_t>(value.id) : 0;
}

Values from_c(ndops_values values) {
  Values converted;
  for (const ndops_value value : to_span(values.data, values.count, "a list of values")) {
    converted.push_back(from_c(value));
  }
  return converted;
}

ValueType from_c(const ndops_value_type& type) {
  ValueType converted{.is_list = type.is_list != 0};
  if (type.dtype != NDOPS_UNKNOWN) converted.dtype = to_dtype(type.dtype);
  REQUIRE_TRUE(type.rank >= NDOPS_UNKNOWN, "{} is not a rank", type.rank);
  if (type.rank != NDOPS_UNKNOWN) converted.shape = to_shape(type.shape, type.rank);
  return converted;
}

ndops_value_type to_c(const ValueType& type) {
  ndops_value_type converted{type.dtype ? static_cast<int32_t>(*type.dtype) : NDOPS_UNKNOWN,
                             type.is_list ? 1 : 0,
                             type.shape ? type.shape->size() : NDOPS_UNKNOWN,
                             {}};
  if (type.shape) std::ranges::copy(*type.shape, converted.shape);
  return converted;
}

std::string from_c(ndops_string string) {
  const auto chars = to_span(string.data, string.size, "a string");
  return {chars.begin(), chars.end()};
}

std::vector<std::string> from_c(const char* const* names, size_t count) {
  std::vector<std::string> converted;
  for (const char* name : to_span(names, count, "a list of names")) {
    converted.emplace_back(to_text(name, "a name"));
  }
  return converted;
}

ndops_values to_c(ndops_array& owner, const Values& values) {
  return {owner.keep_each(values, [](Value value) { return to_c(value); }), values.size()};
}

ndops_string to_c(ndops_array& owner, std::string_view text) {
  return {owner.keep(std::string(text)).c_str(), text.size()};
}

const ndops_string* to_c(ndops_array& owner, const std::vector<std::string>& texts) {
  return owner.keep_each(texts, [&](std::string_view text) { return to_c(owner, text); });
}

ndops_array* new_array(const Values& values) {
  return new_array(values, [](ndops_array& /*owner*/, Value value) { return to_c(value); });
}

ndops_array* new_array(const std::vector<std::string>& texts) {
  return new_array(texts,
                   [](ndops_array& owner, std::string_view text) { return to_c(owner, text); });
}

void check_callback(ndops_status status, const ndops_reply& reply) {
  if (status == NDOPS_OK) return;
  const bool is_known = status > NDOPS_OK && status <= NDOPS_LIMIT_EXCEEDED;
  throw Error(is_known ? static_cast<ErrorCode>(status) : ErrorCode::internal,
              reply.text.value_or("a callback failed"));
}

}  // namespace ndops::capi

using namespace ndops::capi;

size_t ndops_array_size(const ndops_array* array) {
  return array != nullptr ? array->count : 0;
}

const void* ndops_array_at(const ndops_array* array, size_t index) {
  if (index >= ndops_array_size(array)) return nullptr;
  return static_cast<const std::byte*>(array->first) + index * array->item_size;
}

void ndops_array_release(ndops_array* array) {
  delete array;
}

ndops_status ndops_reply_values(ndops_reply* reply, ndops_values values, ndops_error** error) {
  return guarded(error, [&] { non_null(reply, "reply").values = from_c(values); });
}

ndops_status ndops_reply_text(ndops_reply* reply, const char* text, ndops_error** error) {
  return guarded(error, [&] { non_null(reply, "reply").text = to_text(text, "the text"); });
}
