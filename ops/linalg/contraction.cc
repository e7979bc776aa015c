// Lowers a contraction to diagonals, sums and matrix products, two operands at a time.

#include "ops/linalg/contraction.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/slots/elementwise.h"
#include "ops/linalg/matrices.h"
#include "ops/staging.h"

namespace ndops {
namespace {

int position_of(const Labels& labels, int64_t label) {
  return static_cast<int>(std::ranges::find(labels, label) - labels.begin());
}

bool has(const Labels& labels, int64_t label) {
  return position_of(labels, label) < labels.size();
}

/// Those of `labels` that are in `others`, or that are not.
Labels filtered(const Labels& labels, const Labels& others, bool are_in = true) {
  Labels kept;
  for (const int64_t label : labels) {
    if (has(others, label) == are_in) kept.push_back(label);
  }
  return kept;
}

Labels without(const Labels& labels, const Labels& others) {
  return filtered(labels, others, false);
}

/// Each label once, in the order of first appearance.
Labels union_of(Labels first, const Labels& second) {
  for (const int64_t label : without(second, first)) first.push_back(label);
  return first;
}

struct Term {
  Tensor tensor;
  Labels labels;

  Tensor in_order(const Labels& order) const {
    Shape axes;
    for (const int64_t label : order) axes.push_back(position_of(labels, label));
    return tensor.permute(axes);
  }
};

/// The same without axes of size 1, so that nothing broadcasts, and with each label once.
Term simplified(const LaunchContext& context, Term term) {
  for (int axis = term.labels.size() - 1; axis >= 0; --axis) {
    if (term.tensor.dim(axis) > 1) continue;
    term.tensor = term.tensor.select(axis, 0);
    term.labels.erase(axis);
  }
  for (int axis = 1; axis < term.labels.size(); ++axis) {
    const int64_t label = term.labels[axis];
    const int twin = position_of(term.labels, label);
    if (twin == axis) continue;
    Shape axes;
    for (int other = 0; other < term.labels.size(); ++other) {
      if (other != twin && other != axis) axes.push_back(other);
    }
    term.tensor = diagonals_of(context, term.tensor.permute(union_of(axes, {twin, axis})));
    term.labels.erase(axis);
    term.labels.erase(twin);
    term.labels.push_back(label);
    axis = 0;
  }
  return term;
}

class Lowering {
 public:
  Lowering(const Contraction& contraction, const LaunchContext& context, std::vector<Term> terms,
           Term result)
      : contraction_(contraction),
        context_(context),
        terms_(std::move(terms)),
        result_(std::move(result)) {}

  void run() {
    for (size_t i = 0; i < terms_.size(); ++i) sum_unshared(i);
    while (terms_.size() > 1) {
      const auto [i, k] = cheapest_pair();
      terms_[i] = product(terms_[i], terms_[k], needed_without(i, k));
      terms_.erase(terms_.begin() + k);
    }
    const Tensor last = terms_[0].in_order(result_.labels);
    if (!last.is_same_view(result_.tensor)) result_.tensor.copy_from(last, context_);
  }

 private:
  /// The labels of the result, and of all terms but these two.
  Labels needed_without(size_t i, size_t k) const {
    Labels needed = result_.labels;
    for (size_t other = 0; other < terms_.size(); ++other) {
      if (other != i && other != k) needed = union_of(needed, terms_[other].labels);
    }
    return needed;
  }

  void sum_unshared(size_t i) {
    Term& term = terms_[i];
    const Labels needed = needed_without(i, i);
    IntList axes;
    for (const int64_t label : without(term.labels, needed)) {
      axes.push_back(position_of(term.labels, label));
    }
    if (axes.empty()) return;
    term = {call("reduce_sum", {term.tensor}, {{"axes", axes}}, context_)[0],
            filtered(term.labels, needed)};
  }

  double volume(const Labels& labels) const {
    double count = 1;
    for (const int64_t label : labels) count *= contraction_.sizes.at(label);
    return count;
  }

