#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "core/epilogue.h"

namespace ndops::blas {

/// Rows that lie `stride` elements apart.
template <class T>
struct Rows {
  T* data = nullptr;
  int64_t stride = 0;

  T* operator[](int64_t row) const { return data + row * stride; }
  explicit operator bool() const { return data != nullptr; }
  Rows from_column(int64_t column) const {
    return {data == nullptr ? nullptr : data + column, stride};
  }
};

/// Where results go, and what is applied to them on the way. Each pointer is to the first column.
///
/// A kernel adds the bias and the residual and clamps while the results are in registers. Anything
/// more would multiply its code, so it stores a tile and calls finish() while that is still in L1.
template <class T>
struct Output {
  using LastPass = void (*)(const Output& output, std::span<const int64_t> rows, int64_t columns);

  Rows<T> values;
  const T* bias = nullptr;
  Rows<const T> residual{};
  T lowest = -std::numeric_limits<T>::infinity();
  T highest = std::numeric_limits<T>::infinity();

  /// Applies `activator` and then adds `late_residual`.
  LastPass last_pass = nullptr;
  Activator<T> activator{};
  Rows<const T> late_residual{};

  /// Shares `epilogue` between the registers and the last pass. Takes a bias or residual of null.
  static Output of(Rows<T> values, const T* bias, Rows<const T> residual, const Epilogue& epilogue);

  bool clamps() const { return !Activator<T>{Activation::clip, lowest, highest}.is_identity(); }
  void finish(std::span<const int64_t> rows, int64_t columns) const {
    if (last_pass != nullptr) last_pass(*this, rows, columns);
  }
  Output from_column(int64_t column) const {
    Output moved = *this;
    moved.values = values.from_column(column);
    if (bias != nullptr) moved.bias += column;
    moved.residual = residual.from_column(column);
    moved.late_residual = late_residual.from_column(column);
    return moved;
  }
};

}  // namespace ndops::blas
