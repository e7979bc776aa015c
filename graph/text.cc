// A graph as text and as a drawing.

#include <algorithm>
#include <iterator>

#include "graph/builder.h"
#include "graph/intrinsics.h"
#include "ndops/call.h"
#include "ndops/printable.h"

namespace ndops {
namespace {

using graph::Builder;
using graph::Ir;
using graph::kNoValue;
using graph::Node;
using graph::ValueId;

/// For quotes in either language.
std::string escaped(std::string_view text) {
  std::string shown;
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\') shown += '\\';
    shown += letter;
  }
  return shown;
}

/// The elements of a small constant, and else nothing.
std::string elements_of(const graph::Constant& constant) {
  constexpr int64_t kShownElements = 8;
  const DType dtype = constant.spec().dtype;
  if (element_count(constant.spec().shape) > kShownElements || dtype == DType::string) return {};
  const auto as = [&]<class T>(T /*type*/) {
    const Tensor converted = call("cast", {*constant.get()}, {{"dtype", kDTypeOf<T>}})[0];
    std::string text;
    for (const T element : converted.to_vector<T>()) {
      text += fmt::format("{}{}", text.empty() ? "" : ", ", element);
    }
    return text;
  };
  if (dtype == DType::float64) return as(double{});
  if (dtype == DType::uint64) return as(uint64_t{});
  return kFloats.contains(dtype) ? as(float{}) : as(int64_t{});
}

std::string attribute_text(const Attribute& attribute) {
  const std::string value = escaped(to_string(attribute.value));
  const bool is_word = !value.empty() && value.find_first_of(" ,") == std::string::npos;
  return fmt::format(fmt::runtime(is_word ? "{}={}" : "{}=\"{}\""), attribute.name, value);
}

/// Values are numbered within their own graph. A sub-graph's parameters come first.
void write_nodes(const Ir& ir, const std::string& indent, std::string& text) {
  const auto list = [](const graph::ValueIds& ids) {
    std::string words;
    for (const ValueId id : ids) {
      words += (words.empty() ? "" : ", ") + (id == kNoValue ? "_" : fmt::format("%{}", id));
    }
    return words;
  };
  if (!indent.empty()) text += fmt::format("{}take {}\n", indent, list(ir.parameters));
  for (const Node& node : ir.nodes()) {
    if (node.op == nullptr || (!indent.empty() && node.op == &graph::intrinsics().placeholder)) {
      continue;
    }
    std::string arguments = node.op == &graph::intrinsics().constant
                                ? elements_of(*ir.value(node.outputs[0]).constant)
                                : list(node.inputs);
    for (const Attribute& attribute : node.attributes) {
      arguments += (arguments.empty() ? "" : ", ") + attribute_text(attribute);
    }
    text += fmt::format("{}{} = {}({})", indent, list(node.outputs), node.op->name, arguments);
    for (const ValueId id : node.outputs) {
      text += fmt::format("{} {}", id == node.outputs[0] ? " :" : ",", ir.value(id).type);
    }
    text += node.label.empty() ? "\n" : fmt::format("  # {}\n", escaped(node.label));
    for (const auto& body : node.bodies) {
      write_nodes(*body, indent + "    ", text);
      text += fmt::format("{}    give {}\n", indent, list(body->results));
    }
  }
}

/// Constants are written on the nodes that use them, as boxes of their own would drown the rest.
void draw_nodes(const Ir& ir, const std::string& prefix, std::string& text) {
  for (graph::NodeId id = 0; id < ir.node_count(); ++id) {
    const Node& node = ir.node(id);
    if (node.op == nullptr || node.op == &graph::intrinsics().constant) continue;
    std::string label = node.op->name;
    if (!node.label.empty()) label += "\\n" + escaped(node.label);
    for (const Attribute& attribute : node.attributes) {
      label += fmt::format("\\n{}={}", attribute.name, escaped(to_string(attribute.value)));
    }
    for (const ValueId input : node.inputs) {
      if (input == kNoValue) continue;
      const graph::ValueInfo& value = ir.value(input);
      if (ir.producer(input).op == &graph::intrinsics().constant) {
        label += fmt::format("\\nconstant {} {}", value.type, elements_of(*value.constant));
      } else {
        text += fmt::format("  {0}{1} -> {0}{2} [label=\"{3}\"];\n", prefix, value.producer, id,
                            value.type);
      }
    }
    text += fmt::format("  {}{} [label=\"{}\"{}];\n", prefix, id, label,
                        graph::is_source(*node.op) ? ", shape=ellipse" : "");
    for (size_t k = 0; k < node.bodies.size(); ++k) {
      const std::string inner = fmt::format("{}{}_{}_", prefix, id, k);
      text += fmt::format(
          "  subgraph cluster_{0} {{\n  {0}head [label=\"body {1}\", shape=plain];\n", inner, k);
      draw_nodes(*node.bodies[k], inner, text);
      text += fmt::format("  }}\n  {}{} -> {}head [style=dashed];\n", prefix, id, inner);
    }
  }
}

}  // namespace

std::string to_text(const Graph& graph) {
  const Builder& builder = Builder::of(graph);
  std::string text;
  write_nodes(builder.ir, {}, text);
  for (size_t k = 0; k < builder.outputs.size(); ++k) {
    text +=
        fmt::format("output \"{}\" = %{}\n", escaped(builder.outputs[k]), builder.ir.results[k]);
  }
  return text;
}

std::string to_graphviz(const Graph& graph) {
  const Builder& builder = Builder::of(graph);
  std::string text = "digraph {\n  node [shape=box];\n";
  draw_nodes(builder.ir, "n", text);
  for (size_t k = 0; k < builder.outputs.size(); ++k) {
    const graph::ValueInfo& value = builder.ir.value(builder.ir.results[k]);
    text += fmt::format(
        "  output{0} [label=\"{1}\", shape=ellipse];\n"
        "  n{2} -> output{0} [label=\"{3}\"];\n",
        k, escaped(builder.outputs[k]), value.producer, value.type);
  }
  return text + "}\n";
}

}  // namespace ndops
