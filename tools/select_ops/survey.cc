#include "survey.h"

#include <dlfcn.h>

#include <fstream>
#include <set>
#include <sstream>

#include "ndops/helper_slot.h"
#include "ndops/op_def.h"

namespace ndops::selection {
namespace {

/// How the name of anything in ndops::helpers starts.
constexpr std::string_view kSlotPrefix = "_ZN5ndops7helpers";

std::vector<Object>& registrations() {
  static std::vector<Object> by_marker;
  return by_marker;
}

}  // namespace

void note_end_of_object() {
  static std::set<const void*> seen;
  Object& object = registrations().emplace_back();
  for (const OpDef* op : all_ops()) {
    if (seen.insert(op).second) object.ops.push_back(op->name);
    for (const HelperSlotBase* slot : op->helpers) {
      if (slot->is_filled(DeviceType::cpu) && seen.insert(slot).second) {
        object.filled_slots.push_back(
            fmt::format("{}{}{}E", kSlotPrefix, slot->name().size(), slot->name()));
      }
    }
  }
}

std::vector<Object> read_symbols(const std::string& file) {
  std::ifstream lines(file);
  std::vector<Object> objects;
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with(':')) {
      objects.push_back({.path = line.substr(0, line.size() - 1)});
      continue;
    }
    std::string name;
    char kind = 0;
    if (!(std::istringstream(line) >> name >> kind)) continue;
    REQUIRE_TRUE(!objects.empty(), "{} does not start with an object's name", file);
    Object& object = objects.back();
    // Each object that mentions an inline variable has a definition of its own.
    if ((kind == 'u' || kind == 'V') && name.starts_with(kSlotPrefix)) object.slots.push_back(name);
    if (kind == 'T' && dlsym(RTLD_DEFAULT, name.c_str()) != nullptr) object.is_public = true;
    (kind == 'U' || kind == 'w' || kind == 'v' ? object.undefined : object.defined).push_back(name);
  }
  REQUIRE_TRUE(!objects.empty(), "{} lists no object", file);
  return objects;
}

void add_registrations(std::vector<Object>& optional) {
  REQUIRE_TRUE(registrations().size() == optional.size(),
               "the linker kept {} markers for {} objects", registrations().size(),
               optional.size());
  for (size_t k = 0; k < optional.size(); ++k) {
    optional[k].ops = registrations()[k].ops;
    optional[k].filled_slots = registrations()[k].filled_slots;
  }
}

}  // namespace ndops::selection
