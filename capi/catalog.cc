#include "capi/boundary.h"
#include "ndops/c_api_plugin.h"
#include "ndops/plugin.h"
#include "op_catalog_generated.h"

// Writes the registry as schemas/op_catalog.fbs describes it. The same ops give the same bytes
// from any compiler: each part is built in a statement of its own, since the order in which
// arguments are evaluated is unspecified.

using namespace ndops;
using namespace ndops::capi;

namespace {

namespace schema = org::ndops::catalog;
using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

static_assert(static_cast<int>(schema::AttrType::MAX) + 1 == std::variant_size_v<AttrValue>);
static_assert(static_cast<int>(schema::Arity::variadic) == static_cast<int>(Arity::variadic));

const char* layout_name(Layout layout) {
  switch (layout) {
    case Layout::nhw:
      return "nhw";
    case Layout::hwc:
      return "hwc";
    case Layout::nhwc:
      return "nhwc";
    case Layout::encoded:
      return "encoded";
    case Layout::any:
      break;
  }
  return "any";
}

Offset<flatbuffers::String> write(FlatBufferBuilder& builder, const std::string& text) {
  return builder.CreateSharedString(text);
}

Offset<schema::Value> write(FlatBufferBuilder& builder, const AttrValue& value);
Offset<schema::Port> write(FlatBufferBuilder& builder, const PortDef& port);
Offset<schema::Attr> write(FlatBufferBuilder& builder, const AttrDef& attribute);
Offset<schema::Op> write(FlatBufferBuilder& builder, const OpDef* op);

template <class T>
auto write_all(FlatBufferBuilder& builder, const std::vector<T>& items) {
  std::vector<decltype(write(builder, items.front()))> offsets;
  offsets.reserve(items.size());
  for (const T& item : items) offsets.push_back(write(builder, item));
  return builder.CreateVector(offsets);
}

/// The names of the enumerators below `count` for which `include` holds.
template <class Enum, class Predicate>
std::vector<std::string> names_where(int count, const Predicate& include) {
  std::vector<std::string> names;
  for (int index = 0; index < count; ++index) {
    const auto value = static_cast<Enum>(index);
    if (include(value)) names.emplace_back(to_string(value));
  }
  return names;
}

/// The value's numbers, if it is a T or a list of them.
template <class T>
std::vector<T> numbers_in(const AttrValue& value) {
  if (const auto* list = std::get_if<std::vector<T>>(&value)) return *list;
  if (const auto* number = std::get_if<T>(&value)) return {*number};
  return {};
}

Offset<schema::Value> write(FlatBufferBuilder& builder, const AttrValue& value) {
  const auto* flag = std::get_if<bool>(&value);
  const auto text = write(builder, to_string(value));
  const auto integers =
      builder.CreateVector(flag != nullptr ? IntList{*flag ? 1 : 0} : numbers_in<int64_t>(value));
  const auto floats = builder.CreateVector(numbers_in<double>(value));
  return schema::CreateValue(builder, text, integers, floats);
}

Offset<schema::Port> write(FlatBufferBuilder& builder, const PortDef& port) {
  const auto name = write(builder, port.name);
  const auto doc = write(builder, port.doc);
  const auto layout = builder.CreateSharedString(layout_name(port.layout));
  const auto allowed = [&](DType dtype) { return port.dtypes.contains(dtype); };
  const auto dtypes = write_all(builder, names_where<DType>(kDTypeCount, allowed));
  const auto same_dtype_as = write(builder, port.same_dtype_as);
  return schema::CreatePort(builder, name, doc, static_cast<schema::Arity>(port.arity), layout,
                            dtypes, same_dtype_as, port.sets_attribute, port.in_place, port.viewed,
                            port.prepared);
}

Offset<schema::Attr> write(FlatBufferBuilder& builder, const AttrDef& attribute) {
  const auto name = write(builder, attribute.name);
  const auto doc = write(builder, attribute.doc);
  Offset<schema::Value> default_value;
  if (attribute.default_value) default_value = write(builder, *attribute.default_value);
  const auto choices = write_all(builder, attribute.choices);
  const auto enum_name = write(builder, attribute.enum_name);
  return schema::CreateAttr(builder, name, doc, static_cast<schema::AttrType>(attribute.type),
                            default_value, choices, enum_name);
}

Offset<schema::Op> write(FlatBufferBuilder& builder, const OpDef* op) {
  const auto name = write(builder, op->name);
  const auto aliases = write_all(builder, op->aliases);
  const auto family = write(builder, op->family);
  const auto doc = write(builder, op->doc);
  const auto inputs = write_all(builder, op->inputs);
  const auto attributes = write_all(builder, op->attributes);
  const auto outputs = write_all(builder, op->outputs);
  const auto runs_on = [&](DeviceType device) { return op->runs_on(device); };
  const auto devices = write_all(builder, names_where<DeviceType>(kDeviceTypeCount, runs_on));
  return schema::CreateOp(builder, name, aliases, family, doc, inputs, attributes, outputs,
                          devices);
}

ndops_bytes* new_catalog(const std::vector<const OpDef*>& described) {
  FlatBufferBuilder builder;
  const auto ops = write_all(builder, described);
  const auto version = static_cast<uint32_t>(schema::FormatVersion::MAX);
  schema::FinishCatalogBuffer(builder, schema::CreateCatalog(builder, version, ops));
  const auto* bytes = reinterpret_cast<const char*>(builder.GetBufferPointer());
  return new ndops_bytes{std::string(bytes, builder.GetSize())};
}

}  // namespace

ndops_status ndops_op_catalog(ndops_bytes** catalog, ndops_error** error) {
  return guarded(error, [&] {
    ndops_bytes*& result = non_null(catalog, "catalog");
    result = new_catalog(all_ops());
  });
}

ndops_status ndops_plugin_load(const char* path, ndops_bytes** catalog, ndops_error** error) {
  return guarded(error, [&] {
    const std::vector<const OpDef*> ops = load_plugin(to_text(path, "the path"));
    if (catalog != nullptr) *catalog = new_catalog(ops);
  });
}
