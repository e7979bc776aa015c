#include "formats/samediff/flat_graph.h"

#include <cstring>

#include "samediff_generated.h"

namespace ndops::samediff {
namespace {

template <class T>
using Tables = flatbuffers::Vector<flatbuffers::Offset<T>>;

std::string_view text_of(const flatbuffers::String* text) {
  return text == nullptr ? "" : text->string_view();
}

Id id_of(const fb::Id* id) {
  return id == nullptr ? Id() : Id(id->producer(), id->index());
}

class Parser {
 public:
  /// Tables may share their vectors, so that a small file spells out a huge graph.
  explicit Parser(size_t file_size) : budget_(16 * file_size) {}

  FlatGraph graph(const fb::Graph& source) {
    return {.variables = each(source.variables(), [&](auto* table) { return variable(*table); }),
            .operations = each(source.nodes(), [&](auto* table) { return operation(*table); }),
            .losses = each(source.losses(), text_of),
            .training_config = text_of(source.training_config())};
  }

 private:
  size_t spend(size_t count) {
    REQUIRE_TRUE(count <= budget_, "the file is corrupt: it repeats its parts too often");
    budget_ -= count;
    return count;
  }

  template <class T, class Convert>
  std::vector<std::invoke_result_t<Convert, const T*>> each(const Tables<T>* tables,
                                                            const Convert& convert) {
    std::vector<std::invoke_result_t<Convert, const T*>> all;
    if (tables == nullptr) return all;
    all.reserve(spend(tables->size()));
    for (const T* table : *tables) all.push_back(convert(table));
    return all;
  }

  /// The verifier does not ensure that the elements are aligned.
  template <class T, class Wide = std::conditional_t<std::is_integral_v<T>, int64_t, double>>
  std::vector<Wide> numbers(const flatbuffers::Vector<T>* vector) {
    if (vector == nullptr || vector->size() == 0) return {};
    std::vector<T> values(spend(vector->size()));
    std::memcpy(values.data(), vector->Data(), values.size() * sizeof(T));
    return {values.begin(), values.end()};
  }

  std::optional<StoredArray> array(const fb::Array* source) {
    if (source == nullptr) return std::nullopt;
    StoredArray made{.shape_info = numbers(source->shape_info()),
                     .dtype = source->dtype(),
                     .is_big_endian = source->byte_order() == 1};
    if (const auto* bytes = source->bytes()) {
      made.bytes = {reinterpret_cast<const char*>(bytes->Data()), bytes->size()};
    }
    return made;
  }

  Variable variable(const fb::Variable& source) {
    return {.id = id_of(source.id()),
            .name = text_of(source.name()),
            .dtype = source.dtype(),
            .role = static_cast<Role>(source.role()),
            .shape = source.shape() ? std::optional(numbers(source.shape())) : std::nullopt,
            .value = array(source.value()),
            .controls = each(source.controls(), text_of)};
  }

  void add_property(Operation& operation, const fb::Property& property) {
    const std::string_view name = text_of(property.name());
    const auto add_number = [&](const auto& values) {
      if (values.size() == 1) operation.numbers[name] = static_cast<double>(values[0]);
    };
    add_number(numbers(property.ints()));
    add_number(numbers(property.longs()));
    add_number(numbers(property.doubles()));
    add_number(numbers(property.bools()));
    const std::vector<std::string_view> texts = each(property.texts(), text_of);
    if (texts.size() == 1) operation.texts[name] = texts[0];
  }

  Operation operation(const fb::Node& source) {
    Operation made{.id = source.id(),
                   .name = text_of(source.name()),
                   .op_name = text_of(source.op_name()),
                   .type = static_cast<OpType>(source.op_type()),
                   .number = source.op_number(),
                   .inputs = each(source.inputs(), id_of),
                   .control_nodes = each(source.control_nodes(), text_of),
                   .control_variables = each(source.control_variables(), text_of),
                   .output_names = each(source.output_names(), text_of),
                   .output_dtypes = numbers(source.output_dtypes()),
                   .integers = numbers(source.integers()),
                   .floats = numbers(source.floats()),
                   .bools = numbers(source.bools()),
                   .dtypes = numbers(source.dtypes()),
                   .axes = numbers(source.axes()),
                   .scalar = array(source.scalar())};
    if (made.inputs.empty()) {
      for (const int64_t producer : numbers(source.producers())) {
        made.inputs.emplace_back(producer, 0);
      }
    }
    if (source.properties() != nullptr) {
      for (const fb::Property* property : *source.properties()) add_property(made, *property);
    }
    return made;
  }

  size_t budget_;
};

}  // namespace

FlatGraph parse_flat_graph(std::string_view bytes) {
  constexpr int kMaxDepth = 8;
  REQUIRE_TRUE(bytes.size() < FLATBUFFERS_MAX_BUFFER_SIZE, "a SameDiff file cannot exceed 2 GiB");
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(),
                                 kMaxDepth, static_cast<flatbuffers::uoffset_t>(bytes.size()));
  REQUIRE_TRUE(fb::VerifyGraphBuffer(verifier),
               "the file begins like a SameDiff graph, but is truncated, corrupt or another kind "
               "of FlatBuffer");
  return Parser(bytes.size()).graph(*fb::GetGraph(bytes.data()));
}

}  // namespace ndops::samediff
