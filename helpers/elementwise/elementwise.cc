// Feeds any mix of strides, broadcasts and dtypes to kernels that know only contiguous elements of
// one type: what is not already in that form passes through a block that stays in L1.

#include "core/slots/elementwise.h"

#include <array>
#include <bit>
#include <cstdlib>
#include <optional>

#include "core/functors.h"
#include "core/slots/elementwise_chain.h"
#include "helpers/elementwise/copy.h"
#include "helpers/elementwise/kernels.h"
#include "helpers/elementwise/streaming.h"
#include "helpers/elementwise/tiling.h"

namespace ndops::cpu {
namespace {

constexpr int64_t kBlockBytes = 4096;
/// Less than this is done before a second thread has started.
constexpr int64_t kGrainBytes = 64 << 10;

struct alignas(64) Block {
  std::array<std::byte, kBlockBytes> bytes;
};

/// Tiles of whole rows or of part of one row, so that each is contiguous in a contiguous
/// output, and small enough for a Block of the widest dtype involved.
Tiling block_tiling(std::span<const Tensor* const> operands, int64_t widest) {
  const LoopNest loops = with_rows_and_columns(make_loop_nest(operands));
  const int64_t capacity = kBlockBytes / widest;
  return {loops, std::max<int64_t>(capacity / loops.back().count, 1), capacity};
}

bool is_contiguous(const Tile& tile, int64_t row_stride, int64_t column_stride) {
  return (column_stride == 1 || tile.columns == 1) &&
         (row_stride == tile.columns || tile.rows == 1);
}

/// Presents an input's tiles as contiguous elements of one dtype.
class TileReader {
 public:
  void open(const Tensor& input, const Tiling& tiling, int operand, DType wanted) {
    input_ = &input;
    operand_ = operand;
    element_ = size_of(input.dtype());
    row_stride_ = tiling.rows().strides[operand];
    column_stride_ = tiling.columns().strides[operand];
    convert_ = input.dtype() == wanted ? nullptr : convert_kernel(input.dtype(), wanted);
    held_ = {};
  }

  const void* read(const Tile& tile) {
    const Extent extent{tile.offsets[operand_], tile.rows, tile.columns};
    // A broadcast input asks for the same elements tile after tile.
    if (extent == held_) return elements_;
    held_ = extent;
    elements_ = input_->bytes() + extent.offset * element_;
    if (!is_contiguous(tile, row_stride_, column_stride_)) {
      copy_plane(input_->dtype(), {elements_, row_stride_, column_stride_},
                 {&gathered_, tile.columns, 1}, tile.rows, tile.columns);
      elements_ = &gathered_;
    }
    if (convert_ != nullptr) {
      convert_(elements_, &converted_, tile.rows * tile.columns);
      elements_ = &converted_;
    }
    return elements_;
  }

 private:
  struct Extent {
    int64_t offset;
    int64_t rows;
    int64_t columns;
    bool operator==(const Extent&) const = default;
  };

