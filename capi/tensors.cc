#include <bit>
#include <cmath>

#include "capi/boundary.h"

using namespace ndops;
using namespace ndops::capi;

namespace {

/// The caller's memory as a tensor, once it is known to have the right size.
Tensor wrap_checked(const void* data, size_t size, const TensorSpec& spec, Access access,
                    std::function<void()> release = {}) {
  REQUIRE_TRUE(spec.dtype != DType::string, "strings cannot be given or taken as plain bytes");
  const int64_t needed = checked_multiply(element_count(spec.shape), size_of(spec.dtype));
  REQUIRE_TRUE(size == static_cast<size_t>(needed), "{} takes {} bytes, got {}", spec, needed,
               size);
  REQUIRE_TRUE(data != nullptr || size == 0, "the data is null");
  return Tensor::wrap(const_cast<void*>(data), spec.dtype, spec.shape, access, std::move(release));
}

/// Calls visit(element, string) for the strings of any view, in row-major order.
template <class Element, class String, class Visit>
void for_each_string(const Tensor& tensor, Element* first, String* strings, size_t count,
                     const Visit& visit) {
  REQUIRE_TRUE(count == static_cast<size_t>(tensor.size()), "{} holds {} strings, not {}",
               tensor.spec(), tensor.size(), count);
  int64_t position = 0;
  for (String& string : to_span(strings, count, "strings")) {
    int64_t offset = 0;
    int64_t rest = position++;
    for (int axis = tensor.rank() - 1; axis >= 0; --axis) {
      offset += rest % tensor.shape()[axis] * tensor.strides()[axis];
      rest /= tensor.shape()[axis];
    }
    visit(first[offset], string);
  }
}

/// Narrows so that a second rounding, to fewer bits still, gives what a single one would: an
/// inexact result is made odd, which keeps it off the ties.
float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  const auto bits = std::bit_cast<uint32_t>(nearest);
  if (nearest == value || std::isnan(value) || (bits & 1U) != 0) return nearest;
  return std::bit_cast<float>(std::abs(nearest) > std::abs(value) ? bits - 1 : bits + 1);
}

}  // namespace

ndops_status ndops_tensor_create(int32_t dtype, const int64_t* shape, size_t rank,
                                 const ndops_context* context, ndops_tensor** tensor,
                                 ndops_error** error) {
  return guarded(error, [&] {
    ndops_tensor*& result = non_null(tensor, "tensor");
    const Device device = to_launch_context(context).device;
    result = new ndops_tensor{Tensor::empty(to_dtype(dtype), to_shape(shape, rank), device)};
  });
}

ndops_status ndops_tensor_wrap(void* data, size_t size, int32_t dtype, const int64_t* shape,
                               size_t rank, uint32_t flags, void (*release)(void* owner),
                               void* owner, ndops_tensor** tensor, ndops_error** error) {
  return guarded(error, [&] {
    ndops_tensor*& result = non_null(tensor, "tensor");
    REQUIRE_TRUE(flags <= NDOPS_WRAP_READ_ONLY, "unknown flags {:#x}", flags);
    const Access access = flags == NDOPS_WRAP_READ_ONLY ? Access::read_only : Access::read_write;
    // The handle comes first: a failure after wrapping would run `release`.
    auto handle = std::make_unique<ndops_tensor>();
    handle->tensor = wrap_checked(data, size, {to_dtype(dtype), to_shape(shape, rank)}, access,
                                  [release, owner] {
                                    if (release != nullptr) release(owner);
                                  });
    result = handle.release();
  });
}

ndops_status ndops_tensor_transfer(const ndops_tensor* tensor, const ndops_context* context,
                                   ndops_tensor** transferred, ndops_error** error) {
  return guarded(error, [&] {
    ndops_tensor*& result = non_null(transferred, "transferred");
    const LaunchContext launch = to_launch_context(context);
    result = new ndops_tensor{non_null(tensor, "tensor").tensor.to(launch.device, launch)};
  });
}

