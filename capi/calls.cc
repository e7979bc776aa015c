#include <algorithm>

#include "capi/boundary.h"

using namespace ndops;
using namespace ndops::capi;

namespace {

const OpDef& to_op(const ndops_op* op) {
  return non_null(reinterpret_cast<const OpDef*>(op), "op");
}

std::vector<Tensor> to_tensors(ndops_tensor* const* handles, size_t count, std::string_view name) {
  std::vector<Tensor> tensors;
  tensors.reserve(count);
  for (const ndops_tensor* handle : to_span(handles, count, name)) {
    if (handle != nullptr) {
      tensors.push_back(handle->tensor);
    } else {
      tensors.emplace_back();
    }
  }
  return tensors;
}

template <class Container>
Container all_values(const ndops_attribute& attribute) {
  const auto* data = static_cast<const typename Container::value_type*>(attribute.data);
  const auto values = to_span(data, attribute.count, attribute.name);
  return {values.begin(), values.end()};
}

template <class T>
T only_value(const ndops_attribute& attribute) {
  REQUIRE_TRUE(attribute.count == 1, "the attribute {} must have a count of 1, got {}",
               attribute.name, attribute.count);
  return non_null(static_cast<const T*>(attribute.data), attribute.name);
}

AttrValue to_value(const ndops_attribute& attribute) {
  switch (attribute.kind) {
    case NDOPS_ATTR_TEXT:
      return all_values<std::string>(attribute);
    case NDOPS_ATTR_BOOL:
      return only_value<int64_t>(attribute) != 0;
    case NDOPS_ATTR_INT:
      return only_value<int64_t>(attribute);
    case NDOPS_ATTR_FLOAT:
      return only_value<double>(attribute);
    case NDOPS_ATTR_INTS:
      return all_values<IntList>(attribute);
    case NDOPS_ATTR_FLOATS:
      return all_values<FloatList>(attribute);
    default:
      fail(ErrorCode::invalid_argument, "the attribute {} has the unknown kind {}", attribute.name,
           attribute.kind);
  }
}

/// An ndops_arguments in C++ terms.
struct Arguments {
  std::vector<Tensor> inputs;
  Attributes attributes;
  std::vector<Tensor> outputs;
  LaunchContext context;
};

Arguments to_arguments(const ndops_arguments* arguments) {
  const ndops_arguments& given = sized_struct(arguments, "arguments");
  return {to_tensors(given.inputs, given.input_count, "inputs"),
          to_attributes(given.attributes, given.attribute_count),
          to_tensors(given.outputs, given.output_count, "outputs"),
          to_launch_context(given.context)};
}

}  // namespace

Attributes capi::to_attributes(const ndops_attribute* given, size_t count) {
  Attributes attributes;
  attributes.reserve(count);
  for (const ndops_attribute& attribute : to_span(given, count, "attributes")) {
    attributes.push_back(
        {std::string(to_text(attribute.name, "an attribute's name")), to_value(attribute)});
  }
  return attributes;
}

ndops_tensor_list* capi::to_list(std::vector<Tensor> tensors) {
  auto list = std::make_unique<ndops_tensor_list>();
  list->tensors.resize(static_cast<int>(tensors.size()));
  std::ranges::transform(tensors, list->tensors.begin(),
                         [](Tensor& tensor) { return new ndops_tensor{std::move(tensor)}; });
  return list.release();
}

ndops_status ndops_find_op(const char* name, const ndops_op** op, ndops_error** error) {
  return guarded(error, [&] {
    non_null(op, "op") = reinterpret_cast<const ndops_op*>(&find_op(to_text(name, "the name")));
  });
}

ndops_status ndops_call(const ndops_op* op, const ndops_arguments* arguments,
                        ndops_tensor_list** results, ndops_error** error) {
  return guarded(error, [&] {
    ndops_tensor_list*& list = non_null(results, "results");
    const Arguments given = to_arguments(arguments);
    list = to_list(call(to_op(op), given.inputs, given.attributes, given.context, given.outputs));
  });
}

ndops_status ndops_prepare(const ndops_op* op, const ndops_arguments* arguments,
                           ndops_prepared_op** prepared, ndops_error** error) {
  return guarded(error, [&] {
    ndops_prepared_op*& result = non_null(prepared, "prepared");
    const Arguments given = to_arguments(arguments);
    REQUIRE_TRUE(given.outputs.empty(),
                 "outputs go to each call of a prepared op, not to preparing");
    result = new ndops_prepared_op{PreparedOp(to_op(op), given.inputs, given.attributes)};
  });
}

ndops_status ndops_prepared_call(const ndops_prepared_op* prepared,
                                 const ndops_arguments* arguments, ndops_tensor_list** results,
                                 ndops_error** error) {
  return guarded(error, [&] {
    ndops_tensor_list*& list = non_null(results, "results");
    const Arguments given = to_arguments(arguments);
    REQUIRE_TRUE(given.attributes.empty(), "a prepared op's attributes are fixed");
    list = to_list(non_null(prepared, "prepared").op(given.inputs, given.context, given.outputs));
  });
}

void ndops_prepared_release(ndops_prepared_op* prepared) {
  delete prepared;
}
