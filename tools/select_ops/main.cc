// Chooses the object files of a selective build, for cmake/Selection.cmake. It takes the names of
// ops, reads fixed.symbols and optional.symbols, and writes objects.rsp and left_out.cc.

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <map>
#include <set>
#include <span>

#include "ndops/op_def.h"
#include "survey.h"

namespace ndops::selection {
namespace {

using Names = std::set<std::string>;

/// What every graph needs, whatever its nodes.
constexpr std::array kEngineOps{"cast", "concat", "permute", "reshape"};

void add_with_parts(const OpDef& op, Names& ops) {
  if (!ops.insert(op.name).second) return;
  for (const std::string& part : op.parts) add_with_parts(find_op(part), ops);
}

/// Follows symbols and slots from the objects that it is given to those that they need.
class Closure {
 public:
  explicit Closure(const std::vector<Object>& optional) {
    for (const Object& object : optional) {
      for (const std::string& symbol : object.defined) definers_.emplace(symbol, &object);
      for (const std::string& slot : object.slots) fillers_[slot].push_back(&object);
    }
    // For a slot that no op declares, any object that mentions it may be the one that fills it.
    for (const Object& object : optional) {
      for (const std::string& slot : object.filled_slots) fillers_[slot] = {&object};
    }
  }

  void keep(const Object& object) {
    if (!paths_.insert(object.path).second) return;
    for (const std::string& symbol : object.undefined) {
      if (const auto found = definers_.find(symbol); found != definers_.end()) keep(*found->second);
    }
    for (const std::string& slot : object.slots) {
      for (const Object* filler : fillers_[slot]) keep(*filler);
    }
  }

  const Names& paths() const { return paths_; }

 private:
  std::map<std::string, const Object*> definers_;
  std::map<std::string, std::vector<const Object*>> fillers_;
  Names paths_;
};

Names objects_for(const Names& ops) {
  std::vector<Object> optional = read_symbols("optional.symbols");
  add_registrations(optional);
  Closure closure(optional);
  for (const Object& object : read_symbols("fixed.symbols")) closure.keep(object);
  for (const Object& object : optional) {
    const auto is_wanted = [&](const std::string& op) { return ops.contains(op); };
    if (object.is_public || std::ranges::any_of(object.ops, is_wanted)) closure.keep(object);
  }
  return closure.paths();
}

std::string left_out_source(const Names& ops) {
  Names names;
  for (const OpDef* op : all_ops()) {
    if (ops.contains(op->name)) continue;
    names.insert(op->name);
    names.insert(op->aliases.begin(), op->aliases.end());
  }
  std::string source = fmt::format(
      "#include <array>\n\n#include \"core/left_out_ops.h\"\n\n"
      "std::span<const std::string_view> ndops::left_out_names() {{\n"
      "  static constexpr std::array<std::string_view, {}> kNames{{\n",
      names.size());
  for (const std::string& name : names) source += fmt::format("      \"{}\",\n", name);
  return source + "  };\n  return kNames;\n}\n";
}

void write(const char* file, const std::string& text) {
  if (!(std::ofstream(file) << text << std::flush)) fail(ErrorCode::io, "cannot write {}", file);
}

void select(std::span<char*> wanted) {
  Names ops;
  for (const char* name : kEngineOps) add_with_parts(find_op(name), ops);
  for (const char* name : wanted) add_with_parts(find_op(name), ops);
  std::string paths;
  for (const std::string& path : objects_for(ops)) paths += fmt::format("\"{}\"\n", path);
  write("objects.rsp", paths);
  write("left_out.cc", left_out_source(ops));
  fmt::print("Keeping {} of {} ops\n", ops.size(), all_ops().size());
}

}  // namespace
}  // namespace ndops::selection

int main(int argc, char** argv) {
  try {
    ndops::selection::select({argv + 1, argv + argc});
    return 0;
  } catch (const ndops::Error& error) {
    std::fprintf(stderr, "NDOPS_OPS: %s\n", error.what());
    return 1;
  }
}
