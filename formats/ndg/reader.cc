#include <ndg_generated.h>

#include <cstring>

#include "formats/import/problems.h"
#include "formats/ndg/header.h"
#include "formats/ndg/ndg.h"
#include "graph/intrinsics.h"

namespace ndops::ndg {
namespace {

namespace fb = org::ndops::ndg;
using Numbers = flatbuffers::Vector<int32_t>;
template <class T>
using Tables = flatbuffers::Vector<flatbuffers::Offset<T>>;

Header read_header(std::string_view file) {
  Header header;
  REQUIRE_TRUE(file.size() >= sizeof(header), "the file is truncated inside its header");
  std::memcpy(&header, file.data(), sizeof(header));
  REQUIRE_TRUE(header.signature == kSignature,
               "the file is corrupt: it seems to have been copied as text");
  constexpr auto kNewest = static_cast<uint32_t>(fb::FormatVersion::MAX);
  if (header.version > kNewest) {
    fail(
        ErrorCode::unsupported,
        "the file has .ndg version {}, and this ndops reads only up to version {}; use a newer one",
        header.version, kNewest);
  }
  REQUIRE_TRUE(header.version > 0 && header.weights_size >= 0 && header.description_size > 0 &&
                   header.description_size < static_cast<int64_t>(FLATBUFFERS_MAX_BUFFER_SIZE),
               "the file's header is corrupt");
  const int64_t size = checked_add(header.weights_offset(), header.weights_size);
  REQUIRE_TRUE(std::ssize(file) == size, "the file is {}: it has {} bytes, but should have {}",
               std::ssize(file) < size ? "truncated" : "corrupt", file.size(), size);
  return header;
}

const fb::Graph& verified(const Tensor& description) {
  // Two tables for each level of sub-graphs, of which a graph allows far fewer.
  constexpr int kMaxDepth = 128;
  // Tables may be shared, so only this bounds the work. A table takes 4 bytes at least.
  const auto max_tables = static_cast<flatbuffers::uoffset_t>(description.size());
  flatbuffers::Verifier verifier(description.data<uint8_t>(), description.size(), kMaxDepth,
                                 max_tables);
  REQUIRE_TRUE(fb::VerifyGraphBuffer(verifier), "the file's description of the graph is corrupt");
  return *fb::GetGraph(description.bytes());
}

std::string_view text_of(const flatbuffers::String* text) {
  return text == nullptr ? "" : text->string_view();
}

std::vector<std::string> texts_of(const Tables<flatbuffers::String>* list) {
  std::vector<std::string> texts;
  if (list == nullptr) return texts;
  for (const flatbuffers::String* text : *list) texts.push_back(text->str());
  return texts;
}

Shape shape_of(const flatbuffers::Vector<int64_t>& sizes) {
  REQUIRE_TRUE(sizes.size() <= kMaxRank, "a shape has more than {} axes", kMaxRank);
  // The verifier ensures only that a vector's length is aligned.
  Shape shape = Shape::filled(static_cast<int>(sizes.size()), 0);
  std::memcpy(shape.data(), sizes.Data(), sizes.size() * sizeof(int64_t));
  return shape;
}

/// Repeats the calls that built the graph, so that all their checks apply.
class Reader {
 public:
  Reader(const importer::ModelFile& file, std::string_view weights)
      : file_(file), weights_(weights) {}

  Graph read(const fb::Graph& source) && {
    for (const fb::Placeholder* placeholder : *source.placeholders()) add(*placeholder);
    add(*source.nodes());
    graph_.set_label("");
    for (const fb::Name* name : *source.names()) {
      graph_.add_name(text_of(name->name()), value(name->value()));
    }
    for (const std::string& name : texts_of(source.outputs())) {
      graph_.add_output(name, graph_.value(name));
    }
    for (const fb::Entry* entry : *source.metadata()) {
      graph_.metadata()[entry->key()->str()] = entry->text()->str();
    }
    return std::move(graph_);
  }

 private:
  Value value(int32_t number) const {
    REQUIRE_TRUE(number >= -1 && number < std::ssize(values_), "value {} does not exist", number);
    return number < 0 ? Value() : values_[number];
  }

  Values values(const Numbers* numbers) const {
    Values found;
    if (numbers == nullptr) return found;
    for (const int32_t number : *numbers) found.push_back(value(number));
    return found;
  }

  void number(const Values& made) { values_.insert(values_.end(), made.begin(), made.end()); }

