// Pooling in one to three dimensions, composed from reduce_window.

#include <array>

#include "core/integer_math.h"
#include "core/slots/elementwise.h"
#include "core/slots/window.h"
#include "ops/staging.h"
#include "ops/window/front_door.h"

namespace ndops {
namespace {

constexpr int kMaxSpatialRank = 3;

/// The geometry of a call.
struct Pooling {
  Pooling(const OpArguments& op, int spatial_rank)
      : order(op, spatial_rank),
        spatial(order.spatial(op.input("x"))),
        declared(spatial_window(op, per_axis_attr(op, "kernel", spatial_rank), spatial,
                                DefaultStride::kernel)),
        window(order.over_all_axes(op.attr<bool>("ceil_mode") ? declared.with_ceil_mode(spatial)
                                                              : declared)) {}
  /// For a call whose rank has been checked.
  explicit Pooling(const OpArguments& op) : Pooling(op, op.input("x").rank() - 2) {}

  AxisOrder order;
  Shape spatial;
  Window declared;  // Over the spatial axes, without what ceil mode adds.
  Window window;    // Over all axes.
};

/// What a call works out from its shapes and attributes alone.
struct PoolingKernel final : Kernel {
  explicit PoolingKernel(const OpArguments& op) : pooling(op) {}

  Pooling pooling;
  /// For averages: the divisors, which broadcast to the result.
  Tensor counts;
};

const Window& window_of(const OpContext& op) {
  return op.kernel<PoolingKernel>().pooling.window;
}

template <int SpatialRank>
void infer_pooled_shape(ShapeContext& op) {
  const TensorSpec& x = op.input("x");
  op.set_output("result", x.dtype, Pooling(op, SpatialRank).window.output_shape(x.shape));
}

/// All that the poolings share.
OpBuilder pooling_op(std::string_view name, DTypeSet dtypes, Layout layout) {
  OpBuilder builder(name);
  builder.family("window")
      .input("x", "A batch with channels, in the order of data_format.", layout)
      .required_attr<IntList>("kernel",
                              "The window's size along each spatial axis, or one for all.")
      .output("result", "One element for each channel and position of the window.", layout)
      .allow("x", dtypes)
      .same("result", "x")
      .helper(helpers::reduce_window)
      .prepare_function([](PrepareContext& op) -> std::shared_ptr<const Kernel> {
        return std::make_shared<PoolingKernel>(op);
      });
  declare_window_attributes(builder, DefaultStride::kernel)
      .attr("ceil_mode", false,
            "Whether a last window that overhangs the padding counts, if it starts before the "
            "input's end.");
  return declare_data_format(builder);
}

template <int SpatialRank>
OpBuilder pooling_op(std::string_view kind, DTypeSet dtypes, std::string_view what,
                     std::string_view details) {
  return pooling_op(fmt::format("{}pool{}d", kind, SpatialRank), dtypes,
                    SpatialRank == 2 ? Layout::nhwc : Layout::any)
      .doc(fmt::format("Takes {} under a window that slides along {} spatial {}.\n\n{}", what,
                       SpatialRank, SpatialRank == 1 ? "axis" : "axes", details))
      .shape_function(infer_pooled_shape<SpatialRank>);
}

void run_max_pooling(OpContext& op) {
  helpers::reduce_window(op.launch(), op.input("x"), Reducer::max, window_of(op),
                         op.output("result"));
}

template <int SpatialRank>
OpBuilder max_pooling() {
  return pooling_op<SpatialRank>("max", kNumbers, "each channel's maximum",
                                 "Padding takes no part, and NaN propagates. A window that covers "
                                 "only padding gives the dtype's lowest value.")
      .implementation(run_max_pooling);
}

/// How many taps count for each output along one spatial axis; a single number if all agree.
Tensor tap_counts(const PrepareContext& op, const Pooling& pooling, int axis,
                  const TensorSpec& sums) {
  const Device device = op.launch().device;
  const int full_axis = pooling.order.first_spatial_axis() + axis;
  const WindowDimension& declared = pooling.declared[axis];
  const WindowDimension& used = pooling.window[full_axis];
  const bool count_padding = op.attr<bool>("count_padding");
  const auto scalar = [&](int64_t count) {
    return scalar_of(sums.dtype, count).to(device, op.launch());
  };
  if (count_padding ? used == declared : used.padding_low == 0 && used.padding_high == 0) {
    return scalar(used.size);
  }
  const Tensor counts = Tensor::empty(sums.dtype, {sums.dim(full_axis)}, device);
  if (count_padding) {
    // What ceil mode adds never counts, and only the last window reaches it.
    const int64_t overhang = used.padding_high - declared.padding_high;
    counts.copy_from(scalar(used.size), op.launch());
    counts.select(0, counts.size() - 1)
        .copy_from(scalar(used.size - ceil_divide(overhang, used.window_dilation)), op.launch());
  } else {
    helpers::reduce_window(op.launch(), scalar(1).broadcast_to({pooling.spatial[axis]}),
                           Reducer::sum, Window({used}), counts);
  }
  Shape along_axis = Shape::filled(sums.rank() - full_axis, 1);
  along_axis[0] = counts.size();
  return counts.reshape(along_axis);
}

std::shared_ptr<const Kernel> prepare_average_pooling(PrepareContext& op) {
  const auto kernel = std::make_shared<PoolingKernel>(op);
  const Pooling& pooling = kernel->pooling;
  const TensorSpec& x = op.input("x");
  const TensorSpec sums{summing_dtype(x.dtype), pooling.window.output_shape(x.shape)};
  kernel->counts = tap_counts(op, pooling, 0, sums);
  for (int axis = 1; axis < pooling.spatial.size(); ++axis) {
    const Tensor along_axis = tap_counts(op, pooling, axis, sums);
    kernel->counts = call("multiply", {kernel->counts, along_axis}, {}, op.launch())[0];
  }
  return kernel;
}

void run_average_pooling(OpContext& op) {
  const DType dtype = summing_dtype(op.input("x").dtype());
  compute_result_as(op, dtype, [&](const Tensor& sums) {
    Tensor x = op.input("x");
    if (x.dtype() != dtype) x = call("cast", {x}, {{"dtype", dtype}}, op.launch())[0];
    helpers::reduce_window(op.launch(), x, Reducer::sum, window_of(op), sums);
    call("divide", {sums, op.kernel<PoolingKernel>().counts}, {}, op.launch(), {sums});
  });
}

template <int SpatialRank>
OpBuilder average_pooling() {
  return pooling_op<SpatialRank>("avg", kFloats, "each channel's mean",
                                 "16-bit floats are summed in float32. The mean of no elements is "
                                 "NaN.")
      .attr("count_padding", false,
            "Whether padding counts, as zeros. The overhang of ceil_mode never does.")
      .helper(helpers::copy)
      .composed_of({"cast", "multiply", "divide"})
      .prepare_function(prepare_average_pooling)
      .implementation(run_average_pooling);
}

void run_norm_pooling(OpContext& op) {
  const auto p = static_cast<double>(op.attr<int64_t>("p"));
  // High powers soon leave the range of float32.
  const DType dtype = p > 2 ? DType::float64 : summing_dtype(op.input("x").dtype());
  const auto raise = [&](const Tensor& values, double power) {
    if (power == 1) return;
    const Tensor exponent =
        dtype == DType::float64 ? Tensor::scalar(power) : Tensor::scalar(static_cast<float>(power));
    call("pow", {values, exponent.to(values.device(), op.launch())}, {}, op.launch(), {values});
  };
  compute_result_as(op, dtype, [&](const Tensor& norms) {
    const Tensor powers = call("cast", {op.input("x")}, {{"dtype", dtype}}, op.launch())[0];
    call("abs", {powers}, {}, op.launch(), {powers});
    raise(powers, p);
    helpers::reduce_window(op.launch(), powers, Reducer::sum, window_of(op), norms);
    raise(norms, 1 / p);
  });
}

template <int SpatialRank>
OpBuilder norm_pooling() {
  return pooling_op<SpatialRank>("pnorm", kFloats, "each channel's p-norm",
                                 "The norm is (sum of |x|^p)^(1/p), and padding takes no part. It "
                                 "is computed in float32 or wider, and in float64 for p above 2.")
      .attr("p", 2, "The power, at least 1.")
      .composed_of({"cast", "abs", "pow"})
      .shape_function([](ShapeContext& op) {
        const int64_t p = op.attr<int64_t>("p");
        REQUIRE_TRUE(p >= 1, "p must be at least 1, got {}", p);
        infer_pooled_shape<SpatialRank>(op);
      })
      .implementation(run_norm_pooling);
}

OpBuilder max_pooling_with_indices() {
  return pooling_op("max_pool_with_argmax", kNumbers, Layout::nhwc)
      .doc(
          "Does max pooling along 1 to 3 spatial axes, and says where each maximum is.\n\n"
          "The first of equal maxima wins, or the first NaN. A window that covers only padding "
          "gives the index -1.")
      .attr("include_batch", false,
            "Whether indices count through all of x rather than through one item of the batch.")
      .output("indices", "The row-major position of each maximum, in the order of data_format.")
      .allow("indices", {DType::int64})
      .helper(helpers::locate_maxima)
      .shape_function([](ShapeContext& op) {
        const TensorSpec& x = op.input("x");
        REQUIRE_TRUE(x.rank() > 2 && x.rank() <= kMaxSpatialRank + 2,
                     "x must have a batch, channels and 1 to 3 spatial axes, got the shape {}",
                     x.shape);
        const Shape shape = Pooling(op).window.output_shape(x.shape);
        op.set_output("result", x.dtype, shape);
        op.set_output("indices", DType::int64, shape);
      })
      .implementation([](OpContext& op) {
        const Tensor x = op.contiguous_input("x");
        const Window& window = window_of(op);
        helpers::reduce_window(op.launch(), x, Reducer::max, window, op.output("result"));
        helpers::locate_maxima(op.launch(), x, window, op.output("result"),
                               op.attr<bool>("include_batch"), op.output("indices"));
      });
}

OpRegistration registered(OpBuilder builder, std::initializer_list<std::string_view> aliases = {}) {
  for (const std::string_view alias : aliases) builder.alias(alias);
  return {builder};
}

}  // namespace

[[maybe_unused]] static const std::array kPoolings{
    registered(max_pooling<1>()),
    registered(max_pooling<2>(), {"MaxPool2D", "MaxPool", "maxpool"}),
    registered(max_pooling<3>(), {"maxpool3dnew"}),
    registered(average_pooling<1>()),
    registered(average_pooling<2>(), {"AvgPool2D", "AvgPool", "avgpool"}),
    registered(average_pooling<3>(), {"avgpool3dnew"}),
    registered(norm_pooling<1>()),
    registered(norm_pooling<2>(), {"PnormPool2D", "PnormPool", "pnormpool"}),
    registered(norm_pooling<3>()),
    registered(max_pooling_with_indices())};

}  // namespace ndops
