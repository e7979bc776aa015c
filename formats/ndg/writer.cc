#include <ndg_generated.h>

#include <unordered_map>

#include "formats/file.h"
#include "formats/ndg/header.h"
#include "formats/ndg/ndg.h"
#include "graph/builder.h"
#include "graph/intrinsics.h"

namespace ndops::ndg {
namespace {

namespace fb = org::ndops::ndg;
using flatbuffers::Offset;
using graph::ConstantPtr;
using graph::Ir;
using graph::kNoValue;
using graph::ValueIds;

template <class T>
using Offsets = std::vector<Offset<T>>;

/// Half of what a FlatBuffer can address, so that checks between tables come in time.
constexpr size_t kMaxDescriptionSize = size_t{1} << 30;

/// Describes a graph, and lays out its weights without reading them.
class Writer {
 public:
  explicit Writer(const graph::Builder& source) {
    source.require_outermost("a graph that is still being built");
    Offsets<fb::Placeholder> placeholders;
    placeholders.reserve(source.placeholders.size());
    for (const Placeholder& placeholder : source.placeholders) {
      placeholders.push_back(describe(placeholder));
    }
    ValueIds named;
    for (const auto& entry : source.names) named.push_back(entry.second);
    const Part part = describe(source.ir, new_numbers(placeholders.size()), named);

    Offsets<fb::Name> names;
    for (const auto& entry : source.names) {
      names.push_back(fb::CreateName(out_, text(entry.first), part.wanted[names.size()]));
    }
    Offsets<fb::Entry> metadata;
    for (const auto& [key, value] : source.metadata) metadata.push_back(entry(key, value));
    const auto outputs = texts(source.outputs);
    out_.Finish(
        fb::CreateGraphDirect(out_, &placeholders, &part.nodes, &names, &outputs, &metadata));
  }

  void write(const ByteSink& sink) const {
    const std::string_view description(reinterpret_cast<const char*>(out_.GetBufferPointer()),
                                       out_.GetSize());
    const Header header{.version = static_cast<uint32_t>(fb::FormatVersion::MAX),
                        .description_checksum = checksum(description),
                        .description_size = std::ssize(description),
                        .weights_size = weights_size_};
    int64_t written = 0;
    const auto put = [&](const void* data, int64_t size) {
      sink({static_cast<const std::byte*>(data), static_cast<size_t>(size)});
      written += size;
    };
    const auto align = [&] {
      constexpr std::array<std::byte, kAlignment> kZeros{};
      put(kZeros.data(), aligned(written) - written);
    };
    put(&header, sizeof(header));
    put(description.data(), header.description_size);
    align();
    for (const ConstantPtr& weight : weights_) {
      const Tensor tensor = weight->get()->contiguous();
      put(tensor.bytes(), tensor.size_in_bytes());
      align();
    }
  }

 private:
  /// The nodes that some values need, and the numbers of those values.
  struct Part {
    Offsets<fb::Node> nodes;
    ValueIds wanted;
  };

  ValueIds new_numbers(size_t count) {
    ValueIds numbers(count);
    for (int32_t& number : numbers) number = next_number_++;
    return numbers;
  }

  Offset<flatbuffers::String> text(std::string_view value) {
    if (out_.GetSize() + value.size() > kMaxDescriptionSize) {
      fail(ErrorCode::unsupported, "the graph's nodes and strings take more than 1 GiB");
    }
    return out_.CreateSharedString(value.data(), value.size());
  }

  Offsets<flatbuffers::String> texts(std::span<const std::string> values) {
    Offsets<flatbuffers::String> offsets;
    for (const std::string& value : values) offsets.push_back(text(value));
    return offsets;
  }

  Offset<fb::Entry> entry(std::string_view key, std::string_view value) {
    const auto key_offset = text(key);
    return fb::CreateEntry(out_, key_offset, text(value));
  }

  Offset<fb::Tensor> describe(const ConstantPtr& constant) {
    const auto& [dtype, shape] = constant->spec();
    const auto name = text(to_string(dtype));
    const auto sizes = out_.CreateVector(shape.data(), shape.size());
    if (dtype == DType::string) {
      const auto strings = texts(constant->get()->to_vector<std::string>());
      return fb::CreateTensor(out_, name, sizes, 0, out_.CreateVector(strings));
    }
    const int64_t offset = weights_size_;
    weights_size_ = aligned(checked_add(offset, element_count(shape) * size_of(dtype)));
    weights_.push_back(constant);
    return fb::CreateTensor(out_, name, sizes, offset);
  }

