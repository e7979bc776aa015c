#pragma once

#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"

// Labelling reads the pixels once, into masks with a bit a pixel. A thread then does for 32 pixels
// what would take a warp, and only this first step knows the dtype.

namespace ndops::cuda {

inline constexpr int kWordPixels = 32;

/// A batch as one tall image, each row of it cut into words.
struct WordGrid {
  int64_t width;
  Divider height;
  int64_t rows;
  Divider words_per_row;
  int64_t words;
};

/// A word's runs: stretches of equal foreground pixels, which end where the word does.
struct alignas(8) Runs {
  unsigned foreground;
  unsigned starts;

  /// Where the run that holds a foreground pixel starts.
  __device__ int start_of(int bit) const { return highest_bit(starts & (~0U >> (31 - bit))); }
};

/// The pixels that must be joined to a neighbour in another run: those that equal it, less those
/// for which other links already imply it.
struct alignas(16) Links {
  unsigned left;
  unsigned up;
  unsigned up_left;
  unsigned up_right;

  /// Calls visit(bit, rows up, words right, the neighbour's bit) for each.
  template <class Visit>
  __device__ void for_each(const Visit& visit) const {
    const auto follow = [&](unsigned mask, int rows_up, int pixels_right) {
      for (; mask != 0; mask &= mask - 1) {
        const int bit = lowest_bit(mask);
        visit(bit, rows_up, (bit + pixels_right) >> 5, (bit + pixels_right) & 31);
      }
    };
    follow(left, 0, -1);
    follow(up, 1, 0);
    follow(up_left, 1, -1);
    follow(up_right, 1, 1);
  }
};

/// Fills an entry of `runs` and of `links` for each word.
void find_runs(const LaunchContext& context, const Tensor& images, const WordGrid& grid,
               bool diagonals, Runs* runs, Links* links);

}  // namespace ndops::cuda
