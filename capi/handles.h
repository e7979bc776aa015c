#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "ndops/c_api.h"
#include "ndops/call.h"

// What stands behind the C API's opaque handles. An ndops_op is an OpDef itself.

struct ndops_error {
  std::string message;
};

struct ndops_bytes {
  std::string bytes;
};

struct ndops_tensor {
  ndops::Tensor tensor;
  std::atomic<int64_t> references{1};
};

struct ndops_tensor_list {
  struct Release {
    void operator()(ndops_tensor* tensor) const { ndops_tensor_release(tensor); }
  };
  std::vector<std::unique_ptr<ndops_tensor, Release>> tensors;
};

struct ndops_prepared_op {
  ndops::PreparedOp op;
};
