#include "formats/onnx/onnx.h"

#include <algorithm>
#include <set>

#include "formats/onnx/translator.h"

namespace ndops::onnx {
namespace {

/// From this version of the file format on, an initializer that is also an input may be fed.
constexpr int kFirstVersionWithDefaults = 4;

Placeholder placeholder_for(const ValueInfoProto& input, const Tensor& default_value) {
  const TypeProto& type = input.type;
  if (!type.foreign_kind.empty())
    unsupported("it is {}, which is not supported", type.foreign_kind);
  Placeholder placeholder{.name = std::string(input.name), .default_value = default_value};
  const bool goes_by_default = type.data_type == 0 && default_value.defined();
  placeholder.type.dtype = goes_by_default ? default_value.dtype() : dtype_of(type.data_type);
  placeholder.type.is_list = type.is_sequence;
  if (type.is_sequence) return placeholder;
  placeholder.type.shape = type.shape;
  if (!std::ranges::all_of(type.axis_names, &std::string::empty)) {
    placeholder.axis_names = type.axis_names;
  }
  return placeholder;
}

void add_inputs(const ModelProto& model, Scope& scope) {
  Translator& translator = scope.translator;
  std::unordered_map<std::string_view, const TensorProto*> initializers;
  for (const TensorProto& tensor : model.graph.initializers) {
    initializers.emplace(tensor.name, &tensor);
  }
  for (const ValueInfoProto& input : model.graph.inputs) {
    const auto initializer = initializers.find(input.name);
    const bool has_default = initializer != initializers.end();
    if (has_default && model.ir_version < kFirstVersionWithDefaults) continue;
    translator.problems().attempt(fmt::format("input '{}'", input.name), [&] {
      scope.define(input.name, std::nullopt);
      const Tensor fallback =
          has_default ? translator.tensors().read(*initializer->second) : Tensor();
      Binding binding{translator.graph().placeholder(placeholder_for(input, fallback))};
      // A run has no way to say "none", so an optional input is one that must be fed.
      if (input.type.is_optional) {
        binding.present = importer::Emitter(translator.graph()).boolean(true);
      }
      scope.names[input.name] = binding;
    });
  }
}

void add_outputs(const ModelProto& model, const Scope& scope) {
  Graph& graph = scope.translator.graph();
  std::set<std::string_view> added;
  for (const ValueInfoProto& output : model.graph.outputs) {
    if (!added.insert(output.name).second) continue;
    scope.translator.problems().attempt(fmt::format("output '{}'", output.name), [&] {
      const auto [value, present] = scope.find(output.name);
      if (present.defined() && importer::Emitter(graph).known_integers(present) != IntList{1}) {
        unsupported("it is an optional that may be empty, which a run cannot give");
      }
      graph.add_output(output.name, value);
    });
  }
}

}  // namespace

Graph read_model(const importer::ModelFile& file) {
  const ModelProto model = parse_model(file.content());
  // The first versions of the format had no opsets.
  const int64_t opset = model.opset.value_or(model.ir_version < 3 ? 1 : 0);
  // Opsets are written after the graph, so a file that is cut there still parses.
  REQUIRE_TRUE(
      model.opset || model.ir_version < 3 || !model.functions.empty() ||
          std::ranges::none_of(model.graph.nodes, &std::string_view::empty, &NodeProto::domain),
      "the model states no opset, so the file may be truncated");

  Graph graph;
  Translator translator(model, file, graph);
  Scope scope{.translator = translator, .opset = opset};
  add_inputs(model, scope);
  translator.add_initializers(model.graph, scope);
  translator.add_nodes(model.graph, scope);
  graph.set_label("");
  add_outputs(model, scope);
  translator.problems().refuse_if_any();

  for (const auto& [name, binding] : scope.names) {
    if (binding && !binding->present.defined() && !name.empty() && !graph.has_value(name)) {
      graph.add_name(name, binding->value);
    }
  }
  graph.metadata() = model.metadata;
  return graph;
}

}  // namespace ndops::onnx
