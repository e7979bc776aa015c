#include "formats/tensorflow/node.h"

#include "formats/tensorflow/importer.h"

namespace ndops::tensorflow {
namespace {

using importer::ProtoReader;

/// The fields of an AttrValue. Its list has the same, but that functions are field 9.
enum Field : uint32_t {
  kList = 1,
  kString = 2,
  kInteger = 3,
  kFloat = 4,
  kBool = 5,
  kType = 6,
  kShape = 7,
  kTensor = 8,
  kListedFunction = 9,
  kFunction = 10,
};

std::string function_name(ProtoReader function) {
  while (function.next()) {
    if (function.field() == 1) return std::string(function.bytes());
  }
  return "";
}

/// An attribute, which must hold one of the fields that its reader expects.
class AttrReader {
 public:
  AttrReader(const NodeDef& node, std::string_view name) : name_(name) {
    const auto found = node.attributes.find(name);
    REQUIRE_TRUE(found != node.attributes.end(), "the attribute '{}' is missing", name);
    bytes_ = found->second;
  }

  ProtoReader single(Field field) const { return single(field, field); }
  ProtoReader single(Field field, Field other) const {
    ProtoReader value(bytes_);
    require_kind(value.next() && (value.field() == field || value.field() == other));
    return value;
  }

  void for_each(Field field, Field other, FunctionRef<void(ProtoReader&)> read) const {
    if (bytes_.empty()) return;
    for (ProtoReader list = single(kList).message(); list.next();) {
      require_kind(list.field() == field || list.field() == other);
      read(list);
    }
  }

  template <class Number>
  std::vector<Number> numbers(Field field) const {
    std::vector<Number> values;
    for_each(field, field, [&](ProtoReader& list) { list.append_to(values); });
    return values;
  }

 private:
  void require_kind(bool matches) const {
    REQUIRE_TRUE(matches, "the attribute '{}' has the wrong type", name_);
  }

  std::string_view name_;
  std::string_view bytes_;
};

std::string text_of(ProtoReader& value) {
  return value.field() == kString ? std::string(value.bytes()) : function_name(value.message());
}

}  // namespace

Node::Node(Importer& importer, const NodeDef& definition, Values inputs)
    : Emitter(importer.graph()),
      importer_(importer),
      definition_(definition),
      inputs_(std::move(inputs)) {}

std::string_view Node::name() const {
  return definition_.name;
}

std::string_view Node::op_type() const {
  return definition_.op;
}

Value Node::input(int index) const {
  return inputs(index < 0 ? index + input_count() : index, 1)[0];
}

Values Node::inputs(int first, int count) const {
  REQUIRE_TRUE(first >= 0 && count >= 0 && count <= input_count() - first,
               "its {} inputs are too few", input_count());
  return {inputs_.begin() + first, inputs_.begin() + first + count};
}

bool Node::has_attr(std::string_view name) const {
  return definition_.attributes.contains(name);
}

template <class T>
T Node::attr(std::string_view name) const {
  const AttrReader reader(definition_, name);
  if constexpr (std::is_same_v<T, bool>) {
    return reader.single(kBool).integer() != 0;
  } else if constexpr (std::is_same_v<T, int64_t>) {
    return reader.single(kInteger).integer();
  } else if constexpr (std::is_same_v<T, double>) {
    return reader.single(kFloat).float32();
  } else if constexpr (std::is_same_v<T, std::string>) {
    ProtoReader value = reader.single(kString, kFunction);
    return text_of(value);
  } else if constexpr (std::is_same_v<T, DType>) {
    return dtype_from_number(reader.single(kType).integer());
  } else if constexpr (std::is_same_v<T, Tensor>) {
    return parse_tensor(importer_.file(), reader.single(kTensor).bytes());
  } else if constexpr (std::is_same_v<T, std::optional<Shape>>) {
    return parse_shape(reader.single(kShape).bytes());
  } else if constexpr (std::is_same_v<T, IntList>) {
    return reader.numbers<int64_t>(kInteger);
  } else if constexpr (std::is_same_v<T, FloatList>) {
    const std::vector<float> values = reader.numbers<float>(kFloat);
    return {values.begin(), values.end()};
  } else if constexpr (std::is_same_v<T, std::vector<DType>>) {
    T dtypes;
    for (const int64_t type : reader.numbers<int64_t>(kType)) {
      dtypes.push_back(dtype_from_number(type));
    }
    return dtypes;
  } else {
    T texts;
    reader.for_each(kString, kListedFunction,
                    [&](ProtoReader& list) { texts.push_back(text_of(list)); });
    return texts;
  }
}

template bool Node::attr(std::string_view) const;
template int64_t Node::attr(std::string_view) const;
template double Node::attr(std::string_view) const;
template std::string Node::attr(std::string_view) const;
template DType Node::attr(std::string_view) const;
template Tensor Node::attr(std::string_view) const;
template std::optional<Shape> Node::attr(std::string_view) const;
template IntList Node::attr(std::string_view) const;
template FloatList Node::attr(std::string_view) const;
template std::vector<DType> Node::attr(std::string_view) const;
template std::vector<std::string> Node::attr(std::string_view) const;

bool Node::is_channels_first() const {
  const auto format = attr<std::string>("data_format", "NHWC");
  if (format == "NCHW" || format == "NCDHW") return true;
  if (format == "NHWC" || format == "NDHWC") return false;
  unsupported("the data_format {} is not supported", format);
}

Rules::Rule direct(std::string op, Attributes attributes) {
  return [op = std::move(op), attributes = std::move(attributes)](Node& node) {
    node.emit(op, node.inputs(), attributes);
  };
}

}  // namespace ndops::tensorflow
