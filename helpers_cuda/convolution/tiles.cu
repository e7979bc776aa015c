// A convolution as one product of [pixel, term] and [term, output], where a term is a tap and an
// input channel. The patches exist only in shared memory, a few terms at a time, and the sums are
// finished from the registers. A layer with too few tiles to fill the card is also split by terms.

#include <algorithm>
#include <cmath>

#include "helpers_cuda/convolution/flat.cuh"

namespace ndops::cuda {
namespace {

constexpr int kPack = Floats::kSize;

/// A warp's lanes stand 4 down by 8 across, a pack apart, so that each read of shared memory takes
/// one cycle. A thread keeps PacksDown by PacksAcross squares of 4 by 4 sums.
template <int PacksDown, int PacksAcross, int WarpsDown, int WarpsAcross, int Terms>
struct Tile {
  static constexpr int kLanesAcross = 8;
  static constexpr int kSquareRows = kWarpSize / kLanesAcross * kPack;
  static constexpr int kSquareColumns = kLanesAcross * kPack;
  static constexpr int kPacksDown = PacksDown;
  static constexpr int kPacksAcross = PacksAcross;
  static constexpr int kPixels = WarpsDown * PacksDown * kSquareRows;
  static constexpr int kOutputs = WarpsAcross * PacksAcross * kSquareColumns;
  static constexpr int kTerms = Terms;
  static constexpr int kThreads = WarpsDown * WarpsAcross * kWarpSize;
  /// The packs that a thread fetches for each step.
  static constexpr int kValuePacks = kPixels * Terms / kPack / kThreads;
  static constexpr int kWeightPacks = kOutputs * Terms / kPack / kThreads;

  __device__ static int first_row() {
    return warp_in_block() / WarpsAcross * PacksDown * kSquareRows +
           lane_in_warp() / kLanesAcross * kPack;
  }
  __device__ static int first_column() {
    return warp_in_block() % WarpsAcross * PacksAcross * kSquareColumns +
           lane_in_warp() % kLanesAcross * kPack;
  }

  /// The operands of one step. The padding spreads the transposing stores over the banks.
  struct alignas(kPackBytes) Stage {
    float values[Terms][kPixels + kPack];
    float weights[Terms][kOutputs];
  };
};

struct Product {
  int terms;
  int part_terms;
  int blocks;
  /// From a block to its tile, outputs first.
  SmallDivider output_tiles;
  SmallDivider pixel_tiles;
  SmallDivider groups;
  /// From a pixel and a term to their place in x.
  SmallDivider columns;
  SmallDivider rows;
  SmallDivider inputs;
  SmallDivider tap_columns;
  /// Between the results of two parts.
  int part_size;
};

/// Brings the operands of each step from global memory, through registers, to shared memory. With
/// Whole, a pack of terms lies in one tap, and all packs are aligned.
template <class T, bool Whole>
class Fetcher {
 public:
  __device__ Fetcher(const FlatLayer& layer, const Product& product, int first_pixel, int group,
                     int first_output)
      : layer_(layer),
        product_(product),
        weight_column_(group * layer.outputs + first_output + weight_column()),
        outputs_left_(layer.outputs - first_output - weight_column()) {
#pragma unroll
    for (int i = 0; i < T::kValuePacks; ++i) {
      // Pixels past the end repeat the last, and are never stored.
      const int pixel = std::min(first_pixel + value_row(i), layer.pixels - 1);
      const auto [line, column] = product.columns.divide(pixel);
      const auto [image, row] = product.rows.divide(line);
      tops_[i] = layer.down.first_source(row);
      lefts_[i] = layer.across.first_source(column);
      corners_[i] = image * layer.image_step + tops_[i] * layer.down.step +
                    lefts_[i] * layer.across.step + group * layer.inputs * layer.channel_step;
    }
  }

