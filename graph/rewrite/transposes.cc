// f(permute(x)) = permute(f'(x)), where f' is f with its axes renamed.
//
// One walk in order carries each permutation down as far as it goes. Between two convolutions of a
// channels-first model it meets its inverse, so such a model runs channels last from end to end.

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>

#include "core/invocation.h"
#include "graph/inference.h"
#include "graph/rewrite/passes.h"

namespace ndops::graph {
namespace {

/// A value as permute(base, axes).
struct Permuted {
  ValueId base;
  Shape axes;
};

/// How an op's arguments name axes.
enum class AxisUse : uint8_t {
  /// `axis`, of the first input, whose order the outputs share. Other inputs lie along it.
  one_axis,
  /// The same, but the first axis must stay the batch.
  channel_axis,
  /// `axis`, of all inputs.
  concat,
  /// `axes`, where none means the leading ones.
  listed_axes,
  reduction,
  padding,
  data_format,
  reshape,
};

std::optional<AxisUse> axis_use(const OpDef& op) {
  static const auto* const by_name = new std::map<std::string_view, AxisUse>{
      {"batch_norm", AxisUse::one_axis},
      {"concat", AxisUse::concat},
      {"group_norm", AxisUse::channel_axis},
      {"instance_norm", AxisUse::channel_axis},
      {"log_softmax", AxisUse::one_axis},
      {"lrn", AxisUse::one_axis},
      {"pad", AxisUse::padding},
      {"reshape", AxisUse::reshape},
      {"resize", AxisUse::listed_axes},
      {"softmax", AxisUse::one_axis},
      {"split", AxisUse::one_axis},
      {"strided_slice", AxisUse::listed_axes},
      {"depth_to_space", AxisUse::data_format},
      {"space_to_depth", AxisUse::data_format},
  };
  if (const auto found = by_name->find(op.name); found != by_name->end()) return found->second;
  if (op.name.starts_with("maxpool") || op.name.starts_with("avgpool")) return AxisUse::data_format;
  const bool is_reduction = std::ranges::count(op.attributes, "all_if_no_axes", &AttrDef::name) > 0;
  return is_reduction ? std::optional(AxisUse::reduction) : std::nullopt;
}

class Sinker {
 public:
  explicit Sinker(Editor& graph) : graph_(graph), permuted_(graph.ir().value_count()) {}

  int64_t run() {
    for (NodeId id = 0, end = graph_.ir().node_count(); id < end; ++id) {
      const Node& node = graph_.ir().node(id);
      if (!is_static_op(graph_.ir(), node) || node.outputs.empty() ||
          graph_.is_constant(node.outputs[0]) ||
          element_count(graph_.shape(node.outputs[0])) == 0) {
        continue;
      }
      if (node.op->name == "permute" || std::ranges::any_of(node.inputs, [&](ValueId input) {
            return input != kNoValue && permuted_[input];
          })) {
        visit(Node(node));
      }
    }
    return moved_;
  }

 private:
  void visit(const Node& node) {
    graph_.stand_for(node);
    if (node.op->name == "permute") return compose(node);
    const std::optional<AxisUse> use = axis_use(*node.op);
    if (node.op->elementwise || use == AxisUse::concat) return through_all_inputs(node);
    const std::optional<Permuted> x = permuted_[node.inputs[0]];
    if (!use || !x) return;
    const auto renamed = [&](int64_t axis) {
      return x->axes[normalize_axis(axis, x->axes.size())];
    };
    switch (*use) {
      case AxisUse::channel_axis:
        if (x->axes[0] != 0) return;
        [[fallthrough]];
      case AxisUse::one_axis:
      case AxisUse::concat:
        return redo(node, *x, "axis", renamed(node.attribute<int64_t>("axis")), x->axes);
      case AxisUse::listed_axes: {
        IntList axes = node.attribute<IntList>("axes");
        if (axes.empty()) {
          const bool is_slice = node.op->name == "strided_slice";
          axes =
              to_list(identity(is_slice ? static_cast<int>(node.attribute<IntList>("begin").size())
                                        : x->axes.size()));
        }
        std::ranges::transform(axes, axes.begin(), renamed);
        return redo(node, *x, "axes", axes, x->axes);
      }
      case AxisUse::reduction:
        return through_reduction(node, *x);
      case AxisUse::padding: {
        std::vector<PaddingDimension> amounts;
        for (const int64_t axis : inverse(x->axes)) {
          amounts.push_back(node.attribute<Padding>("padding")[axis]);
        }
        return redo(node, *x, "padding", Padding(amounts), x->axes);
      }
      case AxisUse::data_format:
        return through_data_format(node, *x);
      case AxisUse::reshape:
        return through_reshape(node, *x);
    }
  }

