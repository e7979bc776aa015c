#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "ndops/op_def.h"

// The nodes that only graphs have. Each has an OpDef, so that checks, patterns and files treat it
// as any other, but none is in the registry.

namespace ndops::graph {

enum class ListOp : uint8_t {
  empty,
  of,
  unstack,
  split,
  size,
  get,
  set,
  insert,
  erase,
  gather,
  scatter,
  stack,
  concat,
};
inline constexpr int kListOpCount = 13;

struct Intrinsics {
  OpDef placeholder;
  OpDef constant;
  OpDef if_else;
  OpDef while_loop;
  /// Runs its one body on its inputs. Only plans have it: see run/stages.h.
  OpDef stage;
  /// A view of x, which must have the attribute `shape`, where kUnknownSize allows any size. With
  /// `any_rank` it checks nothing, and only marks where a stage may begin.
  OpDef expect_shape;
  /// By ListOp. Their ports called "list" are lists, and all others tensors.
  std::array<OpDef, kListOpCount> lists;
};

const Intrinsics& intrinsics();

/// Whether it is a placeholder or a constant, which computes nothing.
inline bool is_source(const OpDef& op) {
  return &op == &intrinsics().placeholder || &op == &intrinsics().constant;
}

/// What an expect_shape node with these attributes asks for.
std::optional<Shape> expected_shape(const IntList& shape, bool any_rank);

std::optional<ListOp> as_list_op(const OpDef& op);

/// A list op, expect_shape, or else a registered op.
const OpDef& find_graph_op(std::string_view name);

}  // namespace ndops::graph
