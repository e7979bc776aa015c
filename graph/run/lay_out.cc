// Which steps a plan has, and where its values go.

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/allocator.h"
#include "core/planar_filter.h"
#include "core/strides.h"
#include "graph/inference.h"
#include "graph/intrinsics.h"
#include "graph/permutation.h"
#include "graph/run/buffers.h"
#include "graph/run/plan.h"
#include "graph/value_type.h"
#include "ndops/call.h"

namespace ndops::graph {
namespace {

using detail::port_at;

bool has_strings(const Ir& ir, const ValueIds& ids) {
  return std::ranges::any_of(
      ids, [&](ValueId id) { return id != kNoValue && ir.value(id).type.dtype == DType::string; });
}

StepKind kind_of(const Ir& ir, const Node& node) {
  if (node.op == &intrinsics().if_else || node.op == &intrinsics().stage) return StepKind::branch;
  if (node.op == &intrinsics().while_loop) return StepKind::loop;
  if (as_list_op(*node.op)) return StepKind::list;
  return is_static_op(ir, node) ? StepKind::op : StepKind::dynamic_op;
}

/// Whether the node only ever changes strides, whatever its input's are.
bool is_pure_view(const Node& node) {
  const OpDef& op = *node.op;
  return node.inputs.size() == 1 && op.inputs[0].viewed && op.helpers.empty() && op.parts.empty();
}

class Planner {
 public:
  explicit Planner(Plan& plan)
      : plan_(plan),
        ir_(plan.ir),
        escapes_(ir_.value_count()),
        producer_(ir_.value_count(), -1),
        geometry_(ir_.value_count()),
        buffers_{.of_value = std::vector<int>(ir_.value_count(), -1)} {
    plan_.places.resize(ir_.value_count());
    list_steps();
    for (const ValueId id : ir_.results) place_permuted_result(id);
    for (const Step& step : std::views::reverse(plan_.steps)) {
      if (step.node->op == &concat_) place_parts(*step.node);
      if (step.node->op == &reshape_ && step.kind == StepKind::op) place_transposed(*step.node);
    }
    if (plan_.device.is_cpu()) place_planes();
    for (int position = 0; position < std::ssize(plan_.steps); ++position) place_outputs(position);
    allot_memory(plan_, std::move(buffers_),
                 [&](ValueId id) { return geometry(id).is_contiguous(); });
  }

 private:
  TensorSpec spec(ValueId id) const { return spec_of(ir_.value(id).type); }
  int64_t count(ValueId id) const { return element_count(spec(id).shape); }

  void list_steps() {
    for (const ValueId id : ir_.results) escapes_[id] = true;
    for (const Node& node : ir_.nodes()) {
      if (is_source(*node.op)) continue;
      Step step{.node = &node, .kind = kind_of(ir_, node), .device = plan_.device};
      if (step.kind == StepKind::op || step.kind == StepKind::dynamic_op) {
        if (!plan_.device.is_cpu() &&
            (has_strings(ir_, node.inputs) || has_strings(ir_, node.outputs) ||
             !node.op->runs_on(plan_.device.type))) {
          step.device = {};
        }
      } else {
        // Lists and sub-graphs may keep what they are given.
        for (const ValueId id : node.inputs) {
          if (id != kNoValue) escapes_[id] = true;
        }
      }
      for (const ValueId id : node.outputs) producer_[id] = static_cast<int>(plan_.steps.size());
      plan_.steps.push_back(std::move(step));
    }
  }

  /// Whether an op could write this value into an arena.
  bool fits_arena(ValueId id) const {
    if (producer_[id] < 0 || escapes_[id]) return false;
    const Step& step = plan_.steps[producer_[id]];
    return step.kind == StepKind::op && step.device == plan_.device &&
           spec(id).dtype != DType::string && count(id) > 0;
  }

  bool is_view_like(const Node& node) const { return is_pure_view(node) || node.op == &reshape_; }

