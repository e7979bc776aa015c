#pragma once

#include "ndops/tensor.h"

namespace ndops::cuda {

/// The arguments of helpers::sort_rows.
struct Sorting {
  const LaunchContext& context;
  const Tensor& x;
  bool descending;
  const Tensor& values;
  const Tensor& indices;
};

/// The most of each row that select_first() takes.
inline constexpr int kMostSelected = 64;

void select_first(const Sorting& sorting);
/// For fewer than 2^31 elements in all.
void sort_by_radix(const Sorting& sorting);
void sort_by_network(const Sorting& sorting);

}  // namespace ndops::cuda
