// Each built-in rewrite: where it fires, where it nearly does, and that the numbers stay.

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <set>

#include "ndops/model.h"
#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

/// Terse graph building over one input x of [2, 4, 4, 4], so that wrong axes still fit.
class Net {
 public:
  Value operator()(std::string_view op, std::initializer_list<Value> inputs,
                   const Attributes& attributes = {}) {
    return graph.op(op, inputs, attributes);
  }
  Value number(double value) { return graph.constant(Tensor::scalar(static_cast<float>(value))); }
  Value weights(const Shape& shape, double low = -0.5) {
    return graph.constant(random.tensor(DType::float32, shape, low, low + 1));
  }
  Value conv(Value input) { return (*this)("convolution", {input, weights({1, 1, 4, 4})}); }
  Value norm(Value input, int64_t axis) {
    return (*this)("batch_norm",
                   {input, weights({4}), weights({4}, 0.5), weights({4}), weights({4})},
                   {{"axis", axis}});
  }
  Value first_conv(Value input, std::string_view op = "conv2d") {
    return (*this)(op, {input, weights({3, 3, 4, 4}), weights({op == "depthwise_conv2d" ? 16 : 4})},
                   {{"data_format", "channels_first"}, {"padding", 1}});
  }
  Value gelu(double divisor) {
    const Value gate =
        (*this)("add", {number(1), (*this)("erf", {(*this)("divide", {x, number(divisor)})})});
    return (*this)("multiply", {number(0.5), (*this)("multiply", {gate, x})});
  }
  Value mean(Value input, int64_t axis = -1) {
    return (*this)("reduce_mean", {input}, {{"axes", axis}, {"keep_dims", true}});
  }
  Value layer_norm(int64_t axis) {
    const Value centred = (*this)("subtract", {x, mean(x, axis)});
    const Value variance = mean((*this)("pow", {centred, number(2)}), axis);
    const Value unit =
        (*this)("divide", {centred, (*this)("sqrt", {(*this)("add", {variance, number(0.01)})})});
    return (*this)("add", {(*this)("multiply", {weights({4}), unit}), weights({4})});
  }
  /// As Keras 3 writes it, over TensorFlow's moments.
  Value keras_layer_norm(double least_variance, int64_t axis_of_correction = -1) {
    Net& n = *this;
    const Value centred = n("subtract", {x, mean(x)});
    const Value variance = n("subtract", {mean(n("square", {centred})),
                                          n("square", {mean(centred, axis_of_correction)})});
    const Value raised = n("add", {n("maximum", {variance, number(least_variance)}), number(0.01)});
    return n("add", {n("multiply", {centred, n("multiply", {n("rsqrt", {raised}), weights({4})})}),
                     weights({4})});
  }
  /// As tf.nn.batch_normalization writes it.
  Value distributed_layer_norm() {
    Net& n = *this;
    const Value raised = n("add", {mean(n("squared_difference", {x, mean(x)})), number(0.01)});
    const Value factor = n("multiply", {n("rsqrt", {raised}), weights({4})});
    return n("add", {n("multiply", {x, factor}),
                     n("subtract", {weights({4}), n("multiply", {mean(x), factor})})});
  }
  Value attention(int64_t axis) {
    const Value keys =
        (*this)("multiply", {(*this)("permute", {x}, {{"axes", "0,1,3,2"}}), number(0.5)});
    const Value scores = (*this)(
        "divide", {(*this)("matmul", {(*this)("multiply", {x, number(3)}), keys}), number(2)});
    return (*this)(
        "matmul",
        {(*this)("softmax", {(*this)("add", {weights({4, 4}), scores})}, {{"axis", axis}}), x});
  }
  /// With the softmax over rows of this length.
  Value flat_attention(int64_t row) {
    const Value rows =
        (*this)("reshape", {(*this)("matmul", {x, x})}, {{"shape", IntList{-1, row}}});
    return (*this)("matmul",
                   {(*this)("reshape", {(*this)("softmax", {rows})}, {{"shape", "2,4,4,4"}}), x});
  }
  /// The second query sees no key, and its weights are replaced.
  Value guarded_attention(double replacement) {
    const Tensor mask =
        Tensor::of<float>({0, -std::numeric_limits<float>::infinity(), 0, 0}, {4, 1});
    const Value shares =
        (*this)("softmax", {(*this)("add", {(*this)("matmul", {x, x}), graph.constant(mask)})});
    return (*this)(
        "matmul",
        {(*this)("select", {(*this)("is_nan", {shares}), number(replacement), shares}), x});
  }
  Value flat_dense(const char* shape) {
    const Value rows = (*this)("reshape", {x}, {{"shape", "32,4"}});
    return (*this)("reshape", {(*this)("dense", {rows, weights({4, 6})})}, {{"shape", shape}});
  }
  Value padded_pool(Value input, const char* padding = "0_0x1_2x0_1x0_0") {
    return (*this)("maxpool2d", {(*this)("pad", {input}, {{"padding", padding}})},
                   {{"kernel", 3}, {"strides", 2}});
  }
  /// Of a shape that is known only when it runs.
  Value some_rows() {
    return (*this)("boolean_mask", {x, graph.constant(Tensor::of<bool>({false, true}))});
  }
  /// Makes `value` an output too, so that it cannot vanish into a fusion.
  Value shown(Value value) {
    graph.add_output("shown", value);
    return value;
  }

