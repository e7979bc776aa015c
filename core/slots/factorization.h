#pragma once

#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

// Linear algebra on batches of float32 or float64 matrices, on the CPU. Inputs have any strides
// and the batch axes of the outputs, which are contiguous. A matrix that holds NaN or an infinity
// where it is read gives results of NaN.

namespace ndops::helpers {

/// Reads the lower triangle, and refuses what is not positive definite.
NDOPS_API inline constinit HelperSlot<void(const Tensor& a, const Tensor& lower)> cholesky{
    "cholesky"};

/// `permutation` is int64.
NDOPS_API inline constinit HelperSlot<void(const Tensor& a, const Tensor& factors,
                                           const Tensor& permutation)>
    lu{"lu"};

/// Any output may be undefined.
NDOPS_API inline constinit HelperSlot<void(const Tensor& a, const Tensor& value, const Tensor& sign,
                                           const Tensor& log_abs)>
    determinant{"determinant"};

/// The outputs' shapes choose between full and reduced factors.
NDOPS_API inline constinit HelperSlot<void(const Tensor& a, const Tensor& q, const Tensor& r)> qr{
    "qr"};

/// Likewise. `u` and `v` may both be undefined.
NDOPS_API inline constinit HelperSlot<void(const Tensor& a, const Tensor& values, const Tensor& u,
                                           const Tensor& v)>
    svd{"svd"};

/// Which elements of a square matrix count. The others are zeros, and are not read.
enum class MatrixPart : uint8_t { whole, lower, upper };

/// Refuses a singular matrix. An undefined `b` is the identity.
NDOPS_API inline constinit HelperSlot<void(const Tensor& a, MatrixPart part, const Tensor& b,
                                           const Tensor& x)>
    solve{"solve"};

NDOPS_API inline constinit HelperSlot<void(const Tensor& a, const Tensor& b, double l2,
                                           const Tensor& x)>
    least_squares{"least_squares"};

}  // namespace ndops::helpers
