// Convolution for the shapes that leave a GEMM's vectors empty.

#include "helpers/convolution/depthwise.h"
#include "helpers/convolution/direct_kernels.h"
#include "helpers/convolution/planes.h"
#include "helpers/convolution/tap_finder.h"
#include "helpers/convolution/work_split.h"

namespace ndops::cpu {
namespace {

template <class T>
class DirectAlgorithm final : public Algorithm<T> {
 public:
  DirectAlgorithm(const LaunchContext& context, const Filter& filter) : channels_(filter.channels) {
    const auto kernels = DirectKernels<T>::best();
    kernel_ = channels_.is_depthwise() ? kernels.depthwise : kernels.dot;
    if (channels_.is_depthwise() && suits_sliding(filter.geometry)) {
      sliding_kernel_ = sliding_depthwise_kernel<T>(filter.geometry.across().window);
    }
    weights_ = filter.packed("direct", [&] {
      const int64_t taps = filter.geometry.taps();
      const int64_t inputs = channels_.inputs;
      const int64_t outputs = channels_.all_outputs();
      Tensor packed = Tensor::empty(kDTypeOf<T>, {taps * inputs * outputs});
      T* const data = packed.mutable_data<T>();
      const int64_t tap_stride = channels_.is_depthwise() ? outputs : inputs;
      const int64_t output_stride = channels_.is_depthwise() ? 1 : taps * inputs;
      FilterReader<T>(context, filter.weights, filter.window)
          .read(0, outputs, [&](const FilterSlab<T>& slab) {
            for (int64_t input = slab.first_input; input < slab.end_input; ++input) {
              for (int64_t tap = 0; tap < taps; ++tap) {
                const T* const from = slab.at(tap, input);
                T* const to = data + tap * tap_stride + input;
                for (int64_t output = 0; output < outputs; ++output)
                  to[output * output_stride] = from[output];
              }
            }
          });
      return packed;
    });
  }

  void run(const LaunchContext& all_threads, const Images<T>& images) const override {
    constexpr int64_t kBlockPixels = 16 * blas::kTileRows;
    // A multiply-add here needs a load of its own, and takes as long as several in a GEMM.
    constexpr double kSlowness = 4;
    const int64_t pixels = images.geometry.output_pixels();
    const LaunchContext context =
        narrowed_for(all_threads, kSlowness * static_cast<double>(pixels) *
                                      static_cast<double>(weights_.size()));
    if (sliding_kernel_ != nullptr) return slide(context, images);

    const TapFinder<T> finder(
        images, channels_.is_depthwise() ? channels_.all_outputs() : channels_.all_inputs(), false);
    const auto split = WorkSplit::of(pixels, kBlockPixels, blas::kTileRows, blas::kTileRows, 1,
                                     context.thread_count());
    using Block = typename TapFinder<T>::Block;
    split.run(
        context, [&](Carver& room) { return finder.make_block(room, split.block_size()); },
        [](Block& /*room*/, int64_t /*block*/) {},
        [&](const Block& room, int64_t block, Part /*panels*/) {
          const Part rows = split.block(block);
          kernel_({finder.find(rows.begin, rows.end, room), finder.tap_count(), channels_,
                   weights_.data<T>(), images.output});
        });
  }

  bool run_planes(const LaunchContext& context, const Planes<T>& planes) const override {
    if constexpr (std::is_same_v<T, float>) {
      return channels_.is_depthwise() && convolve_planes(context, planes, weights_.data<T>());
    }
    return false;
  }

 private:
  static constexpr int64_t kMostLines = 16;

  /// The sliding kernels take whole rows, so there must be enough of those to share among threads.
  static bool suits_sliding(const Geometry& geometry) {
    const auto& [deep, down, across] = geometry.axes;
    return deep.window.is_trivial() && down.window.size <= kMostLines &&
           down.window.base_dilation == 1 && geometry.output_pixels() >= 4 * across.outputs;
  }

  void slide(const LaunchContext& context, const Images<T>& images) const {
    const Axis& down = images.geometry.down();
    const Axis& across = images.geometry.across();
    const int64_t channels = channels_.all_outputs();
    const T* const weights = weights_.data<T>();
    context.parallel_for(
        images.geometry.output_pixels() / across.outputs, 1, [&](int64_t begin, int64_t end) {
          std::array<typename DepthwiseRow<T>::Line, kMostLines> lines;
          for (int64_t row = begin; row < end; ++row) {
            const int64_t top = row % down.outputs * down.window.stride - down.window.padding_low;
            const int64_t image = row / down.outputs;
            size_t count = 0;
            for (int64_t k = 0; k < down.window.size; ++k) {
              const int64_t line = top + k * down.window.window_dilation;
              if (line < 0 || line >= down.inputs) continue;
              lines[count++] = {images.x[(image * down.inputs + line) * across.inputs],
                                weights + k * across.window.size * channels};
            }
            sliding_kernel_({{lines.data(), count},
                             across,
                             images.x.stride,
                             channels,
                             images.output,
                             row * across.outputs});
          }
        });
  }

  Channels channels_;
  void (*kernel_)(const DirectJob<T>&);
  DepthwiseKernel<T> sliding_kernel_ = nullptr;
  Tensor weights_;
};

}  // namespace

template <class T>
std::unique_ptr<Algorithm<T>> make_direct_algorithm(const LaunchContext& context,
                                                    const Filter& filter) {
  return std::make_unique<DirectAlgorithm<T>>(context, filter);
}

template std::unique_ptr<Algorithm<float>> make_direct_algorithm(const LaunchContext&,
                                                                 const Filter&);
template std::unique_ptr<Algorithm<double>> make_direct_algorithm(const LaunchContext&,
                                                                  const Filter&);

}  // namespace ndops::cpu
