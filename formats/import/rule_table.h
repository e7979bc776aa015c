#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <source_location>
#include <string>
#include <string_view>

namespace ndops::importer {

/// One format's rules, by the name of the foreign op. `Node` is what a rule sees of one node. The
/// file of each family adds its own as the library loads:
///
///     const Rules::Registration kRules{{"Abs", unary("abs")}, {"Clip", clip}};
template <class Node>
class RuleTable {
 public:
  using Rule = std::function<void(Node&)>;

  struct Entry {
    std::string family;  ///< The stem of the source file's name.
    Rule rule;
  };
  /// Keeps both rules of an op that is registered twice, so that a test can name them.
  using Entries = std::multimap<std::string, Entry, std::less<>>;

  struct Registration {
    Registration(std::initializer_list<std::pair<std::string_view, Rule>> rules,
                 std::source_location source = std::source_location::current()) {
      std::string_view family = source.file_name();
      family.remove_prefix(family.rfind('/') + 1);
      family = family.substr(0, family.find('.'));
      for (const auto& [op, rule] : rules) table().emplace(op, Entry{std::string(family), rule});
    }
  };

  static const Entries& entries() { return table(); }

  /// Null if the op has no rule.
  static const Rule* find(std::string_view op) {
    const auto found = table().find(op);
    return found == table().end() ? nullptr : &found->second.rule;
  }

 private:
  static Entries& table() {
    static Entries entries;
    return entries;
  }
};

}  // namespace ndops::importer
