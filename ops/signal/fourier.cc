#include <optional>

#include "core/slots/elementwise.h"
#include "core/slots/signal.h"
#include "ops/shape/axes.h"
#include "ops/staging.h"

namespace ndops {
namespace {

struct FourierKernel : Kernel {
  explicit FourierKernel(FourierTables made) : tables(std::move(made)) {}

  FourierTables tables;
};

std::shared_ptr<const Kernel> prepare_length(const PrepareContext& op, int64_t length) {
  std::optional<FourierTables> on_cpu;
  const auto packed = [&](std::string_view name, Tensor FourierTables::* table) {
    return op.packed(fmt::format("{} of {}", name, length), [&] {
      if (!on_cpu) on_cpu = FourierTables::of_length(length);
      return ((*on_cpu).*table).to(op.launch().device, op.launch());
    });
  };
  FourierTables tables{length, packed("roots", &FourierTables::roots)};
  if (tables.roots.dim(0) != length) {
    tables.chirp = packed("chirp", &FourierTables::chirp);
    tables.filter = packed("filter", &FourierTables::filter);
  }
  return std::make_shared<FourierKernel>(std::move(tables));
}

/// Whether x is complex.
bool require_samples(const OpArguments& op) {
  const Shape& x = op.input("x").shape;
  REQUIRE_TRUE(x.size() >= 2 && (x.back() == 1 || x.back() == 2),
               "x must have an axis of samples, and a last one of size 1 (real) or 2 (complex), "
               "got shape {}",
               x);
  return x.back() == 2;
}

/// The signals along `axis` of a contiguous [outer..., samples, inner..., 1 or 2].
Signals signals_along(const Tensor& tensor, int axis) {
  const int64_t sample_stride = count_between(tensor.shape(), axis + 1, tensor.rank());
  return {const_cast<std::byte*>(tensor.bytes()),
          tensor.dim(axis) * sample_stride,
          tensor.dim(-1),
          sample_stride,
          tensor.dim(axis),
          tensor.dim(-1) == 2};
}

/// The geometry of a call of fft.
struct Transform {
  explicit Transform(const OpArguments& op)
      : length(op.attr<int64_t>("length")), output(op.input("x").shape) {
    const bool is_complex = require_samples(op);
    const bool one_sided = op.attr<bool>("one_sided");
    axis = normalize_axis(op.attr<int64_t>("axis"), output.size());
    hermitian = one_sided && op.attr<bool>("inverse");
    REQUIRE_TRUE(axis != output.size() - 1, "axis must not be the last, which holds the parts");
    REQUIRE_TRUE(
        !one_sided || is_complex == hermitian,
        "a one-sided transform takes a real x, and its inverse a complex one; got shape {}",
        output);
    if (length == -1) length = hermitian ? checked_multiply(2, output[axis] - 1) : output[axis];
    REQUIRE_TRUE(length >= 1, "the length of the transform must be at least 1, got {}", length);
    output[axis] = one_sided && !hermitian ? length / 2 + 1 : length;
    output.back() = hermitian ? 1 : 2;
  }

