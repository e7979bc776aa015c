// Ops that take or give indices, and those that make tensors from a shape.

#include <algorithm>
#include <cctype>

#include "formats/tensorflow/node.h"

namespace ndops::tensorflow {
namespace {

void fill(Node& node) {
  const Value value = node.op("reshape", {node.input(1)}, {{"shape", IntList{}}});
  node.emit("broadcast_to", {value, node.input(0)});
}

void empty(Node& node) {
  node.emit("fill", node.inputs(), {{"dtype", node.attr<DType>("dtype")}});
}

void lin_space(Node& node) {
  node.emit("lin_space", node.inputs(), {{"dtype", node.dtype(node.input(0))}});
}

void ragged_range(Node& node) {
  const Values ranges = node.ops("ragged_range", node.inputs());
  node.set_outputs({node.cast(ranges[1], node.attr<DType>("Tsplits", DType::int64)), ranges[0]});
}

void one_hot(Node& node) {
  const Value hot = node.op("onehot", node.inputs(0, 2),
                            {{"axis", node.attr<int64_t>("axis", -1)}, {"dtype", DType::int32}});
  // Looking [off, on] up keeps any dtype exact.
  node.emit("gather", {node.op("stack", {node.input(3), node.input(2)}), hot});
}

void gather(Node& node) {
  node.emit("gather", node.inputs(), {{"batch_dims", node.attr<int64_t>("batch_dims", 0)}});
}

/// For an op on tuples of indices, whose node may ask for bad ones to be skipped.
Rules::Rule with_tuples(const char* op, const Attributes& attributes = {}) {
  return [op, attributes](Node& node) {
    if (node.attr<std::string>("bad_indices_policy", "") == "IGNORE") {
      unsupported("the bad_indices_policy IGNORE is not supported");
    }
    node.emit(op, node.inputs(), attributes);
  };
}

void sparse_tensor_dense_add(Node& node) {
  node.emit("scatter_nd_add", {node.input(3), node.input(0), node.input(1)});
}

/// For a result of rank 1, the indices may lack their last axis.
void sparse_to_dense(Node& node) {
  const Value shape = node.input(1);
  const Value tuples = node.op(
      "reshape", {node.input(0), node.op("stack", {node.integer(-1), node.op("size", {shape})})});
  node.emit("scatter_nd_update",
            {node.op("broadcast_to", {node.input(3), shape}), tuples, node.input(2)});
}

/// The inputs are N tensors of indices and then N of values, each pair with leading axes of its
/// own.
void dynamic_stitch(Node& node) {
  const int count = node.input_count() / 2;
  Values all_indices;
  Values all_rows;
  for (int i = 0; i < count; ++i) {
    const Value indices = node.input(i);
    const Value values = node.input(count + i);
    const Value row_shape =
        node.op("strided_slice", {node.op("shape_of", {values}), node.op("rank", {indices})},
                {{"end", kMaxRank}});
    all_indices.push_back(node.op("reshape", {indices}, {{"shape", -1}}));
    const Value shape = node.op("concat", {node.op("shape_of", {all_indices.back()}), row_shape});
    all_rows.push_back(node.op("reshape", {values, shape}));
  }
  node.emit("dynamic_stitch", {node.op("concat", all_indices), node.op("concat", all_rows)});
}

Attribute index_dtype(const Node& node) {
  return {"dtype", node.attr<DType>("out_idx", DType::int32)};
}

/// The second versions have an axis, which may be empty for a vector.
void unique(Node& node) {
  const bool has_axis = node.input_count() > 1 && node.known_size(node.input(1), 0) != 0;
  Values found = node.ops("unique", node.inputs(0, has_axis ? 2 : 1),
                          {{"equal_nan", false}, index_dtype(node)});
  found.resize(node.op_type().starts_with("UniqueWithCounts") ? 3 : 2);
  node.set_outputs(found);
}

void list_diff(Node& node) {
  node.emit("listdiff", node.inputs(), {index_dtype(node)});
}

/// For the second and third versions of the diagonal ops. `order` has their inputs in our order.
Rules::Rule with_band(const char* op, const std::vector<int>& order) {
  return [op, order](Node& node) {
    auto alignment = node.attr<std::string>(
        "align", node.op_type().ends_with("V3") ? "RIGHT_LEFT" : "LEFT_LEFT");
    std::ranges::transform(alignment, alignment.begin(),
                           [](unsigned char c) { return std::tolower(c); });
    Values inputs(order.size());
    std::ranges::transform(order, inputs.begin(), [&](int index) { return node.input(index); });
    node.emit(op, inputs, {{"alignment", alignment}});
  };
}

const Rules::Registration kIndexRules{
    {"Diag", direct("diag")},
    {"DiagPart", direct("diag_part")},
    {"DynamicStitch", dynamic_stitch},
    {"Empty", empty},
    {"Fill", fill},
    {"Gather", gather},
    {"GatherNd", with_tuples("gather_nd")},
    {"GatherV2", gather},
    {"InplaceAdd", direct("scatter_add")},
    {"InplaceSub", direct("scatter_sub")},
    {"InplaceUpdate", direct("scatter_update")},
    {"InvertPermutation", direct("invert_permutation")},
    {"LinSpace", lin_space},
    {"ListDiff", list_diff},
    {"MatrixBandPart", direct("matrix_band_part")},
    {"MatrixDiag", direct("matrix_diag")},
    {"MatrixDiagPart", direct("matrix_diag_part")},
    {"MatrixDiagPartV2", with_band("matrix_diag_part", {0, 2, 1})},
    {"MatrixDiagPartV3", with_band("matrix_diag_part", {0, 2, 1})},
    {"MatrixDiagV2", with_band("matrix_diag", {0, 4, 1, 2, 3})},
    {"MatrixDiagV3", with_band("matrix_diag", {0, 4, 1, 2, 3})},
    {"MatrixSetDiag", direct("matrix_set_diag")},
    {"MatrixSetDiagV2", with_band("matrix_set_diag", {0, 1, 2})},
    {"MatrixSetDiagV3", with_band("matrix_set_diag", {0, 1, 2})},
    {"OneHot", one_hot},
    {"OnesLike", direct("ones_as")},
    {"ParallelDynamicStitch", dynamic_stitch},
    {"RaggedRange", ragged_range},
    {"Range", direct("range")},
    {"ScatterNd", with_tuples("scatter_nd")},
    {"ScatterNdNonAliasingAdd", with_tuples("scatter_nd_add")},
    {"SparseTensorDenseAdd", sparse_tensor_dense_add},
    {"SparseToDense", sparse_to_dense},
    {"TensorScatterAdd", with_tuples("scatter_nd_add")},
    {"TensorScatterMax", with_tuples("scatter_nd_update", {{"reduction", "max"}})},
    {"TensorScatterMin", with_tuples("scatter_nd_update", {{"reduction", "min"}})},
    {"TensorScatterSub", with_tuples("scatter_nd_sub")},
    {"TensorScatterUpdate", with_tuples("scatter_nd_update")},
    {"Unique", unique},
    {"UniqueV2", unique},
    {"UniqueWithCounts", unique},
    {"UniqueWithCountsV2", unique},
    {"Where", direct("nonzero")},
    {"ZerosLike", direct("zeros_as")},
};

}  // namespace
}  // namespace ndops::tensorflow
