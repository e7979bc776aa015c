#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "graph/ir.h"

namespace ndops::graph {

/// What a Graph holds: its nodes, and the names by which users reach them.
///
/// Sub-graphs are built in the same Ir, so that they can use its values, and are moved out of it
/// when they are complete. Constants always stay in the outermost graph.
class Builder {
 public:
  static Builder& of(Graph& graph) { return *graph.builder_; }
  static const Builder& of(const Graph& graph) { return *graph.builder_; }

  Builder();

  /// Refuses a value of another graph, or of a finished sub-graph.
  ValueId id_of(Value value) const;
  ValueIds ids_of(std::span<const Value> values) const;
  Value handle(ValueId id) const { return id == kNoValue ? Value{} : Value{id, serial_}; }
  Values handles(std::span<const ValueId> ids) const;

  /// For an unknown name, the error suggests the nearest.
  ValueId named(std::string_view name) const;
  OnMisfit on_misfit() const { return open_bodies_ > 0 ? OnMisfit::defer : OnMisfit::refuse; }
  /// Refuses, naming `what` was tried, while a sub-graph is being built.
  void require_outermost(std::string_view what) const;

  /// The sub-graph that `build` adds, given parameters of these types. See Ir::extract().
  Ir build_body(std::span<const ValueType> parameters, Graph::Step build, ValueIds& captured);

  /// Its parameters are the placeholders, and its results the outputs.
  Ir ir;
  std::vector<Placeholder> placeholders;
  std::vector<std::string> outputs;
  std::map<std::string, ValueId, std::less<>> names;
  std::map<std::string, std::string> metadata;
  std::string label;

 private:
  uint32_t serial_;
  int open_bodies_ = 0;
};

}  // namespace ndops::graph
