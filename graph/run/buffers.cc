#include "graph/run/buffers.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "core/allocator.h"
#include "graph/run/arena.h"
#include "graph/value_type.h"

namespace ndops::graph {
namespace {

class Allotment {
 public:
  Allotment(Plan& plan, Buffers buffers, FunctionRef<bool(ValueId)> is_contiguous)
      : plan_(plan),
        ir_(plan.ir),
        buffers_(std::move(buffers.all)),
        buffer_of_(std::move(buffers.of_value)),
        is_contiguous_(is_contiguous) {}

  void find_last_uses() {
    const int end = static_cast<int>(plan_.steps.size());
    std::vector<int> last_use(ir_.value_count(), -1);
    for (int position = 0; position < end; ++position) {
      const Node& node = *plan_.steps[position].node;
      for (const ValueId id : node.outputs) last_use[id] = position;
      for (const ValueId id : node.inputs) {
        if (id != kNoValue) last_use[id] = position;
      }
    }
    for (const ValueId id : ir_.results) last_use[id] = end;
    for (ValueId id = 0; id < ir_.value_count(); ++id) {
      if (buffer_of_[id] >= 0) {
        int& last_step = buffers_[buffer_of_[id]].last_step;
        last_step = std::max(last_step, last_use[id]);
      } else if (last_use[id] >= 0 && last_use[id] < end) {
        plan_.steps[last_use[id]].last_uses.push_back(id);
      }
    }
  }

  void assign_offsets() {
    std::array<ArenaLayout, kDTypeCount> arenas;
    const auto arena_of = [&](ValueId id) -> ArenaLayout& {
      return arenas[static_cast<int>(spec(id).dtype)];
    };
    const auto room = [&](ValueId id) {
      const int64_t line = kAlignment / size_of(spec(id).dtype);
      return checked_add(count(id), line - 1) / line * line;
    };
    std::multimap<int, int> by_last_step;
    std::vector<bool> handed_on(buffers_.size());
    for (int index = 0; index < std::ssize(buffers_); ++index) {
      const Buffer& buffer = buffers_[index];
      while (!by_last_step.empty() && by_last_step.begin()->first < buffer.first_step) {
        const int done = by_last_step.extract(by_last_step.begin()).mapped();
        const ValueId owner = buffers_[done].owner;
        if (!handed_on[done]) arena_of(owner).give_back(plan_.places[owner].offset, room(owner));
      }
      int64_t& offset = plan_.places[buffer.owner].offset;
      if (const int reused = overwritable(buffer); reused >= 0) {
        handed_on[reused] = true;
        offset = plan_.places[buffers_[reused].owner].offset;
      } else {
        offset = arena_of(buffer.owner).take(room(buffer.owner));
      }
      by_last_step.emplace(buffer.last_step, index);
    }
    std::ranges::transform(arenas, plan_.arena_sizes.begin(), &ArenaLayout::size);
  }

 private:
  TensorSpec spec(ValueId id) const { return spec_of(ir_.value(id).type); }
  int64_t count(ValueId id) const { return element_count(spec(id).shape); }

  /// The buffer of an input that the step may overwrite with this one's owner, or -1.
  int overwritable(const Buffer& buffer) const {
    const Step& step = plan_.steps[buffer.first_step];
    const ValueIds& inputs = step.node->inputs;
    if (step.kind != StepKind::op || step.node->outputs[0] != buffer.owner) return -1;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const ValueId id = inputs[i];
      if (id == kNoValue || buffer_of_[id] < 0 ||
          !detail::port_at(step.node->op->inputs, i).in_place) {
        continue;
      }
      const Buffer& candidate = buffers_[buffer_of_[id]];
      const auto is_other_view = [&](ValueId other) {
        return other != kNoValue && other != id && buffer_of_[other] == buffer_of_[id];
      };
      const auto is_read_elsewhere = [&] {
        for (size_t j = 0; j < inputs.size(); ++j) {
          if (inputs[j] == id && !detail::port_at(step.node->op->inputs, j).in_place) return true;
        }
        return std::ranges::any_of(inputs, is_other_view);
      };
      if (candidate.last_step == buffer.first_step && spec(id) == spec(buffer.owner) &&
          count(id) == count(candidate.owner) && is_contiguous_(id) && !is_read_elsewhere()) {
        return buffer_of_[id];
      }
    }
    return -1;
  }

  Plan& plan_;
  const Ir& ir_;
  std::vector<Buffer> buffers_;
  std::vector<int> buffer_of_;
  FunctionRef<bool(ValueId)> is_contiguous_;
};

}  // namespace

void allot_memory(Plan& plan, Buffers buffers, FunctionRef<bool(ValueId)> is_contiguous) {
  Allotment allotment(plan, std::move(buffers), is_contiguous);
  allotment.find_last_uses();
  allotment.assign_offsets();
}

}  // namespace ndops::graph
