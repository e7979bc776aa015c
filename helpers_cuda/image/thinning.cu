// A block takes its list a chunk at a time. All threads compare the chunk with the boxes kept so
// far and with itself, which leaves one thread only bit masks to go through in order.

#include "helpers_cuda/image/thinning.cuh"

#include "core/slots/selection.h"

namespace ndops::cuda {
namespace {

constexpr int kWords = 4;
constexpr int kWarpPixels = kWords * kWarpSize;
/// A thread for each candidate and each word of its mask.
constexpr int kThreads = kWarpPixels * kWords;

struct Chunk {
  AlignedExtent boxes[kWarpPixels];
  int32_t tags[kWarpPixels];
  /// For each candidate, those of the chunk that would suppress it.
  unsigned rivals[kWarpPixels][kWords];
  /// Those that a kept box suppresses.
  unsigned hidden[kWords];
  unsigned kept[kWords];

  /// Fills `kept` with at most `room` of the first `size` candidates.
  __device__ void settle(int size, int64_t room) {
    unsigned chosen[kWords] = {};
#pragma unroll
    for (int word = 0; word < kWords; ++word) {
      for (unsigned open = ~hidden[word]; open != 0 && room > 0; open &= open - 1) {
        const int i = word * kWarpSize + lowest_bit(open);
        if (i >= size) break;
        unsigned beaten = 0;
#pragma unroll
        for (int other = 0; other < kWords; ++other) beaten |= rivals[i][other] & chosen[other];
        if (beaten != 0) continue;
        chosen[word] |= 1U << lowest_bit(open);
        --room;
      }
      kept[word] = chosen[word];
    }
  }

  __device__ int kept_before(int candidate) const {
    int count = 0;
    for (int word = 0; word * kWarpSize < candidate; ++word) {
      const int bits = candidate - word * kWarpSize;
      count += __popc(bits >= kWarpSize ? kept[word] : kept[word] & ((1U << bits) - 1));
    }
    return count;
  }
};

/// The kept boxes of a list gather at its start, over candidates that have been read.
__global__ void __launch_bounds__(kThreads, 1)
    thin(AlignedExtent* boxes, int32_t* tags, const int64_t* starts, int64_t lists, int64_t total,
         int64_t limit, float threshold, bool* kept) {
  __shared__ Chunk chunk;
  const int own = thread_in_block() % kWarpPixels;
  const int part = thread_in_block() / kWarpPixels;
  for (const int64_t list : block_items(lists)) {
    const int64_t start = starts[list];
    const int64_t end = list + 1 < lists ? starts[list + 1] : total;
    int64_t count = 0;
    for (int64_t first = start; first < end && count < limit; first += kWarpPixels) {
      const int size = end - first < kWarpPixels ? static_cast<int>(end - first) : kWarpPixels;
      const AlignedExtent box = own < size ? boxes[first + own] : AlignedExtent{};
      const int32_t tag = own < size ? tags[first + own] : 0;
      if (part == 0) {
        chunk.boxes[own] = box;
        chunk.tags[own] = tag;
        if (own < kWords) chunk.hidden[own] = 0;
      }
      __syncthreads();

      const auto is_hidden_by = [&](const AlignedExtent other, const int32_t& other_tag) {
        return touches(box, other) != 0 && other_tag == tag && overlap_of(box, other) > threshold;
      };
      bool hidden = false;
      const int64_t earlier = threshold < 1 ? start + count : start;
#pragma unroll 4
      for (int64_t i = start + part; i < earlier; i += kWords) {
        hidden |= is_hidden_by(boxes[i], tags[i]);
      }
      const unsigned votes = __ballot_sync(kAllLanes, hidden);
      if (lane_in_warp() == 0) atomicOr(&chunk.hidden[own / kWarpSize], votes);
      unsigned rivals = 0;
      for (int bit = 0, i = part * kWarpSize; bit < kWarpSize && i < own; ++bit, ++i) {
        if (is_hidden_by(chunk.boxes[i], chunk.tags[i])) rivals |= 1U << bit;
      }
      chunk.rivals[own][part] = rivals;
      __syncthreads();

      if (thread_in_block() == 0) chunk.settle(size, limit - count);
      __syncthreads();

      if (part == 0 && (chunk.kept[own / kWarpSize] >> lane_in_warp() & 1U) != 0) {
        const int64_t place = start + count + chunk.kept_before(own);
        boxes[place] = box;
        tags[place] = tag;
        kept[first + own] = true;
      }
      count += chunk.kept_before(kWarpPixels);
    }
  }
}

}  // namespace

Tensor places_of_set(const LaunchContext& context, const Tensor& flags) {
  Tensor places;
  helpers::nonzero(context, flags, [&](int64_t count) {
    return places = Tensor::empty(DType::int64, {count, 1}, context.device);
  });
  return places;
}

void thin_sorted_lists(const LaunchContext& context, AlignedExtent* boxes, int32_t* tags,
                       const Tensor& starts, const Suppression& rule, const Tensor& kept) {
  launch(context, {starts.size(), kThreads}, thin, boxes, tags, starts.data<int64_t>(),
         starts.size(), kept.size(), rule.limit, rule.overlap_threshold, kept.mutable_data<bool>());
}

}  // namespace ndops::cuda