  /// Terms from `end` on are zeros.
  __device__ void fetch(int first, int end) {
#pragma unroll
    for (int k = 0; k < (Whole ? 1 : kPack); ++k) {
      const int term = first + value_term() + k;
      const auto [tap, channel] = product_.inputs.divide(term);
      const auto [tap_row, tap_column] = product_.tap_columns.divide(tap);
      const int down = tap_row * layer_.down.dilation;
      const int across = tap_column * layer_.across.dilation;
      const int offset = down * layer_.down.step + across * layer_.across.step +
                         (Whole ? channel : channel * layer_.channel_step);
#pragma unroll
      for (int i = 0; i < T::kValuePacks; ++i) {
        const bool exists = term < end && layer_.down.holds(tops_[i] + down) &&
                            layer_.across.holds(lefts_[i] + across);
        if constexpr (Whole) {
          values_[i] = exists ? Floats::load(layer_.x + (corners_[i] + offset)) : Floats{};
        } else {
          values_[i][k] = exists ? layer_.x[corners_[i] + offset] : 0;
        }
      }
    }
#pragma unroll
    for (int i = 0; i < T::kWeightPacks; ++i) {
      const int term = first + weight_term(i);
      weights_[i] = {};
      if (term >= end || outputs_left_ <= 0) continue;
      const float* const from =
          layer_.weights + (term * layer_.groups * layer_.outputs + weight_column_);
      weights_[i] = Whole ? Floats::load(from) : Floats::load_some(from, outputs_left_);
    }
  }

  __device__ void put(typename T::Stage& stage) const {
#pragma unroll
    for (int i = 0; i < T::kValuePacks * kPack; ++i) {
      stage.values[value_term() + i % kPack][value_row(i / kPack)] = values_[i / kPack][i % kPack];
    }
#pragma unroll
    for (int i = 0; i < T::kWeightPacks; ++i) {
      weights_[i].store(&stage.weights[weight_term(i)][weight_column()]);
    }
  }

 private:
  static constexpr int kTermPacks = T::kTerms / kPack;
  static constexpr int kOutputPacks = T::kOutputs / kPack;

  __device__ static int value_term() { return thread_in_block() % kTermPacks * kPack; }
  __device__ static int value_row(int i) {
    return (thread_in_block() + i * T::kThreads) / kTermPacks;
  }
  __device__ static int weight_column() { return thread_in_block() % kOutputPacks * kPack; }
  __device__ static int weight_term(int i) {
    return (thread_in_block() + i * T::kThreads) / kOutputPacks;
  }

  const FlatLayer& layer_;
  const Product& product_;
  int weight_column_;
  int outputs_left_;
  int tops_[T::kValuePacks];
  int lefts_[T::kValuePacks];
  int corners_[T::kValuePacks];
  Floats values_[T::kValuePacks];
  Floats weights_[T::kWeightPacks];
};

/// `sums` is [row, pack across].
template <class T, int Count>
__device__ __forceinline__ void multiply(const typename T::Stage& stage, Floats (&sums)[Count]) {
#pragma unroll
  for (int term = 0; term < T::kTerms; ++term) {
    Floats values[T::kPacksDown];
    Floats weights[T::kPacksAcross];
#pragma unroll
    for (int i = 0; i < T::kPacksDown; ++i) {
      values[i] = Floats::load(&stage.values[term][T::first_row() + i * T::kSquareRows]);
    }
#pragma unroll
    for (int i = 0; i < T::kPacksAcross; ++i) {
      weights[i] = Floats::load(&stage.weights[term][T::first_column() + i * T::kSquareColumns]);
    }
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const int row = i / T::kPacksAcross;
      const float value = values[row / kPack][row % kPack];
#pragma unroll
      for (int k = 0; k < kPack; ++k) {
        sums[i][k] = std::fma(value, weights[i % T::kPacksAcross][k], sums[i][k]);
      }
    }
  }
}

/// The bounds hold a thread to 128 registers, so that 16 warps share a multiprocessor.
template <class T, bool Whole>
__global__ void __launch_bounds__(T::kThreads, 512 / T::kThreads)
    multiply_tiles(FlatLayer layer, Product product) {
  __shared__ typename T::Stage stages[2];
  for (const int64_t block : block_items(product.blocks)) {
    const auto [strip, output_tile] = product.output_tiles.divide(static_cast<int>(block));
    const auto [whole, pixel_tile] = product.pixel_tiles.divide(strip);
    const auto [part, group] = product.groups.divide(whole);
    const int first_pixel = pixel_tile * T::kPixels;
    const int first_output = output_tile * T::kOutputs;
    const int first = part * product.part_terms;
    const int end = std::min(first + product.part_terms, product.terms);

    Fetcher<T, Whole> fetcher(layer, product, first_pixel, group, first_output);
    Floats sums[T::kPacksDown * kPack * T::kPacksAcross] = {};
    fetcher.fetch(first, end);
    // A stage is refilled two steps later, and so past a barrier that all its readers have reached.
    for (int term = first, turn = 0; term < end; term += T::kTerms, turn ^= 1) {
      fetcher.put(stages[turn]);
      __syncthreads();
      fetcher.fetch(term + T::kTerms, end);
      multiply<T>(stages[turn], sums);
    }

    RowFinisher finisher = layer.finisher;
    finisher.y += part * product.part_size;
    const int first_channel = group * layer.outputs;
    finisher.finish<Whole>(sums, [&](int i) {
      const int row = i / T::kPacksAcross;
      const int pixel = first_pixel + T::first_row() + row / kPack * T::kSquareRows + row % kPack;
      const int output = first_output + T::first_column() + i % T::kPacksAcross * T::kSquareColumns;
      return PackPlace{pixel, first_channel + output,
                       pixel < layer.pixels ? layer.outputs - output : 0};
    });
    __syncthreads();
  }
}

struct Kernel {
  int64_t tiles(const FlatLayer& layer) const {
    return ceil_divide(layer.pixels, pixels) * ceil_divide(layer.outputs, outputs) * layer.groups;
  }

