#include "tests_cpu/graph/random_graph.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ndops::test {
namespace {

/// A value of the graph, and the same worked out by an eager call.
struct Known {
  Value value;
  Tensor tensor;
};

class Grower {
 public:
  Grower(uint64_t seed, Graph& graph) : random_(seed), graph_(graph) {}

  NamedTensor start() {
    const Tensor x = random_.tensor(
        DType::float32, {random_.pick({1, 2}), random_.pick({1, 4, 6}), 4, random_.pick({1, 6})});
    made_.push_back({graph_.placeholder("x", x.dtype(), x.shape()), x});
    return {"x", x};
  }

  void grow() {
    const Known x = pick();
    const int rank = x.tensor.rank();
    const int64_t axis = random_.integer(0, rank - 1);
    switch (random_.integer(0, 13)) {
      case 0:
      case 1:
      case 2:
        return convolve(x);
      case 3:
        return add(random_.pick({"relu", "tanh", "neg", "silu", "identity"}), {x});
      case 4:
        return add(random_.pick({"add", "multiply", "subtract"}), {x, operand_for(x)});
      case 5:
        return add("add", {same_shape_as(x), x});
      case 6:
        return add("permute", {x}, {{"axes", permutation(rank)}});
      case 7:
        return add("reshape", {x}, {{"shape", regrouped(x.tensor.shape())}});
      case 8:
        if (x.tensor.size() > 1000) return;
        return add("concat", {same_shape_as(x), x, same_shape_as(x)}, {{"axis", axis}});
      case 9:
        if (x.tensor.dim(axis) < 2) return;
        return add("split", {x}, {{"sizes", IntList{1, -1}}, {"axis", axis - rank}});
      case 10:
        return add("reduce_mean", {x},
                   {{"axes", axis}, {"keep_dims", rank < 3 || random_.chance(0.6)}});
      case 13:
        return add("batch_norm", {x, constant({x.tensor.dim(axis)}), ones(x.tensor.dim(axis))},
                   {{"axis", axis}});
      case 11:
        return add("softmax", {x}, {{"axis", axis}});
      default:
        return add("matmul", {x, constant({x.tensor.dim(-1), random_.pick({1, 4})})});
    }
  }

  /// Mostly the latest, so that there are chains to fuse.
  Known pick() {
    return random_.chance(0.75) ? made_.back() : made_[random_.integer(0, std::ssize(made_) - 1)];
  }

 private:
  void add(std::string_view op, const std::vector<Known>& inputs,
           const Attributes& attributes = {}) {
    Values values;
    std::vector<Tensor> tensors;
    for (const auto& [value, tensor] : inputs) {
      values.push_back(value);
      tensors.push_back(tensor);
    }
    const Values outputs = graph_.add(op, values, attributes);
    const std::vector<Tensor> results = call(find_op(op), tensors, attributes);
    for (size_t k = 0; k < outputs.size(); ++k) made_.push_back({outputs[k], results[k]});
  }

  Known constant(const Shape& shape, double reach = 0.5) {
    const Tensor tensor = random_.tensor(DType::float32, shape, -reach, reach);
    return {graph_.constant(tensor), tensor};
  }

  Known ones(int64_t count) {
    const Tensor tensor = Tensor::of(std::vector<float>(count, 1));
    return {graph_.constant(tensor), tensor};
  }

  Known operand_for(const Known& x) {
    Shape shape = x.tensor.shape();
    for (int64_t& size : shape) size = random_.chance(0.3) ? size : 1;
    while (!shape.empty() && shape[0] == 1 && random_.chance(0.5)) shape.erase(0);
    return constant(shape);
  }

  Known same_shape_as(const Known& x) {
    std::vector<Known> alike;
    std::ranges::copy_if(made_, std::back_inserter(alike), [&](const Known& other) {
      return other.tensor.shape() == x.tensor.shape();
    });
    return alike[random_.integer(0, std::ssize(alike) - 1)];
  }

  IntList permutation(int rank) {
    IntList axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    for (int i = rank - 1; i > 0; --i) std::swap(axes[i], axes[random_.integer(0, i)]);
    return axes;
  }

  /// Merges two axes or splits one.
  IntList regrouped(Shape shape) {
    const int axis = static_cast<int>(random_.integer(0, shape.size() - 1));
    if (shape.size() > 2 && axis > 0 && (shape.size() > 4 || random_.chance(0.5))) {
      shape[axis - 1] *= shape[axis];
      shape.erase(axis);
    } else {
      const int64_t part = shape[axis] % 2 == 0 ? 2 : 1;
      shape[axis] /= part;
      shape.insert(axis + static_cast<int>(random_.integer(0, 1)), part);
    }
    return {shape.begin(), shape.end()};
  }

  void convolve(Known x) {
    if (x.tensor.rank() != 4) return;
    const Attribute channels_first{"data_format", "channels_first"};
    if (random_.chance(0.2)) {
      add("pad", {x}, {{"padding", "0_0x0_0x1_0x0_1"}, {"value", random_.pick({0.0, 0.0, 1.0})}});
      x = made_.back();
    }
    if (random_.chance(0.2)) {
      return add("maxpool2d", {x}, {{"kernel", 3}, {"strides", 1}, {"padding", 1}, channels_first});
    }
    const int64_t outputs = random_.pick<int64_t>({x.tensor.dim(1), 4});
    const int64_t side = random_.pick({1, 3});
    const double reach = 1 / std::sqrt(side * side * x.tensor.dim(1));
    add("conv2d", {x, constant({side, side, x.tensor.dim(1), outputs}, reach), constant({outputs})},
        {{"padding_mode", "same"}, channels_first});
  }

  Random random_;
  Graph& graph_;
  std::vector<Known> made_;
};

}  // namespace

RandomGraph::RandomGraph(uint64_t seed) {
  Grower grower(seed, graph);
  inputs.push_back(grower.start());
  for (int output = 0; output < 3; ++output) {
    for (int step = 0; step < 8; ++step) grower.grow();
    const Known result = grower.pick();
    graph.add_output(std::to_string(output), result.value);
    expected.push_back(result.tensor);
  }
}

testing::AssertionResult RandomGraph::is_computed_by(const Model& model,
                                                     const LaunchContext& context) const {
  for (int run = 0; run < 2; ++run) {
    const std::vector<Tensor> results = model.run(inputs, {}, context);
    for (size_t k = 0; k < results.size(); ++k) {
      if (auto outcome = matches(results[k], expected[k], 1e-4); !outcome) {
        return outcome << "\nin output " << k << " of\n"
                       << to_text(graph) << "which became\n"
                       << to_text(model.explain().graph);
      }
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace ndops::test
