#include "blas/output.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "blas/tile-inl.h"
#include "blas/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::blas::HWY_NAMESPACE {
namespace {

template <Activation Kind>
HWY_INLINE Vector<float> activate(Vector<float> x, Vector<float> first, Vector<float> second) {
  const hn::ScalableTag<float> d;
  const auto ramp = [&](Vector<float> slope, Vector<float> offset) HWY_ATTR {
    return clip(hn::MulAdd(x, slope, offset), hn::Zero(d), hn::Set(d, 1));
  };
  switch (Kind) {
    case Activation::leaky_relu:
      return hn::IfThenElse(hn::Lt(x, hn::Zero(d)), hn::Mul(x, first), x);
    case Activation::sigmoid:
      return vector_math::sigmoid(d, x);
    case Activation::tanh:
      return vector_math::tanh(d, x);
    case Activation::silu:
      return vector_math::silu(d, x);
    case Activation::hard_swish:
      return hn::Mul(x, ramp(hn::Set(d, 1.0F / 6), hn::Set(d, 0.5F)));
    case Activation::hard_sigmoid:
      return ramp(first, second);
    case Activation::gelu:
      return vector_math::gelu(d, x);
    case Activation::gelu_tanh:
      return vector_math::gelu_tanh(d, x);
    default:
      return clip(x, first, second);
  }
}

template <Activation Kind>
HWY_FLATTEN void last_pass(const Output<float>& output, std::span<const int64_t> rows,
                           int64_t columns) {
  const hn::ScalableTag<float> d;
  const Vector<float> first = hn::Set(d, output.activator.first);
  const Vector<float> second = hn::Set(d, output.activator.second);
  const Rows<float> values = output.values;
  const Rows<const float> residual = output.late_residual;
  for_each_vector<float>(columns, [&](int64_t column, auto count) HWY_ATTR {
    for (const int64_t row : rows) {
      Vector<float> result = activate<Kind>(load(values[row] + column, count), first, second);
      if (residual) result = hn::Add(result, load(residual[row] + column, count));
      store(result, values[row] + column, count);
    }
  });
}

Output<float>::LastPass float_last_pass(Activation kind) {
  switch (kind) {
    case Activation::leaky_relu:
      return last_pass<Activation::leaky_relu>;
    case Activation::sigmoid:
      return last_pass<Activation::sigmoid>;
    case Activation::tanh:
      return last_pass<Activation::tanh>;
    case Activation::silu:
      return last_pass<Activation::silu>;
    case Activation::hard_swish:
      return last_pass<Activation::hard_swish>;
    case Activation::hard_sigmoid:
      return last_pass<Activation::hard_sigmoid>;
    case Activation::gelu:
      return last_pass<Activation::gelu>;
    case Activation::gelu_tanh:
      return last_pass<Activation::gelu_tanh>;
    default:
      return last_pass<Activation::clip>;
  }
}

}  // namespace
}  // namespace ndops::blas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::blas {

HWY_EXPORT(float_last_pass);

namespace {

void double_last_pass(const Output<double>& output, std::span<const int64_t> rows,
                      int64_t columns) {
  for (const int64_t row : rows) {
    for (int64_t column = 0; column < columns; ++column) {
      double& value = output.values[row][column];
      value = output.activator(value);
      if (output.late_residual) value += output.late_residual[row][column];
    }
  }
}

}  // namespace

template <class T>
Output<T> Output<T>::of(Rows<T> values, const T* bias, Rows<const T> residual,
                        const Epilogue& epilogue) {
  Output output{values, bias};
  const Activator<T> activator = epilogue.activator.as<T>();
  const bool is_late = residual && epilogue.residual_last && !activator.is_identity();
  (is_late ? output.late_residual : output.residual) = residual;
  if (activator.kind == Activation::clip && !is_late) {
    output.lowest = activator.first;
    output.highest = activator.second;
    return output;
  }
  output.activator = activator;
  if constexpr (std::is_same_v<T, float>) {
    output.last_pass = HWY_DYNAMIC_DISPATCH(float_last_pass)(activator.kind);
  } else {
    output.last_pass = double_last_pass;
  }
  return output;
}

template struct Output<float>;
template struct Output<double>;

}  // namespace ndops::blas
#endif