  /// Says that `id` is permute(base, axes), and replaces it by that for users that stay as they
  /// are.
  void set(ValueId id, ValueId base, const Shape& axes) {
    if (!std::ranges::is_sorted(axes)) permuted_[id] = {base, axes};
    graph_.replace(id, view(base, axes));
  }

  ValueId view(ValueId base, const Shape& axes) {
    const Shape shape = graph_.shape(base);
    return keeps_order(shape, axes) ? graph_.reshape(base, reordered(shape, axes))
                                    : graph_.permute(base, axes);
  }

  /// The value b for which `id`, given leading axes of 1 as needed, is permute(b, axes).
  ValueId before(ValueId id, const Shape& axes) {
    Permuted given = permuted_[id].value_or(Permuted{id, identity(graph_.rank(id))});
    Shape shape = graph_.shape(given.base);
    if (element_count(shape) == 1 && shape.size() < axes.size()) return id;
    while (shape.size() < axes.size()) {
      given.axes.insert(0, shape.size());
      shape.push_back(1);
    }
    return view(graph_.reshape(given.base, shape), reordered(given.axes, inverse(axes)));
  }

  void compose(const Node& node) {
    const ValueId x = node.inputs[0];
    const Shape axes = permutation_of(node, graph_.rank(x));
    if (const std::optional<Permuted> inner = permuted_[x]) {
      ++moved_;
      return set(node.outputs[0], inner->base, reordered(inner->axes, axes));
    }
    set(node.outputs[0], x, axes);
  }

  /// The node again, on x's base and with one attribute changed. Its outputs are permuted by
  /// `axes`.
  void redo(const Node& node, const Permuted& x, std::string_view attribute, AttrValue value,
            const Shape& axes) {
    ValueIds inputs = node.inputs;
    inputs[0] = x.base;
    set_outputs(node, std::move(inputs), with(node.attributes, attribute, std::move(value)), axes);
  }

  void set_outputs(const Node& node, ValueIds inputs, Attributes attributes, const Shape& axes) {
    const ValueIds outputs = graph_.add(*node.op, std::move(inputs), std::move(attributes));
    for (size_t k = 0; k < outputs.size(); ++k) set(node.outputs[k], outputs[k], axes);
    ++moved_;
  }