  /// A tensor with the strides that the value will have, over memory that is never touched.
  const Tensor& geometry(ValueId id) {
    if (!geometry_[id].defined()) {
      alignas(kAlignment) static constinit std::byte origin{};
      geometry_[id] = Tensor::wrap(&origin, spec(id).dtype, spec(id).shape, Access::read_only);
    }
    return geometry_[id];
  }

  /// Whether an op writes the value, and may still be told where.
  bool is_movable(ValueId id) const {
    return fits_arena(id) && !plan_.places[id].is_fixed() && !is_view_like(ir_.producer(id));
  }

  bool takes_any_strides(ValueId id) const {
    return port_at(ir_.producer(id).op->outputs, ir_.value(id).port).any_strides;
  }

  bool needs_copy(const Tensor& source, const Node& reshape) const {
    return source.size() > 0 &&
           !reshaped_strides(source.shape(), source.strides(), spec(reshape.outputs[0]).shape);
  }

  /// Has the last layer of a channels-first model write its result in that order, band by band.
  void place_permuted_result(ValueId result) {
    const Node& permute = ir_.producer(result);
    if (permute.op != &permute_ || !is_static_op(ir_, permute)) return;
    const ValueId id = permute.inputs[0];
    const auto reads_it = [&](const Node& node) { return std::ranges::count(node.inputs, id) > 0; };
    if (ir_.producer(id).op->name != "convolution" || !is_movable(id) ||
        std::ranges::count_if(ir_.nodes(), reads_it) > 1) {
      return;
    }
    escapes_[id] = true;
    plan_.places[id].axes = inverse(permutation_of(permute, spec(id).rank()));
  }

  /// Filters that each work on one channel gain nothing from having the channels last. So a run of
  /// them that starts from channels-first images keeps those as planes, with no change of layout.
  void place_planes() {
    const Shape channels_last{0, 2, 3, 1};
    const auto is_filter = [&](const Node& node) {
      if (node.op->name != "convolution" || !is_static_op(ir_, node)) return false;
      const auto [dtype, weights] = spec(node.inputs[1]);
      const auto& window = node.attribute<Window>("window");
      return dtype == DType::float32 && window.rank() == 2 && weights[2] == 1 &&
             spec(node.inputs[0]).shape[3] == weights[3] && node.input(3) == kNoValue &&
             is_planar_filter(window[0], window[1]);
    };
    std::vector<bool> has_other_reader(ir_.value_count());
    for (const Node& node : ir_.nodes()) {
      for (size_t i = is_filter(node) ? 1 : 0; i < node.inputs.size(); ++i) {
        if (node.inputs[i] != kNoValue) has_other_reader[node.inputs[i]] = true;
      }
    }
    for (const Step& step : plan_.steps) {
      if (!is_filter(*step.node)) continue;
      const ValueId x = step.node->inputs[0];
      const ValueId y = step.node->outputs[0];
      const Node& source = ir_.producer(x);
      const bool is_planes = plan_.places[x].axes == channels_last ||
                             (source.op == &permute_ && is_static_op(ir_, source) &&
                              permutation_of(source, 4) == channels_last);
      if (is_planes && is_movable(y) && !has_other_reader[y]) plan_.places[y].axes = channels_last;
    }
  }

  /// Spares reshape(permute(x)) its copy by having x written in the permuted order, as when
  /// attention's heads are joined. Only where rows stay whole, or writing would be slow.
  void place_transposed(const Node& reshape) {
    const ValueId whole = reshape.inputs[0];
    const Node& permute = ir_.producer(whole);
    if (permute.op != &permute_ || !fits_arena(whole)) return;
    const ValueId id = permute.inputs[0];
    if (!is_movable(id) || !takes_any_strides(id)) return;
    const Shape axes = permutation_of(permute, spec(id).rank());
    if (axes.empty() || axes.back() != axes.size() - 1 ||
        !needs_copy(geometry(id).permute(axes), reshape)) {
      return;
    }
    plan_.places[id] = {.kind = Place::Kind::transposed, .whole = whole, .axes = inverse(axes)};
    geometry_[id] = geometry(whole).permute(inverse(axes));
  }