void ndops_tensor_retain(ndops_tensor* tensor) {
  if (tensor != nullptr) tensor->references.fetch_add(1, std::memory_order_relaxed);
}

void ndops_tensor_release(ndops_tensor* tensor) {
  if (tensor != nullptr && tensor->references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    delete tensor;
  }
}

ndops_status ndops_tensor_get_spec(const ndops_tensor* tensor, ndops_tensor_spec* spec,
                                   ndops_error** error) {
  return guarded(error, [&] {
    const Tensor& view = non_null(tensor, "tensor").tensor;
    ndops_tensor_spec& result = sized_struct(spec, "the spec");
    result.dtype = static_cast<int32_t>(view.dtype());
    result.device_type = static_cast<int32_t>(view.device().type);
    result.device_index = view.device().index;
    result.writable = view.is_writable() ? 1 : 0;
    result.rank = view.rank();
    result.shape = view.shape().data();
    result.strides = view.strides().data();
    result.element_count = view.size();
  });
}

ndops_status ndops_tensor_write(ndops_tensor* tensor, const void* data, size_t size,
                                const ndops_context* context, ndops_error** error) {
  return guarded(error, [&] {
    const Tensor& target = non_null(tensor, "tensor").tensor;
    target.copy_from(wrap_checked(data, size, target.spec(), Access::read_only),
                     to_launch_context(context));
  });
}

ndops_status ndops_tensor_read(const ndops_tensor* tensor, void* data, size_t size,
                               const ndops_context* context, ndops_error** error) {
  return guarded(error, [&] {
    const Tensor& source = non_null(tensor, "tensor").tensor;
    wrap_checked(data, size, source.spec(), Access::read_write)
        .copy_from(source, to_launch_context(context));
  });
}

ndops_status ndops_tensor_write_strings(ndops_tensor* tensor, const ndops_string* strings,
                                        size_t count, ndops_error** error) {
  return guarded(error, [&] {
    const Tensor& target = non_null(tensor, "tensor").tensor;
    // Copied first, since they may point into the target, and a bad one must leave it unchanged.
    std::vector<std::string> copies;
    for (const ndops_string& string : to_span(strings, count, "strings")) {
      const auto chars = to_span(string.data, string.size, "a string");
      copies.emplace_back(chars.begin(), chars.end());
    }
    for_each_string(target, target.mutable_data<std::string>(), copies.data(), count,
                    [](std::string& element, std::string& copy) { element = std::move(copy); });
  });
}

ndops_status ndops_tensor_read_strings(const ndops_tensor* tensor, ndops_string* strings,
                                       size_t count, ndops_error** error) {
  return guarded(error, [&] {
    const Tensor& source = non_null(tensor, "tensor").tensor;
    for_each_string(source, source.data<std::string>(), strings, count,
                    [](const std::string& element, ndops_string& string) {
                      string = {element.data(), element.size()};
                    });
  });
}

ndops_status ndops_round_to_half(int32_t dtype, double value, uint16_t* bits, ndops_error** error) {
  return guarded(error, [&] {
    REQUIRE_TRUE(dtype == NDOPS_FLOAT16 || dtype == NDOPS_BFLOAT16,
                 "expected float16 or bfloat16, got {}", to_dtype(dtype));
    const float narrow = round_to_odd(value);
    non_null(bits, "bits") = dtype == NDOPS_FLOAT16 ? Float16(narrow).bits : BFloat16(narrow).bits;
  });
}

size_t ndops_tensor_list_size(const ndops_tensor_list* list) {
  return list != nullptr ? list->tensors.size() : 0;
}

ndops_tensor* ndops_tensor_list_at(const ndops_tensor_list* list, size_t index) {
  return index < ndops_tensor_list_size(list) ? list->tensors[static_cast<int>(index)] : nullptr;
}

void ndops_tensor_list_release(ndops_tensor_list* list) {
  delete list;
}
