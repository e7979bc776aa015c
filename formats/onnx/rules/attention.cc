#include <limits>

#include "formats/onnx/node.h"

namespace ndops::onnx {
namespace {

constexpr double kHidden = -std::numeric_limits<double>::infinity();

Value size_at(const Node& node, Value x, int axis) {
  return node.op("size_at", {x}, {{"axis", axis}});
}

/// `x` reshaped to the first `kept` sizes of `like`, followed by `rest`.
Value reshape_after(const Node& node, Value x, Value like, int kept, Value rest) {
  const Value sizes =
      node.op("concat", {node.op("shape_of", {like}, {{"end", kept}}), rest}, {{"axis", 0}});
  return node.op("reshape", {x, sizes});
}

/// [batch, tokens, hidden] as [batch, tokens, heads, depth].
Value split_heads(const Node& node, Value x, int64_t heads) {
  REQUIRE_TRUE(heads > 0, "inputs of rank 3 need a positive number of heads, got {}", heads);
  const Value count = node.integer(heads);
  return reshape_after(node, x, x, 2,
                       node.op("stack", {count, node.op("divide", {size_at(node, x, 2), count})}));
}

Value swap_heads_and_tokens(const Node& node, Value x) {
  return node.op("permute", {x}, {{"axes", IntList{0, 2, 1, 3}}});
}

/// Whether input 0 is [batch, tokens, hidden]. Such a node must say how many heads it has.
bool has_merged_heads(const Node& node, int64_t heads) {
  const std::optional<int> rank = node.known_rank(node.input(0));
  return rank ? *rank == 3 : heads > 0;
}

/// All of [batch, heads, tokens, depth].
class Attention {
 public:
  explicit Attention(Node& node)
      : node_(node),
        dtype_(node.dtype_attr("softmax_precision", DType::float32) == DType::float64
                   ? DType::float64
                   : node.dtype(node.input(0))),
        causal_(node.bool_attr("is_causal", false)),
        softcap_(std::max(node.float_attr("softcap", 0), 0.0)),
        scale_(node.float_attr("scale", 1)) {}

  void translate() {
    const int64_t query_heads = node_.int_attr("q_num_heads", 0);
    const int64_t key_heads = node_.int_attr("kv_num_heads", 0);
    const bool merged = has_merged_heads(node_, query_heads);
    const auto heads_of = [&](int input, int64_t heads) {
      const Value x = node_.input(input);
      return merged ? swap_heads_and_tokens(node_, split_heads(node_, x, heads)) : x;
    };
    const auto cached = [&](int input) {
      Value all = heads_of(input, key_heads);
      if (node_.has_input(input + 3))
        all = node_.op("concat", {node_.input(input + 3), all}, {{"axis", 2}});
      node_.set_output(input, all);
      return node_.cast(all, dtype_);
    };
    query_ = node_.cast(heads_of(0, query_heads), dtype_);
    key_ = cached(1);
    const Value value = cached(2);
    make_mask();

    const bool has_lengths = node_.has_input(6);
    Value y = node_.op("attention", {query_, key_, value, mask_, has_lengths ? Value() : offset()},
                       {{"scale", scale_},
                        {"divide_by_root_depth", !node_.has_attr("scale")},
                        {"softcap", softcap_},
                        {"causal", causal_ && !has_lengths},
                        {"zero_masked_rows", true}});
    if (merged) {
      const Value hidden = node_.op("multiply", {size_at(node_, y, 1), size_at(node_, y, 3)});
      y = reshape_after(node_, swap_heads_and_tokens(node_, y), node_.input(0), 2,
                        node_.op("stack", {hidden}));
    }
    const DType dtype = node_.dtype(node_.input(0));
    node_.set_output(node_.cast(y, dtype));
    const int64_t stage = node_.int_attr("qk_matmul_output_mode", 0);
    if (node_.wants_output(3)) node_.set_output(3, node_.cast(scores(stage), dtype));
  }

 private:
  Value number(double value) const { return node_.scalar(value, dtype_); }
  Value indices(Value tokens) const {
    return node_.op("range", {node_.integer(0), size_at(node_, tokens, 2)});
  }
  Value lengths() const {
    return node_.op("reshape", {node_.input(6)}, {{"shape", IntList{-1, 1, 1, 1}}});
  }

  /// The number of keys before the first query's own.
  Value offset() const {
    if (node_.has_input(4)) return size_at(node_, node_.input(4), 2);
    return node_.has_input(6) ? node_.op("subtract", {lengths(), size_at(node_, query_, 2)})
                              : node_.integer(0);
  }

  void hide_unless(Value visible) {
    mask_ = node_.op("select", {visible, mask_.defined() ? mask_ : number(0), number(kHidden)});
  }

  /// Keeps the keys whose distance after each query's own compares so with `limit`.
  void keep_distances(std::string_view comparison, int64_t limit) {
    const Value own =
        node_.op("add", {node_.op("expand_dims", {indices(query_)}, {{"axes", 1}}), offset()});
    hide_unless(
        node_.op(comparison, {node_.op("subtract", {indices(key_), own}), node_.integer(limit)}));
  }