  /// The pair whose product adds least to the elements in hand.
  std::pair<size_t, size_t> cheapest_pair() const {
    std::pair<size_t, size_t> best{0, 1};
    double least = std::numeric_limits<double>::infinity();
    for (size_t k = 1; k < terms_.size(); ++k) {
      for (size_t i = 0; i < k; ++i) {
        const Labels& a = terms_[i].labels;
        const Labels& b = terms_[k].labels;
        const double growth =
            volume(filtered(union_of(a, b), needed_without(i, k))) - volume(a) - volume(b);
        if (growth < least) best = {i, k};
        least = std::min(least, growth);
      }
    }
    return best;
  }

  /// Room for a product: the result itself, if this is the last one and in the right order.
  Term room_for(const Labels& labels) const {
    if (terms_.size() == 2 && labels == result_.labels) return result_;
    return {Tensor::empty(result_.tensor.dtype(), contraction_.shape_of(labels), context_.device),
            labels};
  }

  /// [batch..., rows, columns]. The batch axes stay apart, as matmul reads them at any strides.
  Tensor as_matrices(const Term& term, const Labels& batch, const Labels& rows,
                     const Labels& columns) const {
    Shape shape = contraction_.shape_of(batch);
    shape.push_back(element_count(contraction_.shape_of(rows)));
    shape.push_back(element_count(contraction_.shape_of(columns)));
    return term.in_order(union_of(union_of(batch, rows), columns)).reshape(shape, context_);
  }

  Tensor spread_over(const Term& term, const Labels& labels) const {
    Shape shape;
    for (const int64_t label : labels) {
      shape.push_back(has(term.labels, label) ? contraction_.sizes.at(label) : 1);
    }
    return term.in_order(filtered(labels, term.labels)).reshape(shape, context_);
  }

  Term product(Term a, Term b, const Labels& needed) const {
    if (without(a.labels, needed).empty()) {
      Term outer = room_for(filtered(needed, union_of(a.labels, b.labels)));
      call("multiply", {spread_over(a, outer.labels), spread_over(b, outer.labels)}, {}, context_,
           {outer.tensor});
      return outer;
    }
    // The term that has the result's last axis goes on the right, which often spares a transpose.
    if (!result_.labels.empty() && has(a.labels, result_.labels.back())) std::swap(a, b);
    const Labels inner = without(a.tensor.size() > b.tensor.size() ? a.labels : b.labels, needed);
    const Labels batch = filtered(needed, filtered(a.labels, b.labels));
    const Labels rows = without(a.labels, b.labels);
    const Labels columns = without(b.labels, a.labels);
    Term sums = room_for(union_of(union_of(batch, rows), columns));
    call("matmul", {as_matrices(a, batch, rows, inner), as_matrices(b, batch, inner, columns)}, {},
         context_, {as_matrices(sums, batch, rows, columns)});
    return sums;
  }

  const Contraction& contraction_;
  const LaunchContext& context_;
  std::vector<Term> terms_;
  Term result_;
};

}  // namespace

Shape Contraction::shape_of(const Labels& labels) const {
  Shape shape;
  for (const int64_t label : labels) shape.push_back(sizes.at(label));
  return shape;
}

void Contraction::run(const LaunchContext& context, const std::vector<Tensor>& tensors,
                      const Tensor& target) const {
  if (std::ranges::any_of(tensors, [](const Tensor& tensor) { return tensor.size() == 0; })) {
    return target.copy_from(scalar_of(target.dtype(), 0), context);
  }
  // Integers wrap around, so those that matmul lacks give the same bits by way of int64.
  const bool is_served = (kFloats | kIndices).contains(target.dtype());
  const Tensor sums =
      is_served ? target : Tensor::empty(DType::int64, target.shape(), target.device());
  std::vector<Term> terms;
  terms.reserve(tensors.size());
  for (size_t i = 0; i < tensors.size(); ++i) {
    terms.push_back(
        simplified(context, {as_dtype(context, tensors[i], sums.dtype()), operands[i]}));
  }
  Lowering(*this, context, std::move(terms), simplified(context, {sums, result})).run();
  if (!is_served) helpers::convert(context, sums, target);
}

void declare_contraction(OpBuilder& builder) {
  builder.family("linalg")
      .composed_of({"reduce_sum", "multiply", "matmul"})
      .helper(helpers::convert);
}

}  // namespace ndops
