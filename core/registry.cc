#include "core/registry.h"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <utility>

#include "core/left_out_ops.h"
#include "core/text.h"
#include "ndops/helper_slot.h"
#include "ndops/op_selection.h"

namespace ndops {
namespace {

struct Registry {
  /// Never destroyed: other threads may run ops while the process exits.
  static Registry& instance() {
    static auto* const registry = new Registry;
    return *registry;
  }

  std::shared_mutex mutex;  // A plug-in may load while ops are looked up.
  std::deque<OpDef> ops;
  std::map<std::string, const OpDef*, std::less<>> by_name;  // Aliases too.
  std::map<std::string, std::string, std::less<>> faults;
};

/// Where this thread notes what it registers and what it looks up, if anywhere.
thread_local Registrations* noted_registrations = nullptr;
thread_local std::set<std::string>* noted_lookups = nullptr;

template <class Notes>
Notes noting(Notes*& place, FunctionRef<void()> work) {
  Notes notes;
  Notes* const outer = std::exchange(place, &notes);
  try {
    work();
  } catch (...) {
    place = outer;
    throw;
  }
  place = outer;
  return notes;
}

void check_ports(const std::vector<PortDef>& ports, std::set<std::string_view>& names) {
  bool after_optional = false;
  for (const PortDef& port : ports) {
    REQUIRE_TRUE(names.insert(port.name).second, "two ports are called {}", port.name);
    REQUIRE_TRUE(!port.dtypes.empty(), "DECLARE_TYPES gives {} no dtype", port.name);
    REQUIRE_TRUE(port.arity != Arity::variadic || &port == &ports.back(),
                 "{} is variadic but not last", port.name);
    REQUIRE_TRUE(!after_optional || port.arity == Arity::optional, "{} follows an optional input",
                 port.name);
    after_optional = port.arity == Arity::optional;
  }
}

void check_attributes(const std::vector<AttrDef>& attributes) {
  std::set<std::string_view> names;
  for (const auto& [name, doc, type, default_value, choices, enum_name] : attributes) {
    REQUIRE_TRUE(names.insert(name).second, "two attributes are called {}", name);
    for (const AttrValue& choice : choices) {
      REQUIRE_TRUE(type_of(choice) == type, "a choice of {} has another type", name);
    }
    REQUIRE_TRUE(choices.empty() || !default_value ||
                     std::count(choices.begin(), choices.end(), default_value) > 0,
                 "the default of {} is not among its choices", name);
  }
}

void check_declaration(const OpDef& op, const Registry& registry) {
  REQUIRE_TRUE(op.infer_shapes != nullptr, "DECLARE_SHAPE_FN must come before OP_IMPL");
  REQUIRE_TRUE(op.run != nullptr, "it has no implementation");
  REQUIRE_TRUE(!op.outputs.empty(), "it has no output");
  std::set<std::string_view> port_names;
  check_ports(op.inputs, port_names);
  check_ports(op.outputs, port_names);
  check_attributes(op.attributes);
  const auto is_free = [&](const std::string& name) {
    return !registry.by_name.contains(name) && !is_left_out(name);
  };
  REQUIRE_TRUE(is_free(op.name), "its name is taken");
  for (const std::string& alias : op.aliases) {
    REQUIRE_TRUE(is_free(alias), "its alias {} is taken", alias);
  }
}

}  // namespace

void register_op(OpDef op, std::string fault) {
  // It only shares a source file with a selected op, and its kernels may be missing.
  if (is_left_out(op.name) && noted_registrations == nullptr) return;
  Registry& registry = Registry::instance();
  const std::unique_lock lock(registry.mutex);
  try {
    if (fault.empty()) check_declaration(op, registry);
  } catch (const Error& error) {
    fault = error.what();
  }
  if (!fault.empty()) {
    if (noted_registrations != nullptr) {
      noted_registrations->faults.push_back(fmt::format("{}: {}", op.name, fault));
    }
    registry.faults[op.name] = std::move(fault);
    return;
  }
  const OpDef& added = registry.ops.emplace_back(std::move(op));
  registry.by_name[added.name] = &added;
  for (const std::string& alias : added.aliases) registry.by_name[alias] = &added;
  if (noted_registrations != nullptr) noted_registrations->ops.push_back(&added);
}

Registrations registrations_during(FunctionRef<void()> load) {
  return noting(noted_registrations, load);
}

std::set<std::string> ops_used_by(FunctionRef<void()> work) {
  return noting(noted_lookups, work);
}

std::vector<std::string> registration_faults() {
  Registry& registry = Registry::instance();
  const std::shared_lock lock(registry.mutex);
  std::vector<std::string> faults;
  faults.reserve(registry.faults.size());
  for (const auto& [name, fault] : registry.faults) {
    faults.push_back(fmt::format("{}: {}", name, fault));
  }
  return faults;
}

const OpDef& find_op(std::string_view name) {
  Registry& registry = Registry::instance();
  const std::shared_lock lock(registry.mutex);
  if (const auto found = registry.by_name.find(name); found != registry.by_name.end()) {
    if (noted_lookups != nullptr) noted_lookups->insert(found->second->name);
    return *found->second;
  }
  if (is_left_out(name)) throw LeftOutOp(name);
  if (const auto found = registry.faults.find(name); found != registry.faults.end()) {
    fail(ErrorCode::internal, "the op {} is wrongly declared: {}", name, found->second);
  }
  std::vector<std::string> names;
  names.reserve(registry.by_name.size());
  for (const auto& entry : registry.by_name) names.push_back(entry.first);
  fail(ErrorCode::invalid_argument, "unknown op '{}'{}", name, suggest_nearest(name, names));
}

std::vector<const OpDef*> all_ops() {
  Registry& registry = Registry::instance();
  const std::shared_lock lock(registry.mutex);
  std::vector<const OpDef*> ops;
  for (const auto& [name, op] : registry.by_name) {
    if (name == op->name) ops.push_back(op);
  }
  return ops;
}

bool OpDef::runs_on(DeviceType device) const {
  return std::all_of(helpers.begin(), helpers.end(),
                     [&](const HelperSlotBase* slot) { return slot->serves(device); }) &&
         std::all_of(parts.begin(), parts.end(),
                     [&](const std::string& part) { return find_op(part).runs_on(device); });
}

}  // namespace ndops
