// Runs are the nodes of a union-find forest, numbered in raster order. They are joined within tiles
// in shared memory, then across the tiles' borders. Each root is then its component's first run, so
// counting the roots before it gives the label that the CPU gives.

#include <cub/device/device_scan.cuh>

#include <bit>
#include <limits>
#include <optional>

#include "core/slots/components.h"
#include "helpers_cuda/components/union_find.cuh"
#include "helpers_cuda/components/words.cuh"
#include "helpers_cuda/kernels/pack.cuh"

namespace ndops::cuda {
namespace {

/// A tile has a word for each thread of a block: 8 by 32, or taller where rows are short.
struct Tiles {
  int columns;
  Divider across;
  int64_t count;

  __host__ __device__ int rows() const { return kBlockThreads / columns; }
  /// Whether a link from the word at this place in a tile ends in the same tile.
  __device__ bool keeps(int row, int column, int rows_up, int words_right) const {
    return row >= rows_up && column + words_right >= 0 && column + words_right < columns;
  }
};

Tiles cut_into_tiles(const WordGrid& grid) {
  const int64_t words_per_row = grid.words_per_row.divisor();
  const auto columns =
      static_cast<int>(std::bit_ceil<uint64_t>(std::min<int64_t>(words_per_row, 8)));
  const int64_t across = ceil_divide(words_per_row, columns);
  return {columns, Divider(across), across * ceil_divide(grid.rows, kBlockThreads / columns)};
}

template <class Node>
struct Forest {
  WordGrid grid;
  const Runs* runs;
  const Links* links;
  /// A word has 2^shift nodes, one for each pixel at which a run could start. Only the entries of
  /// real runs are ever touched.
  int shift;
  Node* parents;
  /// For each word, which of its runs are roots, and how many roots earlier words have.
  unsigned* roots;
  Node* roots_before;

