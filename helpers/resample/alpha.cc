#include "core/slots/resampling.h"

namespace ndops::cpu {
namespace {

void premultiply_alpha(const LaunchContext& context, const Tensor& images, bool undo,
                       const Tensor& result) {
  constexpr int64_t kGrainPixels = 16 << 10;
  const int64_t channels = images.dim(-1);
  context.parallel_for(images.size() / channels, kGrainPixels, [&](int64_t begin, int64_t end) {
    const uint8_t* in = images.data<uint8_t>() + begin * channels;
    uint8_t* out = result.mutable_data<uint8_t>() + begin * channels;
    const int64_t colors = channels - 1;
    for (int64_t i = begin; i < end; ++i, in += colors + 1, out += colors + 1) {
      const uint8_t alpha = in[colors];
      for (int64_t c = 0; c < colors; ++c) {
        out[c] = alpha == 255 ? in[c] : weigh_by_alpha(in[c], alpha, undo);
      }
      out[colors] = alpha;
    }
  });
}

}  // namespace

REGISTER_HELPER(helpers::premultiply_alpha, cpu, premultiply_alpha);

}  // namespace ndops::cpu