  Tensor tensor(const fb::Tensor& source) {
    Tensor& known = tensors_[&source];
    if (known.defined()) return known;
    const DType dtype = parse_dtype(text_of(source.dtype()));
    const Shape shape = shape_of(*source.shape());
    if (dtype == DType::string) return known = Tensor::of(texts_of(source.strings()), shape);
    const int64_t size = checked_multiply(element_count(shape), size_of(dtype));
    REQUIRE_TRUE(source.offset() >= 0 && checked_add(source.offset(), size) <= std::ssize(weights_),
                 "a tensor lies outside the file's weights");
    return known = file_.tensor(weights_.substr(source.offset(), size), dtype, shape);
  }

  void add(const fb::Placeholder& source) {
    Placeholder placeholder{.name = source.name()->str(),
                            .type = {.is_list = source.is_list()},
                            .axis_names = texts_of(source.axis_names())};
    if (source.dtype() != nullptr) placeholder.type.dtype = parse_dtype(text_of(source.dtype()));
    if (source.shape() != nullptr) placeholder.type.shape = shape_of(*source.shape());
    if (const fb::Tensor* fallback = source.default_value()) {
      placeholder.default_value = tensor(*fallback);
    }
    values_.push_back(graph_.placeholder(placeholder));
  }

  void add(const Tables<fb::Node>& nodes) {
    for (const fb::Node* node : nodes) {
      const std::string_view label = text_of(node->label());
      graph_.set_label(label);
      try {
        const Values outputs = add(*node);
        REQUIRE_TRUE(std::ssize(outputs) == node->output_count(),
                     "it gives {} outputs, but the file expects {}", outputs.size(),
                     node->output_count());
        number(outputs);
      } catch (Error& error) {
        if (!label.empty()) error.add_place(fmt::format("node '{}'", label));
        throw;
      }
    }
  }

  Values add(const fb::Node& node) {
    const Values inputs = values(node.inputs());
    const auto body = [&](int index, const Values& state) {
      REQUIRE_TRUE(node.bodies() != nullptr && node.bodies()->size() == 2, "it needs two bodies");
      number(state);
      add(*node.bodies()->Get(index)->nodes());
      return values(node.bodies()->Get(index)->results());
    };
    const auto condition = [](const Values& found) {
      REQUIRE_TRUE(found.size() == 1, "it needs one condition, got {}", found.size());
      return found[0];
    };
    switch (node.kind()) {
      case fb::NodeKind::op:
        return graph_.add(text_of(node.op()), inputs, attributes(node), node.output_count());
      case fb::NodeKind::constant:
        REQUIRE_TRUE(node.tensor() != nullptr, "a constant has no tensor");
        return {graph_.constant(tensor(*node.tensor()))};
      case fb::NodeKind::if_else:
        return graph_.if_else(
            condition(inputs), [&] { return body(0, {}); }, [&] { return body(1, {}); });
      case fb::NodeKind::while_loop:
        return graph_.while_loop(
            inputs, [&](const Values& state) { return condition(body(0, state)); },
            [&](const Values& state) { return body(1, state); });
    }
    fail(ErrorCode::invalid_argument, "the kind of a node is unknown");
  }

  static Attributes attributes(const fb::Node& node) {
    Attributes all;
    if (node.attributes() == nullptr) return all;
    for (const fb::Entry* entry : *node.attributes()) {
      all.push_back({entry->key()->str(), entry->text()->str()});
    }
    return all;
  }

  const importer::ModelFile& file_;
  std::string_view weights_;
  Graph graph_;
  Values values_;
  /// So that one that must be copied is copied once.
  std::map<const fb::Tensor*, Tensor> tensors_;
};

/// A file from a newer ndops, or from a program with ops of its own, may lack several.
void find_unknown_ops(const Tables<fb::Node>& nodes, importer::Problems& problems) {
  for (const fb::Node* node : nodes) {
    if (node->kind() == fb::NodeKind::op) {
      try {
        graph::find_graph_op(text_of(node->op()));
      } catch (const Error& error) {
        problems.add(fmt::format("node '{}'", text_of(node->label())), error.what());
      }
    }
    if (node->bodies() == nullptr) continue;
    for (const fb::Body* body : *node->bodies()) find_unknown_ops(*body->nodes(), problems);
  }
}

}  // namespace

Graph read_graph(const importer::ModelFile& file) {
  const Header header = read_header(file.content());
  // A copy, which is aligned and which nobody can change once it is verified.
  const Tensor description = file.bytes.slice(0, sizeof(header), header.description_size).clone();
  REQUIRE_TRUE(checksum(importer::ModelFile{description}.content()) == header.description_checksum,
               "the file is corrupt: its description of the graph fails its checksum");
  const fb::Graph& source = verified(description);
  importer::Problems problems;
  find_unknown_ops(*source.nodes(), problems);
  problems.refuse_if_any();
  return Reader(file, file.content().substr(header.weights_offset())).read(source);
}

}  // namespace ndops::ndg
