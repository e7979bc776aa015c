#pragma once

#include <string>
#include <vector>

namespace ndops::selection {

/// What one object file of the library offers and needs. Symbols are mangled.
struct Object {
  std::string path{};
  std::vector<std::string> defined{};
  std::vector<std::string> undefined{};
  /// The slots that it calls or fills.
  std::vector<std::string> slots{};
  std::vector<std::string> filled_slots{};
  std::vector<std::string> ops{};
  /// Whether it defines a function of the public API.
  bool is_public = false;
};

/// The objects that `nm --portability` listed in a file.
std::vector<Object> read_symbols(const std::string& file);

/// Sets the ops and filled slots of the optional objects, which no symbol tells of. Objects are
/// initialised in the order of the link, and in this program a marker follows each optional one, so
/// whatever is new at a marker is that object's doing. Only slots that an op declares are seen.
void add_registrations(std::vector<Object>& optional);

}  // namespace ndops::selection
