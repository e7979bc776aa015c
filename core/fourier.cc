#include "core/fourier.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/slots/signal.h"

namespace ndops {
namespace {

bool is_smooth(int64_t size) {
  while (next_radix(size) != 0) size /= next_radix(size);
  return size == 1;
}

/// The least 2^a 3^b from `size` on that is a multiple of 16, so that its passes fill vectors.
int64_t quick_size(int64_t size) {
  int64_t best = INT64_MAX;
  for (int64_t candidate : {16, 48, 144, 432}) {
    while (candidate < size) candidate *= 2;
    best = std::min(best, candidate);
  }
  return best;
}

Complex* complex_data(const Tensor& table) {
  return reinterpret_cast<Complex*>(table.mutable_bytes());
}

/// exp(-2 pi i k / n), exact at the quarter turns.
Complex root_of_unity(int64_t k, int64_t n) {
  const double angle = -std::numbers::pi / 2 * static_cast<double>(4 * k % n) / n;
  Complex root{std::cos(angle), std::sin(angle)};
  for (int64_t quarters = 4 * k / n; quarters > 0; --quarters) root = {root.im, -root.re};
  return root;
}

Tensor roots_of_unity(int64_t size) {
  // Most are a product of two others, which costs a rounding and saves a sine and a cosine.
  constexpr int64_t kBlock = 64;
  Tensor table = Tensor::empty(DType::float64, {size, 2});
  Complex* const roots = complex_data(table);
  for (int64_t k = 0; k < size; ++k) {
    const int64_t fine = k % kBlock;
    roots[k] = k < kBlock || fine == 0 ? root_of_unity(k, size) : roots[k - fine] * roots[fine];
  }
  return table;
}

}  // namespace

FourierTables FourierTables::of_length(int64_t length) {
  REQUIRE_TRUE(length <= int64_t{1} << 40, "a transform of length {} is too long", length);
  if (is_smooth(length)) return {length, roots_of_unity(length)};

  const int64_t size = quick_size(2 * length - 1);
  FourierTables tables{length, roots_of_unity(size), Tensor::empty(DType::float64, {length, 2}),
                       Tensor::empty(DType::float64, {size, 2})};
  const Tensor impulse = Tensor::empty(DType::float64, {size, 2});
  Complex* const chirp = complex_data(tables.chirp);
  Complex* const response = complex_data(impulse);
  std::fill_n(response, size, Complex{});
  int64_t square = 0;  // k * k modulo 2 * length.
  for (int64_t k = 0; k < length; square = (square + 2 * k++ + 1) % (2 * length)) {
    chirp[k] = root_of_unity(square, 2 * length);
    // The filter takes the 1 / size of the convolution's inverse transform.
    response[k] = response[(size - k) % size] = {chirp[k].re / size, -chirp[k].im / size};
  }
  const auto signal = [size](const Tensor& table) {
    return Signals{table.mutable_bytes(), 0, 0, 2, size, true};
  };
  FourierJob job{DType::float64, 1, 1, signal(impulse), signal(tables.filter)};
  FourierTables{size, tables.roots}.fill_in(job);
  helpers::fourier({}, job);
  return tables;
}

void FourierTables::fill_in(FourierJob& job) const {
  job.length = length;
  job.size = roots.dim(0);
  job.roots = reinterpret_cast<const Complex*>(roots.bytes());
  job.chirp = reinterpret_cast<const Complex*>(chirp.bytes());
  job.filter = reinterpret_cast<const Complex*>(filter.bytes());
}

}  // namespace ndops
