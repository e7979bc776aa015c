#pragma once

#include <string_view>

#include "helpers/convolution/algorithm.h"
#include "helpers/convolution/work_split.h"

namespace ndops::cpu {

/// A matrix of `depth` rows for each group, cut into panels of nearly equal numbers of vectors.
/// Each is stored row by row, and a group's last is padded with zeros to whole vectors. The panels
/// are numbered through all groups and lie in that order.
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

  /// `fill(slab, panel)` writes some inputs' part of one panel, unless `format` has been packed
  /// before.
  template <class Fill>
  PackedWeights(const LaunchContext& context, const Filter& filter, std::string_view format,
                blas::PanelLayout layout, int64_t depth, const Fill& fill)
      : channels_(filter.channels),
        depth_(depth),
        lanes_(layout.lanes),
        vectors_(ceil_divide(channels_.outputs, lanes_)),
        panels_per_group_(ceil_divide(vectors_, layout.vectors)) {
    storage_ =
        filter.packed(fmt::format("{} in panels of {}x{}", format, layout.vectors, lanes_), [&] {
          constexpr int64_t kGrainElements = 16 << 10;
          const FilterReader<T> reader(context, filter.weights, filter.window);
          Tensor packed = Tensor::empty(kDTypeOf<T>, {channels_.groups, vectors_ * lanes_, depth});
          data_ = packed.mutable_data<T>();
          context.parallel_for(panel_count(), kGrainElements / (depth * panel(0).row_size + 1),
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

  const Channels& channels() const { return channels_; }
  int64_t depth() const { return depth_; }
  int64_t panel_count() const { return channels_.groups * panels_per_group_; }
  int64_t size() const { return storage_.size(); }
  const T* end() const { return data_ + size(); }
  int64_t size_in_bytes() const { return storage_.size_in_bytes(); }

  /// The first is the widest.
  Panel panel(int64_t index) const {
    const int64_t group = index / panels_per_group_;
    const Part vectors(vectors_, panels_per_group_, index % panels_per_group_);
    const int64_t first = vectors.begin * lanes_;
    const int64_t row_size = vectors.size() * lanes_;
    return {data_ + (group * vectors_ * lanes_ + first) * depth_, group,
            group * channels_.outputs + first, std::min(row_size, channels_.outputs - first),
            row_size};
  }

  /// Whether they are small enough to stay in a core's cache from one block to the next.
  bool stay_in_cache() const { return size_in_bytes() <= blas::l2_cache_bytes() * 3 / 8; }

  /// Fetches `count` elements from `start` on while `tiles` tiles take `rows` rows of weights.
  /// After the last panel comes the first.
  blas::Stream stream(const T* start, int64_t count, int64_t tiles, int64_t rows) const {
    if (start == end()) start = data_;
    return {start, std::min(count, end() - start) * int64_t{sizeof(T)},
            tiles * rows / blas::kRowsPerStep};
  }

 private:
  Channels channels_;
  int64_t depth_;
  int64_t lanes_;
  int64_t vectors_;
  int64_t panels_per_group_;
  Tensor storage_;
  T* data_ = nullptr;
};

}  // namespace ndops::cpu
