// Gathering, scattering, segments, counting and sorting.

#include "formats/samediff/node.h"

namespace ndops::samediff {
namespace {

/// ND4J's users often keep indices as floats.
Value as_indices(const Node& node, Value value) {
  return kIndices.contains(node.dtype(value)) ? value : node.cast(value, DType::int64);
}

/// As direct(), with one of the inputs converted to indices.
Rules::Rule indexed(std::string_view op, int indices, const Positions& positions = {}) {
  return [indices, rule = direct(op, positions)](Node& node) {
    node.replace_input(indices, as_indices(node, node.input(indices)));
    rule(node);
  };
}

/// Without a second input the indices follow the axis, and a single one drops that axis.
void gather(Node& node) {
  const IntList listed = node.int_args(1);
  const Value indices = node.input_count() > 1 ? as_indices(node, node.input(1))
                        : listed.size() == 1   ? node.integer(listed[0])
                                               : node.integers(listed);
  node.emit("gather", {node.input(0), indices, node.input_or_int_arg(2, 0, 0)});
}

void embedding_lookup(Node& node) {
  if (node.input_count() != 2) unsupported("a table in several parts is not supported");
  node.emit("gather", {node.input(0), as_indices(node, node.input(1))});
}

/// The inputs after the indices may be the depth, the two values, or all three.
void onehot(Node& node) {
  const bool has_depth = node.input_count() % 2 == 0;
  const Value depth = has_depth ? node.input(1) : node.integer(node.int_arg(1));
  const Value is_on = node.op("onehot", {as_indices(node, node.input(0)), depth},
                              {{"axis", node.int_arg(0, -1)}, {"dtype", DType::boolean}});
  const DType dtype = node.output_dtype(DType::float32);
  const auto value = [&](int k) {
    return node.input_count() > 2 ? node.cast(node.input(node.input_count() - 2 + k), dtype)
                                  : node.scalar(node.float_arg(k, 1 - k), dtype);
  };
  node.emit("select", {is_on, value(0), value(1)});
}

/// The inputs are all the indices and then all the data.
void dynamic_stitch(Node& node) {
  const int count = node.input_count() / 2;
  Values indices;
  Values slices;
  for (int k = 0; k < count; ++k) {
    const Value data = node.input(count + k);
    indices.push_back(node.op("reshape", {as_indices(node, node.input(k))}, {{"shape", -1}}));
    const Value slice_shape =
        node.op("shape_of", {data}, {{"begin", node.required_rank(node.input(k), "the indices")}});
    const Value shape = node.op("concat", {node.op("shape_of", {indices.back()}), slice_shape});
    slices.push_back(node.op("reshape", {data, shape}));
  }
  node.emit("dynamic_stitch", {node.op("concat", indices), node.op("concat", slices)});
}

Rules::Rule unique(size_t outputs) {
  return [outputs](Node& node) {
    Values results = node.ops("unique", {node.op("reshape", {node.input(0)}, {{"shape", -1}})});
    results.resize(outputs);
    node.set_outputs(results);
  };
}

void confusion_matrix(Node& node) {
  node.emit(
      "confusion_matrix",
      {as_indices(node, node.input(0)), as_indices(node, node.input(1)), node.optional_input(2)},
      {{"classes", node.int_arg(0, 0)}, {"dtype", node.output_dtype(DType::int64)}});
}

/// libnd4j lengthens the mask to the longest sequence, whatever is asked.
void sequence_mask(Node& node) {
  const Value lengths = node.cast(node.input(0), DType::int64);
  const Value asked = node.cast(node.input_or_int_arg(1, 0, 0), DType::int64);
  node.emit("sequence_mask",
            {lengths, node.op("maximum", {asked, node.op("reduce_max", {lengths})})});
}

/// The inputs after the values may be the weights, and then the least and the greatest length.
void bincount(Node& node) {
  if (node.input_count() == 3) unsupported("its form with three inputs is not supported");
  node.emit("bincount",
            {as_indices(node, node.input(0)), node.optional_input(1),
             node.input_or_int_arg(2, 0, 0), node.input_or_int_arg(3, 1, -1)},
            {{"dtype", node.output_dtype(DType::int32)}});
}

/// Unsorted results keep the order that they had in x.
void top_k(Node& node) {
  const Values best = node.ops("top_k", {node.input(0), node.input_or_int_arg(1, 0, 1)});
  if (node.bool_arg(0, true)) return node.set_outputs(best);
  const Value indices = node.op("sort", {best[1]});
  node.set_outputs({node.op("gather_elements", {node.input(0), indices}, {{"axis", -1}}), indices});
}

void sparse_to_dense(Node& node) {
  node.emit("sparse_to_dense", {as_indices(node, node.input(0)), node.input(2),
                                node.optional_input(3), node.input(1)});
}

/// Its indices are one vector.
void string_split(Node& node) {
  const Values results = node.ops("string_split", node.inputs());
  node.set_outputs({node.op("reshape", {results[0]}, {{"shape", -1}}), results[1]});
}

const Rules::Registration kIndexingRules{
    {"bincount", bincount},
    {"compat_sparse_to_dense", sparse_to_dense},
    {"compat_string_split", string_split},
    {"confusion_matrix", confusion_matrix},
    {"dynamic_partition", indexed("dynamic_partition", 1, {"count"})},
    {"dynamic_stitch", dynamic_stitch},
    {"embedding_lookup", embedding_lookup},
    {"gather", gather},
    {"gather_nd", indexed("gather_nd", 1)},
    {"histogram", direct("histogram", {"bins"})},
    {"histogram_fixed_width", direct("histogram_fixed_width", {"bins"})},
    {"in_top_k", indexed("in_top_k", 1, {"k"})},
    {"invert_permutation", indexed("invert_permutation", 0)},
    {"listdiff", direct("listdiff")},
    {"nth_element", indexed("nth_element", 1, {"descending"})},
    {"onehot", onehot},
    {"scatter_add", indexed("scatter_add", 1)},
    {"scatter_div", indexed("scatter_div", 1)},
    {"scatter_max", indexed("scatter_max", 1)},
    {"scatter_min", indexed("scatter_min", 1)},
    {"scatter_mul", indexed("scatter_mul", 1)},
    {"scatter_nd", indexed("scatter_nd", 0)},
    {"scatter_nd_add", indexed("scatter_nd_add", 1)},
    {"scatter_nd_sub", indexed("scatter_nd_sub", 1)},
    {"scatter_nd_update", indexed("scatter_nd_update", 1)},
    {"scatter_sub", indexed("scatter_sub", 1)},
    {"scatter_upd", indexed("scatter_update", 1)},
    {"segment_max", indexed("segment_max", 1)},
    {"segment_mean", indexed("segment_mean", 1)},
    {"segment_min", indexed("segment_min", 1)},
    {"segment_prod", indexed("segment_prod", 1)},
    {"segment_sum", indexed("segment_sum", 1)},
    {"sequence_mask", sequence_mask},
    {"top_k", top_k},
    {"unique", unique(2)},
    {"unique_with_counts", unique(3)},
    {"unsorted_segment_max", indexed("unsorted_segment_max", 1, {"segments"})},
    {"unsorted_segment_mean", indexed("unsorted_segment_mean", 1, {"segments"})},
    {"unsorted_segment_min", indexed("unsorted_segment_min", 1, {"segments"})},
    {"unsorted_segment_prod", indexed("unsorted_segment_prod", 1, {"segments"})},
    {"unsorted_segment_sqrt_n", indexed("unsorted_segment_sqrt_n", 1, {"segments"})},
    {"unsorted_segment_sum", indexed("unsorted_segment_sum", 1, {"segments"})},
};

}  // namespace
}  // namespace ndops::samediff