  /// Has the makers of a concat's inputs write straight into its result, where they can.
  void place_parts(const Node& node) {
    if (!fits_arena(node.outputs[0])) return;
    const ValueId whole = node.outputs[0];
    const int axis = normalize_axis(node.attribute<int64_t>("axis"), spec(whole).rank());
    int64_t start = 0;
    for (const ValueId id : node.inputs) {
      const int64_t offset = std::exchange(start, start + spec(id).shape[axis]);
      if (!is_movable(id)) continue;
      const Tensor part = geometry(whole).slice(axis, offset, spec(id).shape[axis]);
      if (!part.is_contiguous() && !takes_any_strides(id)) continue;
      plan_.places[id] = {Place::Kind::part, offset, whole, axis};
      geometry_[id] = part;
    }
  }

  void give_buffer(ValueId id, int position) {
    ValueId owner = id;
    while (plan_.places[owner].whole != kNoValue) owner = plan_.places[owner].whole;
    if (buffers_.of_value[owner] < 0) {
      plan_.places[owner].kind = Place::Kind::arena;
      buffers_.of_value[owner] = static_cast<int>(buffers_.all.size());
      buffers_.all.push_back({owner, position, position});
    }
    buffers_.of_value[id] = buffers_.of_value[owner];
  }

  /// Makes a view or a copy of the step, if its input has a fixed place.
  void place_view(Step& step) {
    const Node& node = *step.node;
    const ValueId input = node.inputs[0];
    if (!plan_.places[input].is_fixed() || step.device != plan_.device) return;
    const Tensor source = geometry(input);
    if (!node.outputs.empty() && plan_.places[input].whole == node.outputs[0]) {
      step.kind = StepKind::nothing;
      return;
    }
    if (node.op == &reshape_ && needs_copy(source, node)) {
      step.kind = StepKind::copy;
      return;
    }
    step.kind = StepKind::view;
    const std::vector<Tensor> views = call(*node.op, {&source, 1}, node.attributes);
    for (size_t k = 0; k < views.size(); ++k) {
      plan_.places[node.outputs[k]].kind = Place::Kind::view;
      buffers_.of_value[node.outputs[k]] = buffers_.of_value[input];
      geometry_[node.outputs[k]] = views[k];
    }
  }

  void place_outputs(int position) {
    Step& step = plan_.steps[position];
    const Node& node = *step.node;
    if (step.kind != StepKind::op) return;
    const bool is_view = is_view_like(node);
    for (const ValueId id : node.outputs) {
      if (!is_view && fits_arena(id)) give_buffer(id, position);
    }
    if (is_view) {
      const bool fits = !node.outputs.empty() && fits_arena(node.outputs[0]);
      place_view(step);
      if (step.kind == StepKind::copy && fits) give_buffer(node.outputs[0], position);
      return;
    }
    const auto is_empty = [&](ValueId id) { return count(id) == 0; };
    int64_t start = 0;
    const auto is_in_place = [&](ValueId id) {
      const Place& place = plan_.places[id];
      return place.kind == Place::Kind::part && place.whole == node.outputs[0] &&
             place.offset == std::exchange(start, start + spec(id).shape[place.axis]);
    };
    if (std::ranges::all_of(node.outputs, is_empty) ||
        (node.op == &concat_ && std::ranges::all_of(node.inputs, is_in_place))) {
      step.kind = StepKind::nothing;
    }
  }

  const OpDef& concat_ = find_op("concat");
  const OpDef& permute_ = find_op("permute");
  const OpDef& reshape_ = find_op("reshape");
  Plan& plan_;
  const Ir& ir_;
  // By value.
  std::vector<bool> escapes_;
  std::vector<int> producer_;
  std::vector<Tensor> geometry_;

  Buffers buffers_;
};

}  // namespace

Plan lay_out(Ir ir, Device device) {
  Plan plan(std::move(ir), device);
  const Planner planner(plan);
  return plan;
}

}  // namespace ndops::graph
