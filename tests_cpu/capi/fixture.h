#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "ndops/attribute.h"
#include "ndops/c_api.h"
#include "ndops/runtime.h"

namespace ndops {

/// Releases what a test makes, and checks that no memory is left.
class CApi : public testing::Test {
 protected:
  void TearDown() override {
    for (ndops_tensor* tensor : tensors_) ndops_tensor_release(tensor);
    EXPECT_EQ(memory_stats().live_bytes, live_bytes_);
  }

  ndops_tensor* create(int32_t dtype, const IntList& shape) {
    ndops_tensor* tensor = nullptr;
    EXPECT_EQ(ndops_tensor_create(dtype, shape.data(), shape.size(), nullptr, &tensor, nullptr),
              NDOPS_OK);
    return tensors_.emplace_back(tensor);
  }

  ndops_tensor* ints(const std::vector<int32_t>& values, const IntList& shape) {
    ndops_tensor* tensor = create(NDOPS_INT32, shape);
    EXPECT_EQ(write(tensor, values), NDOPS_OK);
    return tensor;
  }

  /// The outputs of a call that must succeed.
  std::vector<ndops_tensor*> run(const char* name, const ndops_arguments& arguments) {
    ndops_tensor_list* list = nullptr;
    EXPECT_EQ(ndops_call(op(name), &arguments, &list, nullptr), NDOPS_OK);
    return keep(list);
  }

  std::vector<ndops_tensor*> keep(ndops_tensor_list* list) {
    std::vector<ndops_tensor*> results;
    while (ndops_tensor* tensor = ndops_tensor_list_at(list, results.size())) {
      ndops_tensor_retain(tensor);
      results.push_back(tensors_.emplace_back(tensor));
    }
    ndops_tensor_list_release(list);
    return results;
  }

  static const ndops_op* op(const char* name) {
    const ndops_op* found = nullptr;
    EXPECT_EQ(ndops_find_op(name, &found, nullptr), NDOPS_OK);
    return found;
  }

  static ndops_arguments taking(ndops_tensor* const* inputs, size_t count,
                                const ndops_attribute* attribute = nullptr) {
    return {sizeof(ndops_arguments),        inputs,  count, attribute,
            attribute != nullptr ? 1U : 0U, nullptr, 0,     nullptr};
  }

  static ndops_status write(ndops_tensor* tensor, const std::vector<int32_t>& values) {
    return ndops_tensor_write(tensor, values.data(), 4 * values.size(), nullptr, nullptr);
  }

  static ndops_tensor_spec spec_of(const ndops_tensor* tensor) {
    ndops_tensor_spec spec{};
    spec.struct_size = sizeof(spec);
    EXPECT_EQ(ndops_tensor_get_spec(tensor, &spec, nullptr), NDOPS_OK);
    return spec;
  }

  static std::vector<int32_t> read(const ndops_tensor* tensor) {
    std::vector<int32_t> values(spec_of(tensor).element_count);
    EXPECT_EQ(ndops_tensor_read(tensor, values.data(), 4 * values.size(), nullptr, nullptr),
              NDOPS_OK);
    return values;
  }

 private:
  int64_t live_bytes_ = memory_stats().live_bytes;
  std::vector<ndops_tensor*> tensors_;
};

/// The message with which a function refuses these arguments.
template <ndops_status Expected = NDOPS_INVALID_ARGUMENT, class Function, class... Args>
std::string refusal(Function function, Args... args) {
  ndops_error* error = nullptr;
  EXPECT_EQ(function(args..., nullptr), Expected);
  EXPECT_EQ(function(args..., &error), Expected);
  std::string message = ndops_error_message(error);
  ndops_error_release(error);
  return message;
}

}  // namespace ndops