  void (*run)(FlatLayer, Product);
  int pixels;
  int outputs;
  int terms;
  int threads;
};

template <class T, bool Whole = true>
Kernel kernel_of() {
  return {multiply_tiles<T, Whole>, T::kPixels, T::kOutputs, T::kTerms, T::kThreads};
}

/// The largest tile, which reads least for each product, that still gives `blocks` blocks.
Kernel choose_kernel(const FlatLayer& layer, int64_t blocks) {
  using Large = Tile<2, 2, 4, 2, 16>;   // 128 pixels by 128 outputs.
  using Narrow = Tile<2, 1, 4, 1, 16>;  // 128 by 32.
  using Square = Tile<2, 1, 2, 2, 16>;  // 64 by 64.
  using Small = Tile<1, 1, 2, 2, 32>;   // 32 by 64.
  const auto padded = [&](int width) { return round_up(layer.outputs, width); };
  const bool is_narrow = 4 * padded(Narrow::kOutputs) <= 3 * padded(Square::kOutputs);
  if (!layer.is_aligned || (layer.inputs | layer.outputs) % kPack != 0) {
    return is_narrow ? kernel_of<Narrow, false>() : kernel_of<Square, false>();
  }
  const Kernel large = kernel_of<Large>();
  if (padded(large.outputs) == padded(Narrow::kOutputs) && large.tiles(layer) >= 2 * blocks)
    return large;
  const Kernel medium = is_narrow ? kernel_of<Narrow>() : kernel_of<Square>();
  return medium.tiles(layer) >= blocks ? medium : kernel_of<Small>();
}

}  // namespace

void convolve_in_tiles(const LayerCall& call, const FlatLayer& layer) {
  constexpr int kLeastPartTerms = 64;
  const int terms = layer.down.taps * layer.across.taps * layer.inputs;
  const int64_t blocks = 2 * CudaStream::of(call.context).card().properties().multiProcessorCount;
  const Kernel kernel = choose_kernel(layer, blocks);
  const int64_t tiles = kernel.tiles(layer);
  const int64_t wanted =
      std::clamp<int64_t>(blocks / tiles, 1, std::max(terms / kLeastPartTerms, 1));
  const int64_t part_terms =
      round_up(ceil_divide(terms, call.chunk_size(wanted, call.y.size())), kernel.terms);
  const int64_t parts = ceil_divide(terms, part_terms);

  const Product product{terms,
                        static_cast<int>(part_terms),
                        static_cast<int>(tiles * parts),
                        SmallDivider(ceil_divide(layer.outputs, kernel.outputs)),
                        SmallDivider(ceil_divide(layer.pixels, kernel.pixels)),
                        SmallDivider(layer.groups),
                        SmallDivider(layer.across.outputs),
                        SmallDivider(layer.down.outputs),
                        SmallDivider(layer.inputs),
                        SmallDivider(layer.across.taps),
                        static_cast<int>(call.y.size())};
  const Grid grid{product.blocks, kernel.threads};
  if (parts == 1) return launch(call.context, grid, kernel.run, layer, product);
  const DeviceScratch<float> sums(call.context, parts * call.y.size());
  FlatLayer unfinished = layer;
  unfinished.finisher = {sums.data(), layer.groups * layer.outputs};
  launch(call.context, grid, kernel.run, unfinished, product);
  finish_parts(call.context, layer, sums.data(), static_cast<int>(parts));
}

}  // namespace ndops::cuda
