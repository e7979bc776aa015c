#include "core/taps.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/allocator.h"

namespace ndops {
namespace {

double radius_of(const FilterShape& shape) {
  switch (shape.filter) {
    case Filter::box:
      return 0.5;
    case Filter::triangle:
      return 1;
    case Filter::gaussian:
      return 1.5;
    case Filter::lanczos:
      return shape.parameter;
    default:
      return 2;
  }
}

double sinc(double x) {
  if (x == std::floor(x)) return x == 0 ? 1 : 0;
  return std::sin(x * std::numbers::pi) / (x * std::numbers::pi);
}

double weight_at(const FilterShape& shape, double offset) {
  if (shape.filter == Filter::box) return offset > -0.5 && offset <= 0.5 ? 1 : 0;
  const double x = std::abs(offset);
  const double a = shape.parameter;
  if (x >= radius_of(shape)) return 0;
  switch (shape.filter) {
    case Filter::cubic:
      return x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : (((x - 5) * x + 8) * x - 4) * a;
    case Filter::mitchell:  // B = C = 1/3.
      return x < 1 ? (7.0 / 6 * x - 2) * x * x + 8.0 / 9
                   : ((-7.0 / 18 * x + 2) * x - 10.0 / 3) * x + 16.0 / 9;
    case Filter::gaussian:  // With a deviation of a third of its radius.
      return std::exp(-2 * x * x);
    case Filter::lanczos:
      return sinc(x) * sinc(x / a);
    default:
      return 1 - x;
  }
}

/// The element that stands at `index`, which may be off the axis.
int64_t folded(int64_t index, int64_t size, Border border) {
  if (border != Border::mirror || size == 1) return std::clamp<int64_t>(index, 0, size - 1);
  const int64_t phase = std::abs(index) % (2 * size - 2);
  return phase < size ? phase : 2 * size - 2 - phase;
}

/// A run of elements.
struct Run {
  int64_t first;
  int64_t count;
};

/// Moves the weights of `run` onto the axis, and returns the run that they then cover.
Run fold(Run run, int64_t size, Border border, double* weights, double* spare) {
  if (run.first >= 0 && run.first + run.count <= size) return run;
  int64_t low = size;
  int64_t high = 0;
  for (int64_t k = 0; k < run.count; ++k) {
    low = std::min(low, folded(run.first + k, size, border));
    high = std::max(high, folded(run.first + k, size, border));
  }
  std::copy_n(weights, run.count, spare);
  std::fill_n(weights, run.count, 0.0);
  for (int64_t k = 0; k < run.count; ++k) {
    const int64_t index = folded(run.first + k, size, border);
    if (border != Border::exclude || index == run.first + k) weights[index - low] += spare[k];
  }
  return {low, high - low + 1};
}

/// Drops zeros from both ends and scales the rest to a sum of one. With nothing to scale, one
/// element takes all the weight.
Run normalize(Run run, const double* weights, double* normalized) {
  double sum = 0;
  for (int64_t k = 0; k < run.count; ++k) sum += weights[k];
  if (sum == 0) {
    normalized[0] = 1;
    return {run.first, 1};
  }
  for (; weights[0] == 0; ++weights) run = {run.first + 1, run.count - 1};
  while (weights[run.count - 1] == 0) --run.count;
  for (int64_t k = 0; k < run.count; ++k) normalized[k] = weights[k] / sum;
  return run;
}

/// window(i, weights) writes from 1 to `most` raw weights for output i, and says where they lie.
template <class Window>
Taps build_taps(int64_t source_size, int64_t size, int64_t most, Border border,
                const Window& window) {
  const int64_t pitch = std::min(most, source_size);
  const Scratch<double> raw(2 * most);
  const Scratch<double> ragged(checked_multiply(size, pitch));
  const Scratch<Run> runs(size);
  int64_t width = 1;
  for (int64_t i = 0; i < size; ++i) {
    const Run run = fold(window(i, raw.data()), source_size, border, raw.data(), &raw[most]);
    runs[i] = normalize(run, raw.data(), &ragged[i * pitch]);
    width = std::max(width, runs[i].count);
  }

  Taps taps{source_size, Tensor::empty(DType::int64, {size}),
            Tensor::empty(DType::float64, {size, width})};
  auto* const first = taps.first.mutable_data<int64_t>();
  auto* weights = taps.weights.mutable_data<double>();
  std::fill_n(weights, size * width, 0.0);
  for (int64_t i = 0; i < size; ++i, weights += width) {
    first[i] = std::min(runs[i].first, source_size - width);
    for (int64_t k = 0; k < runs[i].count; ++k) {
      weights[runs[i].first - first[i] + k] = ragged[i * pitch + k];
    }
  }
  return taps;
}

int64_t floor_of(double x) {
  return static_cast<int64_t>(std::floor(x));
}

}  // namespace

bool Taps::is_identity() const {
  if (width() > 1 || size() != source_size) return false;
  const auto* const index = first.data<int64_t>();
  for (int64_t i = 0; i < size(); ++i) {
    if (index[i] != i) return false;
  }
  return true;
}

Tensor Taps::weights_as(DType dtype) const {
  if (dtype == DType::float64) return weights;
  Tensor result = Tensor::empty(dtype, weights.shape());
  const std::span exact(weights.data<double>(), weights.size());
  if (dtype == DType::float32) {
    std::ranges::transform(exact, result.mutable_data<float>(),
                           [](double weight) { return static_cast<float>(weight); });
  } else {
    std::ranges::transform(exact, result.mutable_data<int32_t>(), [](double weight) {
      return static_cast<int32_t>(weight * (1 << kFixedPointBits) + (weight < 0 ? -0.5 : 0.5));
    });
  }
  return result;
}

Taps picking_taps(int64_t source_size, int64_t size, FunctionRef<double(int64_t)> index) {
  Taps taps{source_size, Tensor::empty(DType::int64, {size}),
            Tensor::empty(DType::float64, {size, 1})};
  auto* const first = taps.first.mutable_data<int64_t>();
  const auto last = static_cast<double>(source_size - 1);
  for (int64_t i = 0; i < size; ++i) first[i] = floor_of(std::clamp(index(i), 0.0, last));
  std::fill_n(taps.weights.mutable_data<double>(), size, 1.0);
  return taps;
}

Taps identity_taps(int64_t size) {
  return picking_taps(size, size, [](int64_t i) { return static_cast<double>(i); });
}

Taps filter_taps(int64_t source_size, int64_t size, const FilterShape& shape,
                 FunctionRef<double(int64_t)> centre) {
  // The order of these operations is Pillow's, which decides the ties of the box filter.
  const double reach = radius_of(shape) * shape.stretch;
  const double squeeze = 1 / shape.stretch;
  const int64_t most = floor_of(2 * reach) + 2;
  return build_taps(source_size, size, most, shape.border, [&](int64_t i, double* weights) {
    const double middle = centre(i);
    const int64_t first = floor_of(middle - reach + 0.5);
    const int64_t count = std::clamp<int64_t>(floor_of(middle + reach + 0.5) - first, 1, most);
    for (int64_t k = 0; k < count; ++k) {
      weights[k] = weight_at(shape, (static_cast<double>(first + k) - middle + 0.5) * squeeze);
    }
    return Run{first, count};
  });
}

Taps coverage_taps(int64_t source_size, int64_t size, double longest,
                   FunctionRef<std::pair<double, double>(int64_t)> span) {
  const int64_t most = floor_of(longest) + 2;
  return build_taps(source_size, size, most, Border::repeat, [&](int64_t i, double* weights) {
    const auto [begin, end] = span(i);
    const int64_t first = floor_of(begin);
    const int64_t count = std::min(floor_of(end) + 1 - first, most);
    for (int64_t k = 0; k < count; ++k) {
      const auto left = static_cast<double>(first + k);
      weights[k] = std::min(left + 1, end) - std::max(left, begin);
    }
    return Run{first, count};
  });
}

Taps sliding_taps(int64_t size, std::span<const double> kernel, Border border) {
  const int64_t length = std::ssize(kernel);
  return build_taps(size, size, length, border, [&](int64_t i, double* weights) {
    std::ranges::copy(kernel, weights);
    return Run{i - length / 2, length};
  });
}

}  // namespace ndops