  Random random{1};
  Graph graph;
  Value x = graph.placeholder("x", DType::float32, {2, 4, 4, 4});
};

using Build = Value (*)(Net& n);

struct RewriteCase {
  std::string rewrite;
  /// The ops that are left, without repeats, in alphabetical order.
  std::string left;
  Build fires;
  std::vector<Build> near_misses;
};

const std::vector<RewriteCase>& cases() {
  static const std::vector<RewriteCase> all{
      {"fold_constants",
       "add",
       [](Net& n) { return n("add", {n.x, n("size", {n("exp", {n.x})})}); },
       {[](Net& n) { return n("add", {n.x, n.number(1)}); }}},
      {"merge_common_nodes",
       "add square",
       [](Net& n) {
         return n("multiply", {n("add", {n.x, n.number(1)}), n("add", {n.number(1), n.x})});
       },
       {[](Net& n) {
         return n("add", {n("softmax", {n.x}), n("softmax", {n.x}, {{"axis", 1}})});
       }}},
      {"simplify",
       "neg",
       [](Net& n) {
         const Values halves = n.graph.add("split", {&n.x, 1}, {{"count", 2}});
         const Value flat = n("flatten_2d", {n("identity", {n("concat", {halves[0], halves[1]})})});
         return n("neg", {n("reshape", {flat}, {{"shape", "2,4,4,4"}})});
       },
       {[](Net& n) {
          const Values halves = n.graph.add("split", {&n.x, 1}, {{"count", 2}});
          return n("concat", {halves[1], halves[0]});
        },
        [](Net& n) {
          return n("strided_slice", {n.x}, {{"begin", -1}, {"end", -9}, {"steps", -1}});
        }}},
      {"lower_convolutions",
       "convolution permute",
       [](Net& n) { return n.first_conv(n.first_conv(n.x, "deconv2d"), "depthwise_conv2d"); },
       {[](Net& n) { return n.conv(n.x); }}},
      {"cancel_transposes",
       "convolution maxpool2d permute reduce_mean",
       [](Net& n) {
         const Value y = n("maxpool2d", {n("relu", {n.first_conv(n.x)})},
                           {{"kernel", 2}, {"data_format", "channels_first"}});
         return n("reduce_mean", {n.first_conv(y)}, {{"axes", "2,3"}});
       },
       {[](Net& n) { return n("cumsum", {n("permute", {n.x})}); }}},
      {"matmul_to_dense",
       "dense",
       [](Net& n) { return n("matmul", {n.x, n.weights({5, 4})}, {{"transpose_b", true}}); },
       {[](Net& n) { return n("matmul", {n.x, n.weights({4, 4, 4})}); },
        [](Net& n) { return n("matmul", {n.x, n.weights({4, 4})}, {{"transpose_a", true}}); }}},
      {"matmul_to_dense",
       "dense",
       [](Net& n) { return n("relu", {n("add", {n.flat_dense("2,4,4,6"), n.weights({6})})}); },
       {[](Net& n) { return n.flat_dense("2,4,8,3"); }}},
      {"fold_padding",
       "convolution",
       [](Net& n) { return n.conv(n("pad", {n.x}, {{"padding", "0_0x1_2x0_1x0_0"}})); },
       {[](Net& n) {
          return n.conv(n("pad", {n.x}, {{"padding", "0_0x1_1x1_1x0_0"}, {"value", 1}}));
        },
        [](Net& n) {
          return n.conv(n("pad", {n.x}, {{"padding", "0_0x1_1x1_1x0_0"}, {"mode", "edge"}}));
        },
        [](Net& n) { return n.conv(n("pad", {n.x}, {{"padding", "1_0x0_0x0_0x0_0"}})); }}},
      {"fold_padding",
       "convolution maxpool2d",
       [](Net& n) { return n.padded_pool(n("relu", {n.conv(n.x)})); },
       {[](Net& n) { return n.padded_pool(n.conv(n.x)); },
        [](Net& n) { return n.padded_pool(n("add", {n("relu", {n.conv(n.x)}), n.x})); },
        [](Net& n) { return n.padded_pool(n("relu", {n.x}), "0_0x3_0x0_0x0_0"); }}},
      {"fold_batch_norm",
       "convolution",
       [](Net& n) { return n.norm(n.conv(n.x), -1); },
       {[](Net& n) { return n.norm(n.conv(n.x), 1); },
        [](Net& n) { return n.norm(n.shown(n.conv(n.x)), -1); },
        [](Net& n) { return n.norm(n("relu", {n.conv(n.x)}), -1); }}},
      {"fold_scale",
       "convolution",
       [](Net& n) {
         return n("divide", {n("multiply", {n.weights({4}), n.conv(n.x)}), n.number(2)});
       },
       {[](Net& n) { return n("multiply", {n.conv(n.x), n.weights({4, 1})}); },
        [](Net& n) { return n("divide", {n.conv(n.x), n.number(0)}); },
        [](Net& n) { return n("multiply", {n("add", {n.conv(n.x), n.x}), n.number(2)}); }}},
      {"fold_bias",
       "dense",
       [](Net& n) {
         const Value y = n("add", {n.weights({1, 4}), n("matmul", {n.x, n.weights({4, 4})})});
         return n("subtract", {n.number(3), n("subtract", {y, n.weights({4})})});
       },
       {[](Net& n) { return n("add", {n.conv(n.x), n.weights({4, 1, 1})}); },
        [](Net& n) { return n("add", {n.conv(n.x), n.weights({1, 1, 1, 1, 4})}); },
        [](Net& n) { return n("add", {n("tanh", {n.conv(n.x)}), n.weights({4})}); }}},
      {"fold_bias",
       "boolean_mask dense",
       [](Net& n) {
         const Value y =
             n("bias_add", {n("matmul", {n.some_rows(), n.weights({4, 3})}), n.weights({3})});
         return n("relu", {n("add", {n.weights({3}), y})});
       },
       {[](Net& n) {
         return n("bias_add", {n("matmul", {n.some_rows(), n.weights({4, 4})}), n.weights({4})},
                  {{"axis", 1}});
       }}},
      {"fuse_residual",
       "convolution",
       [](Net& n) {
         return n("add", {n.x, n("silu", {n.conv(n("relu", {n("add", {n.conv(n.x), n.x})}))})});
       },
       {[](Net& n) { return n("add", {n.conv(n.x), n("reduce_max", {n.x}, {{"axes", 0}})}); },
        [](Net& n) {
          const Value y = n.conv(n.x);
          return n("add", {y, n("exp", {y})});
        }}},
      {"fuse_activation",
       "convolution",
       [](Net& n) {
         Value y = n("clip", {n.conv(n.x), n.number(-0.1), n.number(0.2)});
         y = n("leaky_relu", {n.conv(y)}, {{"alpha", 0.3}});
         y = n("gelu", {n.conv(y)}, {{"approximate", "tanh"}});
         for (const char* op : {"hard_sigmoid", "hard_swish", "gelu", "sigmoid", "relu6"})
           y = n(op, {n.conv(y)});
         return y;
       },
       {[](Net& n) { return n("relu", {n.shown(n.conv(n.x))}); },
        [](Net& n) { return n("clip", {n.conv(n.x), n.x}); }}},
      {"nest_concats",
       "concat exp neg",
       [](Net& n) {
         const Value a = n("exp", {n.x});
         const Value both = n("concat", {n.x, a});
         return n("concat", {n.x, a, n("neg", {both})});
       },
       {[](Net& n) {
         const Value a = n("exp", {n.x});
         return n("concat", {a, n.x, n("neg", {n("concat", {n.x, a})})});
       }}},
      {"fuse_elementwise",
       "elementwise_chain",
       [](Net& n) {
         const Value y = n("leaky_relu", {n.norm(n.x, 1)}, {{"alpha", 0.2}});
         const Value z =
             n("clip", {n("subtract", {n.x, n("gelu", {y}, {{"approximate", "tanh"}})})},
               {{"max", 1}});
         return n("divide", {n("add", {n.weights({4, 1}), z}), n.number(3)});
       },
       {[](Net& n) { return n("exp", {n.shown(n("neg", {n.x}))}); },
        [](Net& n) { return n("add", {n.x, n("exp", {n("reduce_max", {n.x}, {{"axes", 0}})})}); }}},
      {"recognize_silu",
       "silu",
       [](Net& n) { return n("multiply", {n("sigmoid", {n.x}), n.x}); },
       {[](Net& n) { return n("multiply", {n("sigmoid", {n.x}), n("neg", {n.x})}); }}},
      {"recognize_hard_swish",
       "hard_swish",
       [](Net& n) {
         const Value y = n("multiply", {n.x, n("hard_sigmoid", {n.x}, {{"alpha", 1.0 / 6}})});
         return n("divide",
                  {n("multiply", {y, n("relu6", {n("add", {y, n.number(3)})})}), n.number(6)});
       },
       {[](Net& n) { return n("multiply", {n.x, n("hard_sigmoid", {n.x})}); }}},
      {"recognize_gelu", "gelu", [](Net& n) { return n.gelu(std::sqrt(2.0)); }, {[](Net& n) {
         return n.gelu(1.42);
       }}},
      {"recognize_gelu",
       "gelu",
       [](Net& n) {
         const Value cube = n("multiply", {n.number(0.044715), n("pow", {n.x, n.number(3)})});
         const Value gate =
             n("tanh", {n("multiply", {n("add", {n.x, cube}), n.number(0.7978845608)})});
         return n("multiply", {n("multiply", {n.x, n.number(0.5)}), n("add", {gate, n.number(1)})});
       },
       {}},
      {"recognize_gelu",
       "gelu",
       [](Net& n) {
         const Value gate = n("erfc", {n("multiply", {n("neg", {n.x}), n.number(std::sqrt(0.5))})});
         return n("multiply", {n("multiply", {n.x, n.number(0.5)}), gate});
       },
       {}},
      {"recognize_layer_norm", "layer_norm", [](Net& n) { return n.layer_norm(3); }, {[](Net& n) {
         return n.layer_norm(2);
       }}},
      {"recognize_layer_norm",
       "layer_norm",
       [](Net& n) { return n.keras_layer_norm(0); },
       {[](Net& n) { return n.keras_layer_norm(2); },
        [](Net& n) { return n.keras_layer_norm(0, 2); }}},
      {"recognize_layer_norm", "layer_norm", [](Net& n) { return n.distributed_layer_norm(); }, {}},
      {"recognize_attention", "attention", [](Net& n) { return n.attention(-1); }, {[](Net& n) {
         return n.attention(2);
       }}},
      {"recognize_attention",
       "attention permute",
       [](Net& n) { return n.flat_attention(4); },
       {[](Net& n) { return n.flat_attention(16); }}},
      {"recognize_attention",
       "attention permute",
       [](Net& n) { return n.guarded_attention(0); },
       {[](Net& n) { return n.guarded_attention(1); }}},
  };
  return all;
}

