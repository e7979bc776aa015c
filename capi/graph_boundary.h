#pragma once

#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "capi/boundary.h"
#include "ndops/c_api_graph.h"
#include "ndops/model.h"

// The handles of c_api_graph.h, and the conversions between its structs and the C++ types.

struct ndops_array {
  /// Keeps `object` at one address for as long as this array lives.
  template <class T>
  T& keep(T object) {
    auto kept = std::make_shared<T>(std::move(object));
    owned.push_back(kept);
    return *kept;
  }

  /// Keeps convert(item) for each of `items`, one after another.
  template <class Items, class Convert>
  auto* keep_each(const Items& items, const Convert& convert) {
    auto& converted = keep(std::vector<decltype(convert(*std::begin(items)))>());
    for (const auto& item : items) converted.push_back(convert(item));
    return converted.data();
  }

  const void* first = nullptr;
  size_t item_size = 0;
  size_t count = 0;
  std::vector<std::shared_ptr<void>> owned;
};

struct ndops_graph {
  /// What may be done to it. A rewrite's graph is the planner's: it has no inputs or outputs that
  /// make sense to others, and must gain none.
  enum class Use : uint8_t { read_nodes, add_nodes, any };

  explicit ndops_graph(ndops::Graph own) : owned(std::move(own)), graph(&*owned), use(Use::any) {}
  ndops_graph(const ndops::Graph& lent, Use allowed)
      : graph(const_cast<ndops::Graph*>(&lent)), use(allowed) {}
  ndops_graph(const ndops_graph&) = delete;
  ndops_graph& operator=(const ndops_graph&) = delete;

  std::optional<ndops::Graph> owned;
  ndops::Graph* graph;
  Use use;
  int open_bodies = 0;
};

struct ndops_reply {
  ndops::Values values;
  std::optional<std::string> text;
};

struct ndops_pattern {
  ndops::Pattern pattern;
};

struct ndops_model {
  ndops::Model model;
};

namespace ndops::capi {

/// The graph behind a handle, to read its nodes, to add some, or to use it as a whole. The last is
/// refused, naming `what` was tried, inside any of its callbacks.
const Graph& for_reading(const ndops_graph* handle);
Graph& for_adding(ndops_graph* handle);
Graph& as_whole(const ndops_graph* handle, std::string_view what);

Value from_c(ndops_value value);
Values from_c(ndops_values values);
ValueType from_c(const ndops_value_type& type);
std::string from_c(ndops_string string);
std::vector<std::string> from_c(const char* const* names, size_t count);

ndops_value to_c(Value value);
ndops_value_type to_c(const ValueType& type);
/// These leave what their results point to in `owner`.
ndops_values to_c(ndops_array& owner, const Values& values);
ndops_string to_c(ndops_array& owner, std::string_view text);
const ndops_string* to_c(ndops_array& owner, const std::vector<std::string>& texts);

/// An array of convert(array, item) for each of `items`.
template <class Items, class Convert>
ndops_array* new_array(const Items& items, const Convert& convert) {
  auto array = std::make_unique<ndops_array>();
  const auto* first =
      array->keep_each(items, [&](const auto& item) { return convert(*array, item); });
  array->first = first;
  array->item_size = sizeof(*first);
  array->count = std::size(items);
  return array.release();
}

ndops_array* new_array(const Values& values);
ndops_array* new_array(const std::vector<std::string>& texts);

/// Throws what a callback's failure stands for.
void check_callback(ndops_status status, const ndops_reply& reply);

Rewrite from_c(const ndops_rewrite& rewrite);

}  // namespace ndops::capi
