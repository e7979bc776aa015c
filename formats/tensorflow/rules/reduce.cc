// Reductions, running totals, sorting, segments and histograms.

#include "formats/tensorflow/node.h"

namespace ndops::tensorflow {
namespace {

Rules::Rule reduction(std::string op) {
  return [op = std::move(op)](Node& node) {
    node.emit(op, node.inputs(),
              {{"keep_dims", node.attr<bool>("keep_dims", false)}, {"all_if_no_axes", false}});
  };
}

Rules::Rule index_reduction(std::string op) {
  return [op = std::move(op)](Node& node) {
    node.set_output(
        node.cast(node.op(op, node.inputs()), node.attr<DType>("output_type", DType::int64)));
  };
}

Rules::Rule cumulative(std::string op) {
  return [op = std::move(op)](Node& node) {
    node.emit(op, node.inputs(),
              {{"exclusive", node.attr<bool>("exclusive", false)},
               {"reverse", node.attr<bool>("reverse", false)}});
  };
}

/// An index of any integer dtype, as one that our ops take.
Value index_input(const Node& node, int position) {
  const Value index = node.input(position);
  return kIndices.contains(node.dtype(index)) ? index : node.cast(index, DType::int64);
}

/// The first versions have k as an attribute.
Value k_of(const Node& node, int position) {
  return node.input_count() > position ? index_input(node, position)
                                       : node.integer(node.attr<int64_t>("k"));
}

void top_k(Node& node) {
  const Values best = node.ops("top_k", {node.input(0), k_of(node, 1)});
  node.set_outputs({best[0], node.cast(best[1], node.attr<DType>("index_type", DType::int32))});
}

void in_top_k(Node& node) {
  node.emit("in_top_k", {node.input(0), node.input(1), k_of(node, 2)});
}

void nth_element(Node& node) {
  node.emit("nth_element", node.inputs(), {{"descending", node.attr<bool>("reverse", false)}});
}

Rules::Rule unsorted_segments(std::string op) {
  return [op = std::move(op)](Node& node) {
    node.emit(op, {node.input(0), index_input(node, 1), node.input(2)});
  };
}

/// Segments of the rows that input 1 picks, as in an embedding lookup.
Rules::Rule sparse_segments(std::string op) {
  return [op = std::move(op)](Node& node) {
    const Value ids = node.input(2);
    const Value count =
        node.input_count() > 3
            ? node.input(3)
            : node.op("maximum", {node.op("add", {node.op("reduce_max", {ids}), node.integer(1)}),
                                  node.integer(0)});
    node.emit(op, {node.op("gather", {node.input(0), node.input(1)}), ids, count});
  };
}

void bincount(Node& node) {
  const Value weights = node.input(2);
  node.emit("bincount", {node.input(0), weights, node.input(1), node.input(1)},
            {{"dtype", node.dtype(weights)}});
}

void histogram(Node& node) {
  node.emit("histogram_fixed_width", node.inputs(),
            {{"dtype", node.attr<DType>("dtype", DType::int32)}});
}

const Rules::Registration kReduceRules{
    {"All", reduction("reduce_all")},
    {"Any", reduction("reduce_any")},
    {"ArgMax", index_reduction("argmax")},
    {"ArgMin", index_reduction("argmin")},
    {"Bincount", bincount},
    {"Cumprod", cumulative("cumprod")},
    {"Cumsum", cumulative("cumsum")},
    {"EuclideanNorm", reduction("reduce_norm2")},
    {"HistogramFixedWidth", histogram},
    {"InTopK", in_top_k},
    {"InTopKV2", in_top_k},
    {"Max", reduction("reduce_max")},
    {"Mean", reduction("reduce_mean")},
    {"Min", reduction("reduce_min")},
    {"NthElement", nth_element},
    {"Prod", reduction("reduce_prod")},
    {"SegmentMax", direct("segment_max")},
    {"SegmentMean", direct("segment_mean")},
    {"SegmentMin", direct("segment_min")},
    {"SegmentProd", direct("segment_prod")},
    {"SegmentSum", direct("segment_sum")},
    {"SparseSegmentMean", sparse_segments("unsorted_segment_mean")},
    {"SparseSegmentMeanWithNumSegments", sparse_segments("unsorted_segment_mean")},
    {"SparseSegmentSqrtN", sparse_segments("unsorted_segment_sqrt_n")},
    {"SparseSegmentSqrtNWithNumSegments", sparse_segments("unsorted_segment_sqrt_n")},
    {"SparseSegmentSum", sparse_segments("unsorted_segment_sum")},
    {"SparseSegmentSumWithNumSegments", sparse_segments("unsorted_segment_sum")},
    {"Sum", reduction("reduce_sum")},
    {"TopK", top_k},
    {"TopKV2", top_k},
    {"UnsortedSegmentMax", unsorted_segments("unsorted_segment_max")},
    {"UnsortedSegmentMin", unsorted_segments("unsorted_segment_min")},
    {"UnsortedSegmentProd", unsorted_segments("unsorted_segment_prod")},
    {"UnsortedSegmentSum", unsorted_segments("unsorted_segment_sum")},
};

}  // namespace
}  // namespace ndops::tensorflow
