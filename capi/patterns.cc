#include "capi/graph_boundary.h"

using namespace ndops;
using namespace ndops::capi;

namespace {

ndops_match match_to_c(ndops_array& owner, const Match& match) {
  const auto sides = [&](const std::vector<Binding>& all) {
    const auto side = [&](Value Binding::* member) {
      return ndops_values{owner.keep_each(all, [&](Binding one) { return to_c(one.*member); }),
                          all.size()};
    };
    return ndops_bindings{side(&Binding::pattern), side(&Binding::graph)};
  };
  return {sides(match.inputs),     sides(match.outputs),     sides(match.first_nodes),
          sides(match.last_nodes), sides(match.inner_nodes), sides(match.values)};
}

template <class Function>
ndops_reply ask(Function function, void* user, ndops_graph graph, const Match& match) {
  ndops_array owner;
  const ndops_match converted = match_to_c(owner, match);
  ndops_reply reply;
  check_callback(function(user, &graph, &converted, &reply), reply);
  return reply;
}

}  // namespace

Rewrite capi::from_c(const ndops_rewrite& rewrite) {
  using Use = ndops_graph::Use;
  Rewrite converted{std::string(to_text(rewrite.name, "a rewrite's name")),
                    non_null(rewrite.pattern, "a rewrite's pattern").pattern,
                    {},
                    {}};
  if (rewrite.guard != nullptr) {
    converted.guard = [rewrite](const Graph& graph, const Match& match) {
      return ask(rewrite.guard, rewrite.user, {graph, Use::read_nodes}, match).text;
    };
  }
  if (rewrite.replace != nullptr) {
    converted.replace = [rewrite](Graph& graph, const Match& match) {
      return ask(rewrite.replace, rewrite.user, {graph, Use::add_nodes}, match).values;
    };
  }
  return converted;
}

ndops_status ndops_pattern_create(const ndops_graph* graph, const ndops_wildcard* wildcards,
                                  size_t wildcard_count, ndops_pattern** pattern,
                                  ndops_error** error) {
  return guarded(error, [&] {
    ndops_pattern*& result = non_null(pattern, "pattern");
    std::vector<Wildcard> converted;
    for (const auto& [node, attribute] : to_span(wildcards, wildcard_count, "wildcards")) {
      converted.push_back({from_c(node), attribute != nullptr ? attribute : ""});
    }
    result = new ndops_pattern{Pattern(as_whole(graph, "make a pattern of a graph"), converted)};
  });
}

void ndops_pattern_release(ndops_pattern* pattern) {
  delete pattern;
}

ndops_status ndops_find_matches(const ndops_graph* graph, const ndops_pattern* pattern,
                                ndops_array** matches, ndops_error** error) {
  return guarded(error, [&] {
    ndops_array*& result = non_null(matches, "matches");
    result = new_array(
        find_matches(as_whole(graph, "search a graph"), non_null(pattern, "pattern").pattern),
        match_to_c);
  });
}

ndops_status ndops_built_in_rewrites(ndops_array** names, ndops_error** error) {
  return guarded(error, [&] {
    ndops_array*& result = non_null(names, "names");
    result = new_array(built_in_rewrites());
  });
}