  Offset<fb::Placeholder> describe(const Placeholder& placeholder) {
    const auto& [dtype, shape, is_list] = placeholder.type;
    const auto name = text(placeholder.name);
    const auto dtype_name = dtype ? text(to_string(*dtype)) : 0;
    const auto sizes = shape ? out_.CreateVector(shape->data(), shape->size()) : 0;
    const auto axis_names = out_.CreateVector(texts(placeholder.axis_names));
    const Tensor& fallback = placeholder.default_value;
    return fb::CreatePlaceholder(
        out_, name, dtype_name, sizes, is_list, axis_names,
        fallback.defined() ? describe(std::make_shared<const graph::Constant>(fallback)) : 0);
  }

  /// `arguments` are the numbers of the parameters.
  Part describe(const Ir& ir, const ValueIds& arguments, const ValueIds& wanted) {
    ValueIds numbers(ir.value_count(), kNoValue);
    const auto numbers_of = [&](ValueIds ids) {
      for (graph::ValueId& id : ids) id = id == kNoValue ? kNoValue : numbers[id];
      return ids;
    };
    for (size_t k = 0; k < ir.parameters.size(); ++k) numbers[ir.parameters[k]] = arguments.at(k);
    const std::vector<bool> needed = ir.nodes_needed_for(wanted);
    Part part;
    for (graph::NodeId id = 0; id < ir.node_count(); ++id) {
      const graph::Node& node = ir.node(id);
      if (!needed[id] || node.op == &graph::intrinsics().placeholder) continue;
      if (node.op == &graph::intrinsics().constant) {
        part.nodes.push_back(describe_constant(ir.value(node.outputs[0]).constant));
      } else {
        part.nodes.push_back(describe(node, numbers_of(node.inputs)));
      }
      for (const graph::ValueId output : node.outputs) numbers[output] = next_number_++;
    }
    part.wanted = numbers_of(wanted);
    return part;
  }

  Offset<fb::Node> describe_constant(const ConstantPtr& constant) {
    Offset<fb::Tensor>& tensor = tensors_[constant->id()];
    if (tensor.IsNull()) tensor = describe(constant);
    return fb::CreateNode(out_, fb::NodeKind::constant, 0, 0, 1, 0, 0, tensor);
  }

  Offset<fb::Node> describe(const graph::Node& node, ValueIds inputs) {
    const auto count = static_cast<int32_t>(node.outputs.size());
    const auto label = text(node.label);
    if (node.bodies.empty()) {
      Offsets<fb::Entry> entries;
      for (const auto& [name, value] : node.attributes) {
        entries.push_back(entry(name, to_string(value)));
      }
      const auto attributes = out_.CreateVector(entries);
      const auto op = text(node.op->name);
      return fb::CreateNode(out_, fb::NodeKind::op, label, out_.CreateVector(inputs), count, op,
                            attributes);
    }
    // The remaining inputs are what the bodies capture. In the file they use those directly.
    const bool is_loop = node.op == &graph::intrinsics().while_loop;
    const int32_t operands = is_loop ? count : 1;
    Offsets<fb::Body> bodies;
    for (const std::shared_ptr<const Ir>& body : node.bodies) {
      ValueIds arguments = new_numbers(is_loop ? count : 0);
      arguments.insert(arguments.end(), inputs.begin() + operands, inputs.end());
      const Part part = describe(*body, arguments, body->results);
      bodies.push_back(fb::CreateBodyDirect(out_, &part.nodes, &part.wanted));
    }
    inputs.resize(operands);
    const auto operand_numbers = out_.CreateVector(inputs);
    return fb::CreateNode(out_, is_loop ? fb::NodeKind::while_loop : fb::NodeKind::if_else, label,
                          operand_numbers, count, 0, 0, 0, out_.CreateVector(bodies));
  }

  flatbuffers::FlatBufferBuilder out_;
  int32_t next_number_ = 0;
  /// By the constant's id, so that each is stored once.
  std::unordered_map<uint64_t, Offset<fb::Tensor>> tensors_;
  std::vector<ConstantPtr> weights_;
  int64_t weights_size_ = 0;
};

}  // namespace

void write_graph(const Graph& graph, const std::filesystem::path& path) {
  write_file(path, [&](const ByteSink& sink) { Writer(graph::Builder::of(graph)).write(sink); });
}

}  // namespace ndops::ndg