  int axis;
  int64_t length;
  bool hermitian;
  Shape output;
};

int64_t frame_length_of(const OpArguments& op) {
  const int64_t length = op.attr<int64_t>("frame_length");
  if (length != -1) return length;
  return op.has_input("window") ? element_count(op.input("window").shape) : op.input("x").dim(-2);
}

}  // namespace

DECLARE_OP(fft)
    .family("signal")
    .doc(
        "Takes the discrete Fourier transform along one axis, or its inverse.\n\n"
        "Any length takes O(n log n) steps, in float64; those with no prime factor above 7 are the "
        "quickest. The forward transform is not scaled, and the inverse is divided by the length.")
    .input("x", "[..., 1] if it is real, or [..., 2] with the real and imaginary parts.")
    .attr("length", -1,
          "x is cut or padded with zeros to this. -1 takes the size n of the axis, or 2 (n - 1) "
          "for a one-sided inverse.")
    .attr("axis", -2, "The axis of the samples: any but the last.")
    .attr("inverse", false, "Whether to go from a spectrum to a signal.")
    .attr("one_sided", false,
          "Whether the signal is real, and the spectrum only its first length / 2 + 1 bins.")
    .attribute_input("length")
    .attribute_input("axis")
    .output("result", "As x, with another size along the axis. Real for a one-sided inverse.")
    .helper(helpers::fourier)
    .helper(helpers::convert);

DECLARE_TYPES(fft) {
  types.allow("x", kFloats).same("result", "x");
}

DECLARE_SHAPE_FN(fft) {
  op.set_output("result", op.input("x").dtype, Transform(op).output);
}

OP_PREPARE(fft) {
  return prepare_length(op, Transform(op).length);
}

OP_IMPL(fft) {
  const Transform transform(op);
  const Tensor x = widened(op.launch(), op.input("x")).contiguous(op.launch());
  compute_result_as(op, x.dtype(), [&](const Tensor& result) {
    FourierJob job{.dtype = x.dtype(),
                   .outer = count_between(x.shape(), 0, transform.axis),
                   .inner = count_between(x.shape(), transform.axis + 1, x.rank() - 1),
                   .input = signals_along(x, transform.axis),
                   .output = signals_along(result, transform.axis),
                   .inverse = op.attr<bool>("inverse"),
                   .hermitian = transform.hermitian};
    op.kernel<FourierKernel>().tables.fill_in(job);
    helpers::fourier(op.launch(), job);
  });
}

DECLARE_OP(stft)
    .family("signal")
    .doc(
        "Takes the Fourier transforms of overlapping frames of signals.\n\n"
        "The first frame starts at sample 0, and only whole frames count: pad x to centre them.")
    .input("x", "[batch..., samples, 1] if it is real, or [batch..., samples, 2] if complex.")
    .optional_input("window", "[frame_length], which multiplies each frame.")
    .required_attr<int64_t>("frame_step", "The samples from one frame's start to the next.")
    .attr("frame_length", -1, "-1 takes the size of the window, or else all the samples.")
    .attr("one_sided", true, "Whether to give only the first frame_length / 2 + 1 bins.")
    .attribute_input("frame_step")
    .attribute_input("frame_length")
    .output("result", "[batch..., frames, bins, 2], with the real and imaginary parts.")
    .helper(helpers::fourier)
    .helper(helpers::convert);

DECLARE_TYPES(stft) {
  types.allow("x", kFloats).same("window", "x").same("result", "x");
}

DECLARE_SHAPE_FN(stft) {
  const bool one_sided = op.attr<bool>("one_sided");
  REQUIRE_TRUE(!require_samples(op) || !one_sided, "a complex x has no one-sided transform");
  const int64_t step = op.attr<int64_t>("frame_step");
  const int64_t length = frame_length_of(op);
  REQUIRE_TRUE(step >= 1 && length >= 1,
               "frame_step and frame_length must be at least 1, got {} and {}", step, length);
  REQUIRE_TRUE(!op.has_input("window") || op.input("window").shape == Shape{length},
               "window must be [frame_length], which is [{}], got shape {}", length,
               op.input("window").shape);
  Shape shape = op.input("x").shape;
  int64_t& frames = shape[shape.size() - 2];
  frames = strided_bound(frames, length, step);
  shape.back() = one_sided ? length / 2 + 1 : length;
  shape.push_back(2);
  op.set_output("result", op.input("x").dtype, shape);
}

OP_PREPARE(stft) {
  return prepare_length(op, frame_length_of(op));
}

OP_IMPL(stft) {
  const LaunchContext& context = op.launch();
  const Tensor x = widened(context, op.input("x")).contiguous(context);
  const Tensor window =
      op.has_input("window") ? widened(context, op.contiguous_input("window")) : Tensor();
  compute_result_as(op, x.dtype(), [&](const Tensor& result) {
    FourierJob job{.dtype = x.dtype(),
                   .outer = count_between(x.shape(), 0, x.rank() - 2),
                   .inner = result.dim(-3),
                   .input = signals_along(x, x.rank() - 2),
                   .output = signals_along(result, result.rank() - 2),
                   .window = window.bytes()};
    // The frames are the inner signals. A step past the end leaves just one.
    job.input.inner_stride *= std::min(op.attr<int64_t>("frame_step"), x.dim(-2));
    job.output.inner_stride = job.output.outer_stride;
    job.output.outer_stride *= job.inner;
    op.kernel<FourierKernel>().tables.fill_in(job);
    helpers::fourier(context, job);
  });
}

}  // namespace ndops
