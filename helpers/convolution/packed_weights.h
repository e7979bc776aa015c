#pragma once

#include <string_view>

#include "helpers/convolution/algorithm.h"

namespace ndops::cpu {

/// A matrix of `depth` rows for each group, in the panels of a packed GEMM. The panels are numbered
/// through all groups and lie in that order.
template <class T>
class PackedWeights {
 public:
  struct Panel {
    T* data;
    int64_t group;
    int64_t first_output;  ///< Among all outputs.
    int64_t columns;
    int64_t row_size;  ///< The columns and their padding.
  };

  /// `fill(slab, panel)` writes some inputs' part of one panel, unless `format` has
  /// been packed before.
  template <class Fill>
  PackedWeights(const LaunchContext& context, const Filter& filter, std::string_view format,
                int64_t depth, const Fill& fill)
      : gemm_(blas::PackedGemm<T>::best()),
        channels_(filter.channels),
        depth_(depth),
        panels_per_group_(gemm_.layout.count(channels_.outputs)) {
    storage_ = filter.packed(fmt::format("{} in panels of {}", format, gemm_.layout.width), [&] {
      constexpr int64_t kGrainElements = 16 << 10;
      const FilterReader<T> reader(context, filter.weights, filter.window);
      Tensor packed = Tensor::empty(
          kDTypeOf<T>, {channels_.groups, gemm_.layout.padded(channels_.outputs), depth});
      data_ = packed.mutable_data<T>();
      context.parallel_for(panel_count(), kGrainElements / (depth * gemm_.layout.width + 1),
                           [&](int64_t begin, int64_t end) {
                             for (int64_t i = begin; i < end; ++i) {
                               const Panel own = panel(i);
                               reader.read(own.first_output, own.columns,
                                           [&](const FilterSlab<T>& slab) { fill(slab, own); });
                             }
                           });
      return packed;
    });
    data_ = storage_.mutable_data<T>();
  }

  const blas::PackedGemm<T>& gemm() const { return gemm_; }
  const Channels& channels() const { return channels_; }
  int64_t depth() const { return depth_; }
  int64_t panel_count() const { return channels_.groups * panels_per_group_; }
  int64_t size_in_bytes() const { return storage_.size_in_bytes(); }

  Panel panel(int64_t index) const {
    const blas::PanelLayout& layout = gemm_.layout;
    const int64_t group = index / panels_per_group_;
    const int64_t place = index % panels_per_group_;
    const int64_t columns = layout.columns_in(place, channels_.outputs);
    return {data_ + (group * layout.padded(channels_.outputs) + place * layout.width) * depth_,
            group, group * channels_.outputs + place * layout.width, columns,
            layout.padded(columns)};
  }

  /// Up to `count` elements from `start` on, going round to the first panel after the last. Weights
  /// that stay in cache anyway give nothing.
  blas::Upcoming upcoming(const T* start, int64_t count) const {
    if (size_in_bytes() <= blas::l2_cache_bytes() / 4) return {};
    const T* const end = data_ + storage_.size();
    if (start == end) start = data_;
    return {start, std::min(count, end - start) * int64_t{sizeof(T)}};
  }

 private:
  blas::PackedGemm<T> gemm_;
  Channels channels_;
  int64_t depth_;
  int64_t panels_per_group_;
  Tensor storage_;
  T* data_ = nullptr;
};

}  // namespace ndops::cpu
