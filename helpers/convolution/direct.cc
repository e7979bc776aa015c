// Convolution for the shapes that leave a GEMM's vectors empty.

#include "helpers/convolution/direct_kernels.h"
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
    const TapFinder<T> finder(
        images, channels_.is_depthwise() ? channels_.all_outputs() : channels_.all_inputs(), false);
    const int64_t pixels = finder.pixel_count();
    const LaunchContext context =
        narrowed_for(all_threads, kSlowness * static_cast<double>(pixels) *
                                      static_cast<double>(weights_.size()));
    const auto split = WorkSplit::of(pixels, kBlockPixels, 1, context.thread_count());
    using Block = typename TapFinder<T>::Block;
    split.run(
        context,
        [&](Carver& room) {
          return finder.make_block(room, ceil_divide(pixels, split.row_blocks));
        },
        [](Block& /*room*/, int64_t /*block*/) {},
        [&](const Block& room, int64_t block, int64_t /*part*/) {
          const Part rows(pixels, split.row_blocks, block);
          kernel_({finder.find(rows.begin, rows.end, room), finder.tap_count(), channels_,
                   weights_.data<T>(), images.output});
        });
  }

 private:
  Channels channels_;
  void (*kernel_)(const DirectJob<T>&);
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
