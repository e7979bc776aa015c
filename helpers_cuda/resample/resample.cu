// A thread makes one element, or one pack of channels. Its neighbours read the same taps and the
// same or the next pixels, so the caches serve most loads.

#include "core/convert_element.h"
#include "core/slots/resampling.h"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"
#include "helpers_cuda/kernels/pack.cuh"

namespace ndops::cuda {
namespace {

/// Where each item of the target lies and reads from, in units of some elements.
struct Planes {
  struct Place {
    int64_t y;
    int64_t x;
    /// Of the first tap.
    int64_t source;
    int64_t target;
  };

  __device__ Place place_of(int64_t item) const {
    const auto [pixel, channel] = channels.divide(item);
    const auto [row, x] = width.divide(pixel);
    const auto [image, y] = height.divide(row);
    return {y, x,
            (image * source_height + first_rows[y]) * source_row +
                first_columns[x] * channels.divisor() + channel,
            image * target_image + y * target_row + x * target_pixel + channel};
  }

  int64_t count;
  Divider channels;
  Divider width;
  Divider height;
  const int64_t* first_rows;
  const int64_t* first_columns;
  int64_t source_height;
  int64_t source_row;
  int64_t target_image;
  int64_t target_row;
  int64_t target_pixel;
};

/// The tables on the card, for as long as a launch needs them.
class PlaneTables {
 public:
  PlaneTables(const LaunchContext& context, const PlaneTaps& taps)
      : rows_(taps.rows.first.to(context.device, context)),
        columns_(taps.columns.first.to(context.device, context)) {}

  Planes planes(const Tensor& source, const Tensor& target, int64_t unit) const {
    const Strides& strides = target.strides();
    return {target.size() / unit,   Divider(target.dim(3) / unit),
            Divider(target.dim(2)), Divider(target.dim(1)),
            rows_.data<int64_t>(),  columns_.data<int64_t>(),
            source.dim(1),          source.dim(2) * source.dim(3) / unit,
            strides[0] / unit,      strides[1] / unit,
            strides[2] / unit};
  }