  /// Gathers all that hides keys, but for what the op's own causal attribute can say.
  void make_mask() {
    if (const Value given = node_.optional_input(3); given.defined()) {
      if (node_.dtype(given) == DType::boolean) {
        hide_unless(given);
      } else {
        mask_ = node_.cast(given, dtype_);
      }
      if (node_.opset() >= 24) {  // A short mask hides the remaining keys.
        const Value missing =
            node_.op("subtract", {size_at(node_, key_, 2), size_at(node_, given, -1)});
        const Value shape = node_.op(
            "concat", {node_.op("shape_of", {given}, {{"end", -1}}), node_.op("stack", {missing})},
            {{"axis", 0}});
        mask_ = node_.op("concat", {mask_, node_.op("broadcast_to", {number(kHidden), shape})},
                         {{"axis", -1}});
      }
    }
    if (node_.has_input(6)) {
      REQUIRE_TRUE(!node_.has_input(4), "nonpad_kv_seqlen cannot be combined with past_key");
      hide_unless(node_.op("less", {indices(key_), lengths()}));
      if (causal_) keep_distances("less_equal", 0);
    }
    if (const int64_t left = node_.int_attr("left_window_size", -1); left >= 0)
      keep_distances("greater_equal", -left);
    if (const int64_t right = node_.int_attr("right_window_size", -1); right >= 0)
      keep_distances("less_equal", right);
  }

  /// The scores after a stage: 0 the product, 1 the softcap, 2 the mask, 3 the softmax.
  Value scores(int64_t stage) {
    REQUIRE_TRUE(stage >= 0 && stage <= 3, "qk_matmul_output_mode must be from 0 to 3, got {}",
                 stage);
    // ONNX 1.21 applies the mask before the softcap, and later versions after it.
    const bool is_masked = mask_.defined() || causal_;
    if (stage == 1 ? is_masked || softcap_ > 0 : stage == 2 && is_masked && softcap_ > 0) {
      fail(ErrorCode::unsupported,
           "qk_matmul_output_mode {} is not supported with this mask and softcap, as versions of "
           "ONNX disagree on which comes first",
           stage);
    }
    // The query heads that share a key head become more of its queries.
    const Value depth = size_at(node_, query_, 3);
    const Value stacked =
        reshape_after(node_, query_, key_, 2, node_.op("stack", {node_.integer(-1), depth}));
    Value result =
        reshape_after(node_, node_.op("matmul", {stacked, key_}, {{"transpose_b", true}}), query_,
                      3, node_.op("stack", {size_at(node_, key_, 2)}));
    result = node_.op("multiply", {result, node_.has_attr("scale")
                                               ? number(scale_)
                                               : node_.op("rsqrt", {node_.cast(depth, dtype_)})});
    if (stage >= 1 && softcap_ > 0) {
      result = node_.op(
          "multiply",
          {node_.op("tanh", {node_.op("divide", {result, number(softcap_)})}), number(softcap_)});
    }
    if (stage < 2) return result;
    if (causal_) keep_distances("less_equal", 0);
    if (mask_.defined()) result = node_.op("add", {result, mask_});
    if (stage == 2) return result;
    const Value largest = node_.op("reduce_max", {result}, {{"axes", -1}, {"keep_dims", true}});
    return node_.op("select", {node_.op("equal", {largest, number(kHidden)}), number(0),
                               node_.op("softmax", {result})});
  }

  Node& node_;
  DType dtype_;
  bool causal_;
  double softcap_;
  double scale_;
  Value query_;
  Value key_;
  /// Added to the scores, if defined.
  Value mask_;
};

void rotary_embedding(Node& node) {
  const Value x = node.input(0);
  const int64_t heads = node.int_attr("num_heads", 0);
  const bool merged = has_merged_heads(node, heads);
  const Value split = merged ? split_heads(node, x, heads) : x;
  const int64_t rotated = node.int_attr("rotary_embedding_dim", 0);
  const Value pairs = rotated > 0 ? node.integer(rotated / 2)
                                  : node.op("divide", {size_at(node, split, 3), node.integer(2)});
  // [batch, tokens, pairs], with an axis for the heads. The reshape refuses any other last size.
  const auto angles = [&](Value table) {
    if (node.has_input(3)) table = node.op("gather", {table, node.input(3)});
    table = reshape_after(node, table, table, 2, node.op("stack", {pairs}));
    return node.op("expand_dims", {table}, {{"axes", merged ? 2 : 1}});
  };
  const Value y = node.op("rotary_embedding", {split, angles(node.input(1)), angles(node.input(2))},
                          {{"interleaved", node.bool_attr("interleaved", false)}});
  node.set_output(merged ? node.op("reshape_as", {y, x}) : y);
}

const Rules::Registration kAttentionRules{
    {"Attention", [](Node& node) { Attention(node).translate(); }},
    {"RotaryEmbedding", rotary_embedding},
};

}  // namespace
}  // namespace ndops::onnx
