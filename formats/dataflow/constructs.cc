// Small pieces of control flow that both raising and the formats' rules emit.

#include "formats/dataflow/dataflow.h"

namespace ndops::dataflow {
namespace {

using importer::Emitter;

/// Halves the range, so that many branches do not nest deeply.
Values choose_among(const Emitter& emitter, Value index, int first, int end,
                    FunctionRef<Values(int)> branch) {
  if (end - first == 1) return branch(first);
  const int middle = first + (end - first) / 2;
  return emitter.graph().if_else(
      emitter.op("less", {index, emitter.scalar_like(middle, index)}),
      [&] { return choose_among(emitter, index, first, middle, branch); },
      [&] { return choose_among(emitter, index, middle, end, branch); });
}

}  // namespace

Value after(const Emitter& emitter, Value value, const Values& effects) {
  if (effects.empty()) return value;
  if (emitter.is_list(value)) {
    // Ops take no lists, but a branch can wait for its condition.
    const auto same = [&] { return Values{value}; };
    return emitter.graph().if_else(after(emitter, emitter.boolean(true), effects), same, same)[0];
  }
  Values inputs{value};
  for (const Value effect : effects) {
    inputs.push_back(emitter.is_list(effect) ? emitter.op("list_size", {effect}) : effect);
  }
  return emitter.op("after", inputs);
}

Value assertion(const Emitter& emitter, Value condition, const Values& data) {
  std::string words;
  for (const Value datum : data) {
    if (emitter.dtype(datum) != DType::string) continue;
    const Tensor texts = emitter.graph().evaluate(datum);
    if (!texts.defined()) continue;
    for (const std::string& text : texts.to_vector<std::string>()) {
      if (!text.empty()) words += " " + text;
    }
  }
  return emitter.op(
      "assert_true", {condition},
      {{"message", (words.empty() ? "assertion failed" : "assertion failed:") + words}});
}

Values choose_branch(const Emitter& emitter, Value index, int count,
                     FunctionRef<Values(int)> branch) {
  REQUIRE_TRUE(count > 0, "there is no branch to choose");
  if (count == 2 && emitter.dtype(index) == DType::boolean) {
    return emitter.graph().if_else(index, [&] { return branch(1); }, [&] { return branch(0); });
  }
  const Value is_negative = emitter.op("less", {index, emitter.scalar_like(0, index)});
  const Value last = emitter.scalar_like(count - 1, index);
  return choose_among(emitter, emitter.op("select", {is_negative, last, index}), 0, count, branch);
}

}  // namespace ndops::dataflow
