#include "graph/builder.h"

#include <atomic>

#include "core/limits.h"
#include "core/text.h"

namespace ndops::graph {
namespace {

uint32_t next_serial() {
  static std::atomic<uint32_t> last{0};
  return ++last;
}

}  // namespace

Builder::Builder() : ir(std::make_shared<ConstantPool>()), serial_(next_serial()) {}

ValueId Builder::id_of(Value value) const {
  REQUIRE_TRUE(value.defined(), "the value is undefined");
  REQUIRE_TRUE(value.graph == serial_ && value.id < ir.value_count(),
               "the value belongs to another graph");
  REQUIRE_TRUE(ir.producer(value.id).op != nullptr,
               "the value was made inside a branch or a loop, and serves only there");
  return value.id;
}

ValueIds Builder::ids_of(std::span<const Value> values) const {
  ValueIds ids;
  ids.reserve(values.size());
  for (const Value value : values) ids.push_back(id_of(value));
  return ids;
}

Values Builder::handles(std::span<const ValueId> ids) const {
  Values values;
  values.reserve(ids.size());
  for (const ValueId id : ids) values.push_back(handle(id));
  return values;
}

ValueId Builder::named(std::string_view name) const {
  if (const auto found = names.find(name); found != names.end()) return found->second;
  std::vector<std::string> known;
  known.reserve(names.size());
  for (const auto& entry : names) known.push_back(entry.first);
  fail(ErrorCode::invalid_argument, "no value is called '{}'{}", name,
       suggest_nearest(name, known));
}

void Builder::require_outermost(std::string_view what) const {
  REQUIRE_TRUE(open_bodies_ == 0, "{} cannot be added inside a branch or a loop", what);
}

Ir Builder::build_body(std::span<const ValueType> parameters, Graph::Step build,
                       ValueIds& captured) {
  require_within(Limit::nesting, open_bodies_ + 1, "the depth of branches and loops");
  const NodeId first = ir.node_count();
  ValueIds inner;
  for (const ValueType& type : parameters) inner.push_back(ir.add_placeholder(type));
  ValueIds results;
  ++open_bodies_;
  try {
    results = ids_of(build(handles(inner)));
  } catch (...) {
    --open_bodies_;
    ValueIds unused;
    ir.extract(first, inner, {}, unused);
    throw;
  }
  --open_bodies_;
  return ir.extract(first, inner, results, captured);
}

}  // namespace ndops::graph