/// How often the rewrite fires, once the numbers are seen to be those of the plain graph.
int64_t firings(const std::string& rewrite, Build build, const ModelOptions& options = {},
                std::string* left = nullptr) {
  Net net;
  net.graph.add_output("y", build(net));
  const Model model(net.graph, options);
  const std::vector<NamedTensor> inputs{
      {"x", net.random.tensor(DType::float32, {2, 4, 4, 4}, -3, 3)}};
  const std::vector<Tensor> expected = Model(net.graph, {.optimize = false}).run(inputs);
  const std::vector<Tensor> results = model.run(inputs);
  const PlanReport report = model.explain();
  for (size_t k = 0; k < results.size(); ++k) {
    EXPECT_TRUE(matches(results[k], expected[k], 2e-5)) << to_text(report.graph);
  }
  for (const auto& entry : report.op_counts) {
    if (left != nullptr) *left += (left->empty() ? "" : " ") + entry.first;
  }
  const auto found = std::ranges::find(report.rewrites, rewrite, &RewriteReport::name);
  return found == report.rewrites.end() ? 0 : found->fired;
}

TEST(Rewrites, FireUnlessSwitchedOffAndLeaveNearMissesAlone) {
  std::set<std::string> tested;
  for (const auto& [rewrite, expected_left, fires, near_misses] : cases()) {
    SCOPED_TRACE(rewrite);
    std::string left;
    // Chains would hide which ops are left.
    ModelOptions options;
    if (rewrite != "fuse_elementwise") options.disabled = {"fuse_elementwise"};
    EXPECT_GT(firings(rewrite, fires, options, &left), 0);
    EXPECT_EQ(left, expected_left);
    EXPECT_EQ(firings(rewrite, fires, {.disabled = {rewrite}}), 0);
    for (size_t i = 0; i < near_misses.size(); ++i) {
      EXPECT_EQ(firings(rewrite, near_misses[i]), 0) << "near miss " << i;
      tested.insert(rewrite);
    }
  }
  EXPECT_THAT(tested, testing::UnorderedElementsAreArray(built_in_rewrites()));
}

TEST(Rewrites, LeaveOnePermutationAtEachEndOfAChannelsFirstNetwork) {
  Net n;
  const Value a = n("relu", {n.norm(n.first_conv(n.x), 1)});
  const Value gate =
      n("sigmoid", {n.first_conv(n("reduce_mean", {a}, {{"axes", "2,3"}, {"keep_dims", true}}))});
  const Value both = n("concat", {n("multiply", {a, gate}), n.norm(a, 1)}, {{"axis", 1}});
  const Values halves = n.graph.add("split", {&both, 1}, {{"count", 2}, {"axis", 1}});
  const Value large = n("resize", {n("add", {halves[0], halves[1]})}, {{"scales", "1,1,2,2"}});
  n.graph.add_output("y", n.first_conv(large));
  EXPECT_EQ(Model(n.graph).explain().op_counts.at("permute"), 2);
}

}  // namespace
}  // namespace ndops::test