  const Tensor* input_;
  int operand_;
  int64_t element_;
  int64_t row_stride_;
  int64_t column_stride_;
  ConvertKernel convert_;
  Extent held_;
  const void* elements_;
  Block gathered_;
  Block converted_;
};

/// Whether reading `input` in the output's order would use one element of each cache line, though
/// its other axes would have used the rest. The copy helper's square tiles do better.
bool is_transposed(const Tensor& input) {
  constexpr int64_t kFarStride = 16;
  constexpr int64_t kCachedElements = 4096;
  if (input.is_contiguous() || input.size() < kCachedElements) return false;
  const Strides& strides = input.strides();
  const auto has = [&](int64_t stride) {
    return std::count(strides.begin(), strides.end(), stride);
  };
  return std::abs(strides.back()) >= kFarStride && has(1) > 0 && has(0) == 0;
}

/// For a few blocks, planning tiles would take longer than the work. This does it if each operand
/// is contiguous and of its final dtype, or the last input a single number.
template <class Apply>
bool map_without_tiles(std::span<const Tensor* const> inputs, DType compute, const Tensor& output,
                       const Apply& apply) {
  const int64_t size = output.size();
  const int64_t element = size_of(compute);
  const int64_t out_element = size_of(output.dtype());
  const int64_t widest = std::max(element, out_element);
  const bool repeats_last = size > 1 && inputs.back()->size() == 1;
  const auto is_ready = [&](const Tensor* input) {
    return input->is_contiguous() && input->dtype() == compute &&
           (input->size() == size || (repeats_last && input == inputs.back()));
  };
  if (size > kGrainBytes || size * widest > kGrainBytes || !output.is_contiguous() ||
      !std::all_of(inputs.begin(), inputs.end(), is_ready)) {
    return false;
  }
  const int64_t capacity = kBlockBytes >> std::countr_zero(static_cast<uint64_t>(widest));
  Block repeated;
  if (repeats_last) {
    copy_plane(compute, {inputs.back()->bytes(), 0, 0}, {&repeated, 0, 1}, 1,
               std::min(size, capacity));
  }
  for (int64_t first = 0; first < size; first += capacity) {
    std::array<const void*, functors::kMaxArity> blocks{};
    for (size_t k = 0; k < inputs.size(); ++k) {
      blocks[k] =
          inputs[k]->size() == size ? inputs[k]->bytes() + first * element : repeated.bytes.data();
    }
    apply(blocks.data(), output.mutable_bytes() + first * out_element,
          std::min(capacity, size - first));
  }
  return true;
}

/// Calls apply(inputs, output, count) on blocks of `compute` elements that cover the output.
template <class Apply>
void map_blocks(const LaunchContext& context, std::span<const Tensor* const> inputs, DType compute,
                const Tensor& output, const Apply& apply) {
  if (map_without_tiles(inputs, compute, output, apply)) return;

  std::vector<Tensor> copies;
  SmallVector<const Tensor*, kMaxOperands> operands{&output};
  const int64_t out_element = size_of(output.dtype());
  int64_t widest = std::max(size_of(compute), out_element);
  for (const Tensor* input : inputs) {
    if (is_transposed(*input)) {
      copies.reserve(inputs.size());
      input = &copies.emplace_back(input->clone(context));
    }
    operands.push_back(input);
    widest = std::max(widest, size_of(input->dtype()));
  }
  const Tiling tiling = block_tiling(operands, widest);
  std::byte* const out = output.mutable_bytes();
  const int64_t row_stride = tiling.rows().strides[0];
  const int64_t column_stride = tiling.columns().strides[0];
  const bool streams = is_worth_streaming(output, tiling.tile_size() * out_element);

  const auto map_tiles = [&](int64_t begin, int64_t end) {
    std::array<TileReader, functors::kMaxArity> readers;
    for (int k = 1; k < operands.size(); ++k) readers[k - 1].open(*operands[k], tiling, k, compute);
    const RunWriter writer(streams);
    tiling.for_each(begin, end, [&](const Tile& tile) {
      std::array<const void*, functors::kMaxArity> blocks{};
      for (size_t k = 0; k < inputs.size(); ++k) blocks[k] = readers[k].read(tile);
      std::byte* const target = out + tile.offsets[0] * out_element;
      const int64_t count = tile.rows * tile.columns;
      const bool is_run = is_contiguous(tile, row_stride, column_stride);
      if (is_run && !streams) return apply(blocks.data(), target, count);
      Block staged;
      apply(blocks.data(), &staged, count);
      if (is_run) return writer.copy(&staged, target, count * out_element);
      copy_plane(output.dtype(), {&staged, tile.columns, 1}, {target, row_stride, column_stride},
                 tile.rows, tile.columns);
    });
  };
  context.parallel_for(tiling.count(), kGrainBytes / (tiling.tile_size() * widest), map_tiles);
}

/// How many elements of `output` in a row meet each element of `numbers`, if those then follow in
/// turn, as a column's or a bias for each channel do. Otherwise 0.
int64_t run_length(const Tensor& numbers, const Tensor& output) {
  if (numbers.size() == 1) return output.size();
  int own = numbers.rank() - 1;
  int axis = output.rank() - 1;
  int64_t run = 1;
  for (; numbers.shape()[own] == 1; --own) run *= output.shape()[axis--];
  for (int64_t covered = 1; covered < numbers.size(); covered *= numbers.shape()[own--]) {
    if (numbers.shape()[own] != output.shape()[axis--]) return 0;
  }
  return run;
}

/// Does the whole job if all is dense float32 and the second input is constant along long runs.
bool map_by_numbers(const LaunchContext& context, MapKernel kernel, const Tensor& x,
                    const Tensor& numbers, const Tensor& output) {
  constexpr int64_t kShortestRun = 32;
  constexpr int64_t kBlock = kBlockBytes / sizeof(float);
  for (const Tensor* operand : {&x, &numbers, &output}) {
    if (operand->dtype() != DType::float32 || !operand->is_contiguous()) return false;
  }
  const int64_t size = output.size();
  const int64_t run = run_length(numbers, output);
  if (x.size() != size || run < kShortestRun || is_worth_streaming(output, kBlockBytes))
    return false;
  const auto* const in = x.data<float>();
  const auto* const first_number = numbers.data<float>();
  auto* const out = output.mutable_data<float>();
  context.parallel_for(
      ceil_divide(size, kBlock), kGrainBytes / kBlockBytes, [&](int64_t begin, int64_t end) {
        const int64_t last = std::min(end * kBlock, size);
        int64_t place = begin * kBlock;
        int64_t number = place / run % numbers.size();
        for (int64_t count = run - place % run; place < last; count = run) {
          const std::array<const void*, 2> operands{in + place, first_number + number};
          kernel({}, operands.data(), out + place, std::min(count, last - place));
          place += count;
          if (++number == numbers.size()) number = 0;
        }
      });
  return true;
}

void convert(const LaunchContext& context, const Tensor& source, const Tensor& target) {
  const ConvertKernel kernel = convert_kernel(source.dtype(), target.dtype());
  if (target.size() == 0) return;
  map_blocks(context, std::array{&source}, source.dtype(), target,
             [&](const void* const* in, void* out, int64_t count) { kernel(in[0], out, count); });
}

void copy_bytes(const LaunchContext& context, const Tensor& source, const Tensor& target) {
  std::byte* const out = target.mutable_bytes();
  context.parallel_for(target.size_in_bytes(), 4 * kGrainBytes, [&](int64_t begin, int64_t end) {
    RunWriter(is_worth_streaming(target, end - begin))
        .copy(source.bytes() + begin, out + begin, end - begin);
  });
}

/// The functor of one argument that raises floats to `exponent`, if that is one common number.
std::optional<int> fixed_power(const Tensor& exponent) {
  if (exponent.size() != 1) return std::nullopt;
  double value = 0;
  convert_kernel(exponent.dtype(), DType::float64)(exponent.bytes(), &value, 1);
  if (value == 2) return functors::kIndexOf<functors::Square>;
  if (value == 3) return functors::kIndexOf<functors::Cube>;
  if (value == 0.5) return functors::kIndexOf<functors::PowHalf>;
  if (value == -1) return functors::kIndexOf<functors::Reciprocal>;
  return std::nullopt;
}

void elementwise(const LaunchContext& context, const helpers::FunctorCall& functor, DType common,
                 std::span<const Tensor* const> inputs, const Tensor& output) {
  if (functor.index == functors::kIndexOf<functors::Pow> && kFloats.contains(common)) {
    if (const std::optional<int> power = fixed_power(*inputs[1])) {
      return elementwise(context, *power, common, inputs.first(1), output);
    }
  }
  const DType compute = functors::compute_dtype(common);
  const FunctorKernel kernel = functor_kernel(functor.index, compute);
  const ConvertKernel narrow =
      kernel.result == output.dtype() ? nullptr : convert_kernel(kernel.result, output.dtype());
  if (output.size() == 0) return;
  if (kernel.run_by_number != nullptr &&
      map_by_numbers(context, kernel.run_by_number, *inputs[0], *inputs[1], output)) {
    return;
  }
  map_blocks(context, inputs, compute, output,
             [&](const void* const* in, void* out, int64_t count) {
               Block results;
               const bool accepted =
                   kernel.run(functor.parameters, in, narrow == nullptr ? out : &results, count);
               REQUIRE_TRUE(accepted, "{}", kernel.refusal);
               if (narrow != nullptr) narrow(&results, out, count);
             });
}

void elementwise_chain(const LaunchContext& context, std::span<const helpers::ChainLink> links,
                       std::span<const Tensor* const> inputs, const Tensor& output) {
  SmallVector<MapKernel, 16> kernels;
  for (const auto& link : links)
    kernels.push_back(functor_kernel(link.functor.index, DType::float32).run);
  map_blocks(context, inputs, DType::float32, output,
             [&](const void* const* in, void* out, int64_t count) {
               Block between;
               for (int k = 0; k < kernels.size(); ++k) {
                 std::array<const void*, 2> operands{};
                 for (int i = 0; i < links[k].arity; ++i) {
                   const int from = links[k].operands[i];
                   operands[i] = from == helpers::ChainLink::kPrevious ? &between : in[from];
                 }
                 kernels[k](links[k].functor.parameters, operands.data(),
                            k + 1 == kernels.size() ? out : &between, count);
               }
             });
}

}  // namespace

REGISTER_HELPER(helpers::elementwise_chain, cpu, elementwise_chain);
REGISTER_HELPER(helpers::convert, cpu, convert);
REGISTER_HELPER(helpers::copy_bytes, cpu, copy_bytes);
REGISTER_HELPER(helpers::elementwise, cpu, elementwise);

}  // namespace ndops::cpu
