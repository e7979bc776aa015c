#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "ndops/c_api.h"
#include "ndops/call.h"
#include "ndops/cancellation.h"

// What stands behind the C API's opaque handles. An ndops_op is an OpDef itself.

struct ndops_error {
  std::string message;
};

struct ndops_bytes {
  std::string bytes;
};

struct ndops_cancellation {
  std::shared_ptr<ndops::Cancellation> cancellation;
};

struct ndops_tensor {
  ndops::Tensor tensor;
  std::atomic<int64_t> references{1};
};

struct ndops_tensor_list {
  ndops_tensor_list() = default;
  ndops_tensor_list(const ndops_tensor_list&) = delete;
  ndops_tensor_list& operator=(const ndops_tensor_list&) = delete;
  ~ndops_tensor_list() {
    for (ndops_tensor* tensor : tensors) ndops_tensor_release(tensor);
  }

  ndops::SmallVector<ndops_tensor*, 4> tensors;
};

struct ndops_prepared_op {
  ndops::PreparedOp op;
};
