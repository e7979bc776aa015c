#include <ndops/op.h>

#include <atomic>

using namespace ndops;

enum class Tones : uint8_t { bright, dark };

/// Makes Tones an attribute's type, and an enum in Java and Kotlin.
template <>
struct ndops::Choices<Tones> {
  static constexpr std::string_view kName = "Tones";
  static constexpr std::array kValues{"bright", "dark"};
};

namespace {

/// Takes contiguous tensors, which may be the same, and returns how many values it inverted.
constinit HelperSlot<int64_t(const Tensor& image, int64_t threshold, Tones tones,
                             const Tensor& result)>
    solarize{"solarize"};

int64_t solarize_on_cpu(const LaunchContext& context, const Tensor& image, int64_t threshold,
                        Tones tones, const Tensor& result) {
  const auto* const in = image.data<uint8_t>();
  auto* const out = result.mutable_data<uint8_t>();
  std::atomic<int64_t> total = 0;
  context.parallel_for(image.size(), 1 << 16, [&](int64_t begin, int64_t end) {
    int64_t count = 0;
    for (int64_t i = begin; i < end; ++i) {
      const bool inverts = (in[i] >= threshold) == (tones == Tones::bright);
      out[i] = inverts ? 255 - in[i] : in[i];
      count += inverts ? 1 : 0;
    }
    total += count;
  });
  return total;
}

}  // namespace

REGISTER_HELPER(solarize, cpu, solarize_on_cpu);

// The prefix keeps the name clear of ops that ndops may gain.
DECLARE_OP(darkroom_solarize)
    .family("darkroom")
    .doc("Inverts the bright values of an image, or the dark ones.")
    .input("image", "Of any shape.")
    .attr("threshold", 128, "The lowest value that is bright, from 0 to 256.")
    .attr("tones", Tones::bright, "Which values to invert.")
    .output("result", "The shape of image.")
    .output("count", "How many values were inverted.")
    .in_place("image")
    .helper(solarize);

DECLARE_TYPES(darkroom_solarize) {
  types.allow("image", {DType::uint8}).same("result", "image").allow("count", {DType::int64});
}

DECLARE_SHAPE_FN(darkroom_solarize) {
  const int64_t threshold = op.attr<int64_t>("threshold");
  REQUIRE_TRUE(threshold >= 0 && threshold <= 256, "threshold must be from 0 to 256, got {}",
               threshold);
  op.set_output("result", DType::uint8, op.input("image").shape);
  op.set_output("count", DType::int64, {});
}

OP_IMPL(darkroom_solarize) {
  *op.output("count").mutable_data<int64_t>() =
      solarize(op.launch(), op.contiguous_input("image"), op.attr<int64_t>("threshold"),
               op.attr<Tones>("tones"), op.output("result"));
}