 private:
  Tensor rows_;
  Tensor columns_;
};

/// The most bytes, up to a pack, that can move together everywhere in both tensors.
int64_t widest_access(const Tensor& source, const Tensor& target) {
  const Strides& strides = target.strides();
  const uint64_t offsets =
      static_cast<uint64_t>(target.dim(3) | strides[0] | strides[1] | strides[2]) *
          size_of(target.dtype()) |
      reinterpret_cast<uintptr_t>(source.bytes()) | reinterpret_cast<uintptr_t>(target.bytes());
  return int64_t{1} << std::countr_zero(offsets | kPackBytes);
}

template <class T>
__global__ void pick_items(const T* __restrict__ source, Planes planes, T* __restrict__ target) {
  for (const int64_t item : thread_items(planes.count)) {
    const Planes::Place place = planes.place_of(item);
    target[place.target] = source[place.source];
  }
}

void pick_pixels(const LaunchContext& context, const Tensor& source, const PlaneTaps& taps,
                 const Tensor& target) {
  const PlaneTables tables(context, taps);
  const int64_t bytes = widest_access(source, target);
  const Planes planes = tables.planes(source, target, bytes / size_of(source.dtype()));
  dispatch_size<kPackBytes>(bytes, [&]<class T>() {
    launch(context, thread_for_each(planes.count), pick_items<T>,
           reinterpret_cast<const T*>(source.bytes()), planes,
           reinterpret_cast<T*>(target.mutable_bytes()));
  });
}

template <class Sum>
struct Weights {
  const Sum* rows;
  const Sum* columns;
  int64_t row_taps;
  int64_t column_taps;
};

template <class Sum>
__device__ Sum add_product(Sum sum, Sum value, Sum weight) {
  if constexpr (std::is_same_v<Sum, float>) {
    return fmaf(value, weight, sum);
  } else {
    return sum + value * weight;
  }
}

/// A finished sum as a Target. Fixed point ends as a byte after each axis.
template <class Target, class Sum>
__device__ Target finished(Sum sum) {
  if constexpr (std::is_integral_v<Sum>) {
    const int whole = (sum + (1 << (kFixedPointBits - 1))) >> kFixedPointBits;
    return static_cast<Target>(whole < 0 ? 0 : whole > 255 ? 255 : whole);
  } else if constexpr (std::is_integral_v<Target>) {
    return convert_element<Target>(sum + 0.5F);
  } else {
    return sum;
  }
}

template <class Source, class Sum, class Target, int Size>
__global__ void blend_items(const Source* __restrict__ source, Planes planes, Weights<Sum> weights,
                            Target* __restrict__ target) {
  for (const int64_t item : thread_items(planes.count)) {
    const Planes::Place place = planes.place_of(item);
    Sum sums[Size]{};
    for (int64_t row = 0; row < weights.row_taps; ++row) {
      Sum line[Size]{};
      for (int64_t column = 0; column < weights.column_taps; ++column) {
        const int64_t at =
            place.source + row * planes.source_row + column * planes.channels.divisor();
        const auto values = Pack<Source, Size>::load(source + at * Size);
        const Sum weight = weights.columns[place.x * weights.column_taps + column];
#pragma unroll
        for (int i = 0; i < Size; ++i) line[i] = add_product<Sum>(line[i], values[i], weight);
      }
      const Sum weight = weights.rows[place.y * weights.row_taps + row];
#pragma unroll
      for (int i = 0; i < Size; ++i) sums[i] = add_product(sums[i], finished<Sum>(line[i]), weight);
    }
    Pack<Target, Size> results;
#pragma unroll
    for (int i = 0; i < Size; ++i) results[i] = finished<Target>(sums[i]);
    results.store(target + place.target * Size);
  }
}

template <class Source, class Sum, class Target, int Size = 1>
void blend_as(const LaunchContext& context, const Tensor& source, const PlaneTaps& taps,
              const Tensor& target) {
  const PlaneTables tables(context, taps);
  const Tensor rows = taps.rows.weights_as(kDTypeOf<Sum>).to(context.device, context);
  const Tensor columns = taps.columns.weights_as(kDTypeOf<Sum>).to(context.device, context);
  const Planes planes = tables.planes(source, target, Size);
  launch(
      context, thread_for_each(planes.count), blend_items<Source, Sum, Target, Size>,
      source.data<Source>(), planes,
      Weights<Sum>{rows.data<Sum>(), columns.data<Sum>(), taps.rows.width(), taps.columns.width()},
      target.mutable_data<Target>());
}

void blend_at_once(const LaunchContext& context, const Tensor& source, const PlaneTaps& taps,
                   Rounding rounding, const Tensor& target) {
  const bool from_bytes = source.dtype() == DType::uint8;
  auto* blend = from_bytes ? blend_as<uint8_t, float, float> : blend_as<float, float, float>;
  if (rounding == Rounding::fixed_point) {
    blend = blend_as<uint8_t, int32_t, uint8_t>;
  } else if (source.dtype() == DType::float64) {
    blend = blend_as<double, double, double>;
  } else if (target.dtype() == DType::uint8) {
    blend = from_bytes ? blend_as<uint8_t, float, uint8_t> : blend_as<float, float, uint8_t>;
  } else if (!from_bytes && widest_access(source, target) == kPackBytes) {
    blend = blend_as<float, float, float, Pack<float>::kSize>;
  }
  blend(context, source, taps, target);
}

void blend_pixels(const LaunchContext& context, const Tensor& source, const PlaneTaps& taps,
                  Rounding rounding, const Tensor& target) {
  // At once an output costs the product of the widths, and in two steps about their sum.
  const int64_t down = taps.rows.width();
  const int64_t across = taps.columns.width();
  if (down * across <= 2 * (down + across)) {
    return blend_at_once(context, source, taps, rounding, target);
  }
  const DType between =
      rounding == Rounding::fixed_point ? DType::uint8 : sum_dtype(source.dtype(), rounding);
  const Tensor halfway = Tensor::empty(
      between, {source.dim(0), source.dim(1), target.dim(2), source.dim(3)}, context.device);
  blend_at_once(context, source, {identity_taps(source.dim(1)), taps.columns}, rounding, halfway);
  blend_at_once(context, halfway, {taps.rows, identity_taps(target.dim(2))}, rounding, target);
}

__global__ void weigh_pixels(const uint8_t* images, int64_t count, int64_t colors, bool undo,
                             uint8_t* result) {
  for (const int64_t pixel : thread_items(count)) {
    const int64_t first = pixel * (colors + 1);
    const uint8_t alpha = images[first + colors];
    for (int64_t c = 0; c < colors; ++c) {
      result[first + c] = weigh_by_alpha(images[first + c], alpha, undo);
    }
    result[first + colors] = alpha;
  }
}

void premultiply_alpha(const LaunchContext& context, const Tensor& images, bool undo,
                       const Tensor& result) {
  const int64_t pixels = images.size() / images.dim(-1);
  launch(context, thread_for_each(pixels), weigh_pixels, images.data<uint8_t>(), pixels,
         images.dim(-1) - 1, undo, result.mutable_data<uint8_t>());
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::pick_pixels, pick_pixels);
REGISTER_CUDA_HELPER(helpers::blend_pixels, blend_pixels);
REGISTER_CUDA_HELPER(helpers::premultiply_alpha, premultiply_alpha);

}  // namespace ndops::cuda
