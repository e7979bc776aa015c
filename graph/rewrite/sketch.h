#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/rewrite/editor.h"
#include "ndops/pattern.h"

// Short forms for writing the built-in rewrites, which go through the same matcher as users' do.

namespace ndops::graph {

using Rewrites = std::vector<Rewrite>;
/// A guard's reason to refuse, or nothing.
using Refusal = std::optional<std::string>;

/// A match, from the pattern's values to the graph's.
class Bound {
 public:
  explicit Bound(const Match& match) : match_(match) {}

  /// kNoValue for a part that this form of the pattern does not have.
  ValueId operator[](Value of_pattern) const {
    return of_pattern.defined() ? match_[of_pattern].id : kNoValue;
  }
  ValueId result() const { return match_.outputs[0].graph.id; }

 private:
  const Match& match_;
};

/// A pattern with one output, while it is being written.
class Sketch {
 public:
  using Guard = std::function<Refusal(const Inspector& graph, const Bound& at)>;
  using Replacement = std::function<ValueId(Editor& graph, const Bound& at)>;

  /// Any value.
  Value any();
  /// The op with any attributes and any further optional inputs, which the guard must look at.
  /// `required` only satisfies the op's declaration.
  Value op(std::string_view name, std::initializer_list<Value> inputs,
           const Attributes& required = {});

  /// For a rewrite that looks only at the shapes of constants, and so also serves after a loop.
  void allow_unknown_shapes() { needs_shapes_ = false; }

  /// Otherwise the guard is asked only where all shapes and attributes of the match are known.
  Rewrite rewrite(std::string name, Value result, Guard guard, Replacement replacement);

 private:
  Graph graph_;
  std::vector<Wildcard> wildcards_;
  int inputs_ = 0;
  bool needs_shapes_ = true;
  /// False once it has an op that this build leaves out.
  bool can_match_ = true;
};

/// Of the result of a `pad`.
bool pads_with_zeros(const Inspector& graph, ValueId padded);

/// Batch norm, scale and bias, into the weights and bias of convolution and dense.
void add_constant_folds(Rewrites& rewrites);
/// Those, and residual, activation and padding, into the same layers.
void add_layer_fusions(Rewrites& rewrites);
/// Padding into max pooling.
void add_pooling_fusions(Rewrites& rewrites);
/// SiLU, hard swish and GELU from their parts.
void add_activation_recognizers(Rewrites& rewrites);
void add_layer_norm_recognizers(Rewrites& rewrites);
void add_attention_recognizers(Rewrites& rewrites);

}  // namespace ndops::graph