  /// All inputs take the order of the largest, as it costs the most to transpose.
  void through_all_inputs(const Node& node) {
    const int rank = graph_.rank(node.outputs[0]);
    const Permuted* leader = nullptr;
    int64_t largest = 0;
    int64_t largest_plain = 0;
    for (const ValueId id : node.inputs) {
      if (id == kNoValue || graph_.is_constant(id)) continue;
      const int64_t count = element_count(graph_.shape(id));
      const std::optional<Permuted>& input = permuted_[id];
      if (!input || input->axes.size() != rank) {
        largest_plain = std::max(largest_plain, count);
      } else if (count > largest) {
        largest = count;
        leader = &*input;
      }
    }
    if (leader == nullptr || largest < largest_plain) return;
    const Shape axes = leader->axes;
    if (largest_plain > 0 && keeps_order(graph_.shape(leader->base), axes)) return;
    ValueIds inputs = node.inputs;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i] != kNoValue && !detail::port_at(node.op->inputs, i).spec_only) {
        inputs[i] = before(inputs[i], axes);
      }
    }
    Attributes attributes = node.attributes;
    if (!node.op->elementwise) {
      attributes = {{"axis", axes[normalize_axis(node.attribute<int64_t>("axis"), rank)]}};
    }
    set_outputs(node, std::move(inputs), std::move(attributes), axes);
  }

  void through_reduction(const Node& node, const Permuted& x) {
    IntList reduced = node.attribute<IntList>("axes");
    if (reduced.empty()) return;
    for (int64_t& axis : reduced) axis = x.axes[normalize_axis(axis, x.axes.size())];
    Shape axes;
    for (const int64_t axis : x.axes) {
      if (node.attribute<bool>("keep_dims")) {
        axes.push_back(axis);
      } else if (std::ranges::count(reduced, axis) == 0) {
        axes.push_back(axis - std::ranges::count_if(reduced, [&](int64_t r) { return r < axis; }));
      }
    }
    redo(node, x, "axes", reduced, axes);
  }

  void through_data_format(const Node& node, const Permuted& x) {
    const int rank = x.axes.size();
    if (node.attribute<std::string>("data_format") != "channels_first" ||
        !keeps_order(graph_.shape(x.base), reordered(x.axes, to_channels_last(rank)))) {
      return;
    }
    const Shape axes = to_channels_first(rank);
    redo(node, {before(node.inputs[0], axes), axes}, "data_format", "channels_last", axes);
  }

  /// A reshape regroups runs of axes, each on its own: [1, C, H, W] to [1, C, H * W] has the runs
  /// C and H W. The runs keep the order in which they end in memory, so the reshape stays a view
  /// wherever each run lies together there.
  void through_reshape(const Node& node, const Permuted& x) {
    const Shape from = graph_.shape(node.inputs[0]);
    const Shape to = graph_.shape(node.outputs[0]);
    if (keeps_order(graph_.shape(x.base), x.axes)) {
      return set(node.outputs[0], graph_.reshape(x.base, to), identity(to.size()));
    }
    struct Run {
      int64_t end_in_memory = -1;
      Shape base_axes{};
      Shape result_axes{};
    };
    std::vector<Run> runs;
    for (int i = 0, j = 0; i < from.size() || j < to.size();) {
      Run& run = runs.emplace_back();
      // Axes of 1 are runs of their own: a leading one comes first, and others follow their left.
      if (j < to.size() && to[j] == 1) {
        if (runs.size() > 1) run.end_in_memory = runs[runs.size() - 2].end_in_memory;
        run.result_axes.push_back(j++);
      } else if (from[i] == 1) {
        run.base_axes.push_back(x.axes[i++]);
      } else {
        int64_t taken = 1;
        int64_t given = 1;
        do {
          if (taken <= given) {
            if (from[i] > 1) run.end_in_memory = std::max(run.end_in_memory, x.axes[i]);
            run.base_axes.push_back(x.axes[i]);
            taken *= from[i++];
          } else {
            run.result_axes.push_back(j);
            given *= to[j++];
          }
        } while (taken != given);
      }
    }
    std::ranges::stable_sort(runs, {}, &Run::end_in_memory);
    Shape base_order;
    Shape result_order;
    for (const Run& run : runs) {
      for (const int64_t axis : run.base_axes) base_order.push_back(axis);
      for (const int64_t axis : run.result_axes) result_order.push_back(axis);
    }
    set(node.outputs[0], graph_.reshape(view(x.base, base_order), reordered(to, result_order)),
        inverse(result_order));
    moved_ += std::ranges::is_sorted(result_order) ? 0 : 1;
  }

  Editor& graph_;
  /// By value of the graph as it was.
  std::vector<std::optional<Permuted>> permuted_;
  int64_t moved_ = 0;
};

}  // namespace

int64_t cancel_transposes(Editor& graph) {
  return Sinker(graph).run();
}

}  // namespace ndops::graph