  __device__ Node node(int64_t word, int start) const {
    return (static_cast<Node>(word) << shift) + start;
  }
  __device__ int64_t word_beside(int64_t word, int rows_up, int words_right) const {
    return word - rows_up * grid.words_per_row.divisor() + words_right;
  }
  /// How many roots there are up to and with this one.
  __device__ Node rank(Node root) const {
    const Node word = root >> shift;
    return roots_before[word] + __popc(roots[word] & (~0U >> (31 - (root - (word << shift)))));
  }
};

template <class Node>
__global__ void join_within_tiles(Forest<Node> forest, Tiles tiles) {
  // One spare node a word, so that the words' first runs lie in different banks.
  constexpr unsigned kPitch = kWordPixels + 1;
  __shared__ unsigned parents[kBlockThreads * kPitch];
  __shared__ Runs runs[kBlockThreads];
  const int self = thread_in_block();
  const int row = self / tiles.columns;
  const int column = self % tiles.columns;
  const int64_t words_per_row = forest.grid.words_per_row.divisor();

  for (const int64_t tile : block_items(tiles.count)) {
    const auto [down, across] = tiles.across.divide(tile);
    const int64_t top = down * tiles.rows();
    const int64_t left = across * tiles.columns;
    const auto word_of = [&, corner = top * words_per_row + left](int thread) {
      return corner + thread / tiles.columns * words_per_row + thread % tiles.columns;
    };
    const bool inside = top + row < forest.grid.rows && left + column < words_per_row;
    const Runs own = inside ? forest.runs[word_of(self)] : Runs{};
    const Links links = inside ? forest.links[word_of(self)] : Links{};
    runs[self] = own;
    for (unsigned rest = own.starts; rest != 0; rest &= rest - 1) {
      parents[self * kPitch + lowest_bit(rest)] = self * kPitch + lowest_bit(rest);
    }
    __syncthreads();

    links.for_each([&](int bit, int rows_up, int words_right, int other_bit) {
      if (!tiles.keeps(row, column, rows_up, words_right)) return;
      const int other = self - rows_up * tiles.columns + words_right;
      join(parents, self * kPitch + own.start_of(bit),
           other * kPitch + runs[other].start_of(other_bit));
    });
    __syncthreads();

    for (unsigned rest = own.starts; rest != 0; rest &= rest - 1) {
      const unsigned root = find_root(parents, self * kPitch + lowest_bit(rest));
      forest.parents[forest.node(word_of(self), lowest_bit(rest))] =
          forest.node(word_of(root / kPitch), root % kPitch);
    }
    __syncthreads();
  }
}

template <class Node>
__global__ void join_across_tiles(Forest<Node> forest, Tiles tiles) {
  for (const int64_t word : thread_items(forest.grid.words)) {
    const Divider::Result place = forest.grid.words_per_row.divide(word);
    const auto row = static_cast<int>(place.quotient & (tiles.rows() - 1));
    const auto column = static_cast<int>(place.remainder & (tiles.columns - 1));
    if (tiles.keeps(row, column, 1, -1) && tiles.keeps(row, column, 1, 1)) continue;
    const Links links = forest.links[word];
    links.for_each([&](int bit, int rows_up, int words_right, int other_bit) {
      if (tiles.keeps(row, column, rows_up, words_right)) return;
      const int64_t other = forest.word_beside(word, rows_up, words_right);
      join(forest.parents, forest.node(word, forest.runs[word].start_of(bit)),
           forest.node(other, forest.runs[other].start_of(other_bit)));
    });
  }
}

/// Points each run straight at its root, and counts each word's roots.
template <class Node>
__global__ void flatten(Forest<Node> forest) {
  for (const int64_t word : thread_items(forest.grid.words)) {
    unsigned roots = 0;
    for (unsigned rest = forest.runs[word].starts; rest != 0; rest &= rest - 1) {
      const Node node = forest.node(word, lowest_bit(rest));
      const Node root = find_root(forest.parents, node);
      if (root == node) {
        roots |= 1U << lowest_bit(rest);
      } else {
        forest.parents[node] = root;
      }
    }
    forest.roots[word] = roots;
    forest.roots_before[word] = __popc(roots);
  }
}

/// With its own sum, CUB picks a 64-bit kernel that spills registers.
struct Sum {
  template <class T>
  __host__ __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

/// `too_high`, unless null, receives the highest label if that does not fit.
template <class Node, class Label>
__global__ void paint(Forest<Node> forest, bool per_image, Label* __restrict__ labels,
                      Node* too_high) {
  constexpr int kSize = Pack<Label>::kSize;
  constexpr int kPacksPerWord = kWordPixels / kSize;
  const WordGrid& grid = forest.grid;
  for (const int64_t pack : thread_items(grid.words * kPacksPerWord)) {
    const int64_t word = pack / kPacksPerWord;
    const int first_bit = static_cast<int>(pack % kPacksPerWord) * kSize;
    const auto [row, column] = grid.words_per_row.divide(word);
    const int64_t x = column * kWordPixels + first_bit;
    const Runs runs = forest.runs[word];
    const Node earlier = per_image ? forest.roots_before[(row - grid.height.divide(row).remainder) *
                                                         grid.words_per_row.divisor()]
                                   : 0;
    Pack<Label> values;
    Node label = 0;
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      const int bit = first_bit + i;
      if ((runs.foreground >> bit & 1U) == 0) {
        label = 0;
      } else if (i == 0 || (runs.starts >> bit & 1U) != 0) {
        label = forest.rank(forest.parents[forest.node(word, runs.start_of(bit))]) - earlier;
        if (too_high != nullptr && label > std::numeric_limits<Label>::max())
          atomicMax(too_high, label);
      }
      values[i] = static_cast<Label>(label);
    }
    values.store_some(labels + row * grid.width + x, grid.width - x);
  }
}

template <class Node, class Label>
void label(const LaunchContext& context, const Tensor& images, const WordGrid& grid, int shift,
           LabelingOptions options, const Tensor& labels) {
  const DeviceScratch<Runs> runs(context, grid.words);
  const DeviceScratch<Links> links(context, grid.words);
  const DeviceScratch<Node> parents(context, grid.words << shift);
  const DeviceScratch<unsigned> roots(context, grid.words);
  const DeviceScratch<Node> roots_before(context, grid.words);
  const Forest<Node> forest{grid,           runs.data(),  links.data(),       shift,
                            parents.data(), roots.data(), roots_before.data()};
  const Tiles tiles = cut_into_tiles(grid);

  find_runs(context, images, grid, options.diagonals, runs.data(), links.data());
  launch(context, {tiles.count}, join_within_tiles<Node>, forest, tiles);
  if (tiles.count > 1) {
    launch(context, thread_for_each(grid.words), join_across_tiles<Node>, forest, tiles);
  }
  launch(context, thread_for_each(grid.words), flatten<Node>, forest);
  run_cub(context, [&](void* storage, size_t& bytes, cudaStream_t stream) {
    return cub::DeviceScan::ExclusiveScan(storage, bytes, roots_before.data(), Sum{}, Node{0},
                                          grid.words, stream);
  });

  // The host waits to hear of an overflow only where there are enough pixels for one.
  std::optional<DeviceScratch<Node>> too_high;
  if (labels.size() > std::numeric_limits<Label>::max())
    too_high.emplace(context, 1).fill_bytes(context, 0);
  launch(context, thread_for_each(grid.words * (kWordPixels / Pack<Label>::kSize)),
         paint<Node, Label>, forest, options.per_image, labels.mutable_data<Label>(),
         too_high ? too_high->data() : nullptr);
  if (too_high) require_labels_fit(static_cast<int64_t>(too_high->read(context)), labels.dtype());
}

void connected_components(const LaunchContext& context, const Tensor& images,
                          LabelingOptions options, const Tensor& labels) {
  const int64_t width = images.dim(2);
  const int64_t rows = images.dim(0) * images.dim(1);
  const int64_t words_per_row = ceil_divide(width, kWordPixels);
  const WordGrid grid{width, Divider(images.dim(1)), rows, Divider(words_per_row),
                      rows * words_per_row};
  const auto shift =
      static_cast<int>(std::bit_width<uint64_t>(std::min<int64_t>(width, kWordPixels) - 1));
  const bool has_few_nodes = (grid.words << shift) <= std::numeric_limits<int32_t>::max();
  const auto run = labels.dtype() == DType::int64 ? label<Atomic64, int64_t>
                   : has_few_nodes                ? label<unsigned, int32_t>
                                                  : label<Atomic64, int32_t>;
  run(context, images, grid, shift, options, labels);
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::connected_components, connected_components);

}  // namespace ndops::cuda
