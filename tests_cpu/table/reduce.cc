#include <cmath>
#include <limits>

#include "tests_cpu/table/literals.h"

namespace ndops::test {
namespace {

Tensor matrix() {
  return Tensor::of<float>({1, -2, 4, -5, 6, 2}, {2, 3});
}

/// The matrix's results by rows and as a whole, and the result of no elements.
std::vector<OpCase> reductions(const std::vector<float>& rows, float whole, float of_nothing) {
  return {
      {{matrix()}, {{"axes", -1}}, {Tensor::of(rows)}, 1e-5},
      {{matrix().permute({1, 0}), Tensor::scalar<int32_t>(0)},
       {{"keep_dims", true}},
       {Tensor::of(rows, {1, 2})},
       1e-5},
      {{matrix()}, {}, {Tensor::scalar(whole)}, 1e-5},
      {{Tensor::empty(DType::float32, {1, 0})}, {{"axes", 1}}, {Tensor::of<float>({of_nothing})}}};
}

std::vector<OpCase> operator+(std::vector<OpCase> cases, const OpCase& more) {
  cases.push_back(more);
  return cases;
}

}  // namespace

OP_CASES(reduce_sum) {
  return reductions({3, 3}, 6, 0) + OpCase{{matrix()}, {{"all_if_no_axes", false}}, {matrix()}} +
         OpCase{{Tensor::of<uint8_t>({200, 100})}, {}, {Tensor::scalar<uint8_t>(44)}};
}
OP_CASES(reduce_mean) {
  return reductions({1, 1}, 1, kNan) +
         OpCase{{Tensor::of<int8_t>({-100, -101})}, {}, {Tensor::scalar<int8_t>(-100)}};
}
OP_CASES(reduce_prod) {
  return reductions({-8, -60}, 480, 1);
}
OP_CASES(reduce_max) {
  return reductions({4, 6}, 6, -kInf) +
         OpCase{{Tensor::of<float>({1, kNan, 2})}, {}, {Tensor::scalar(kNan)}} +
         OpCase{{Tensor::empty(DType::boolean, {0})}, {}, {Tensor::scalar(false)}} +
         OpCase{{Tensor::empty(DType::int16, {0})}, {}, {Tensor::scalar<int16_t>(-32768)}} +
         OpCase{
             {Tensor::of<uint64_t>({1, 1ULL << 63})}, {}, {Tensor::scalar<uint64_t>(1ULL << 63)}};
}
OP_CASES(reduce_min) {
  return reductions({-2, -5}, -5, kInf);
}
OP_CASES(reduce_norm1) {
  return reductions({7, 13}, 20, 0);
}
OP_CASES(reduce_norm2) {
  return reductions({std::sqrt(21.0F), std::sqrt(65.0F)}, std::sqrt(86.0F), 0);
}
OP_CASES(reduce_sqnorm) {
  return reductions({21, 65}, 86, 0) + OpCase{{Tensor::of<int32_t>({3, -4})},
                                              {{"all_if_no_axes", false}},
                                              {Tensor::of<int32_t>({9, 16})}};
}
OP_CASES(reduce_norm_max) {
  return reductions({4, 6}, 6, 0) +
         OpCase{{matrix()}, {{"axes", 0}}, {Tensor::of<float>({5, 6, 4})}};
}
OP_CASES(reduce_logsumexp) {
  const auto first = std::exp(1.0F) + std::exp(-2.0F) + std::exp(4.0F);
  const auto second = std::exp(-5.0F) + std::exp(6.0F) + std::exp(2.0F);
  return reductions({std::log(first), std::log(second)}, std::log(first + second), -kInf) +
         OpCase{{Tensor::of<float>({1000, 0, -kInf, -kInf, kInf, 1}, {3, 2})},
                {{"axes", 1}},
                {Tensor::of<float>({1000, -kInf, kInf})}};
}
OP_CASES(reduce_variance) {
  return reductions({6, 62.0F / 3}, 80.0F / 6, kNan) +
         OpCase{{matrix()}, {{"axes", 1}, {"bias_corrected", true}}, {Tensor::of<float>({9, 31})}};
}
OP_CASES(reduce_stdev) {
  return reductions({std::sqrt(6.0F), std::sqrt(62.0F / 3)}, std::sqrt(80.0F / 6), kNan);
}
OP_CASES(moments) {
  return {
      {{matrix()}, {{"axes", 0}}, {Tensor::of<float>({-2, 2, 3}), Tensor::of<float>({9, 16, 1})}}};
}

OP_CASES(reduce_all) {
  return {{{Tensor::of<bool>({true, true, true, false}, {2, 2})},
           {{"axes", 1}},
           {Tensor::of<bool>({true, false})}},
          {{Tensor::empty(DType::boolean, {0})}, {}, {Tensor::scalar(true)}}};
}
OP_CASES(reduce_any) {
  return {{{Tensor::of<bool>({false, true, false, false}, {2, 2})},
           {{"axes", 0}},
           {Tensor::of<bool>({false, true})}},
          {{Tensor::empty(DType::boolean, {0})}, {}, {Tensor::scalar(false)}}};
}

OP_CASES(argmax) {
  const Tensor ties = Tensor::of<int32_t>({7, 7, 1, 0, 7, 1}, {2, 3});
  return {
      {{matrix()}, {}, {Tensor::scalar<int64_t>(4)}},
      {{ties}, {{"axes", 0}, {"dtype", DType::int32}}, {Tensor::of<int32_t>({0, 0, 0})}},
      {{ties}, {{"axes", 0}, {"last", true}}, {Tensor::of<int64_t>({0, 1, 1})}},
      {{Tensor::of<float>({1, kNan, 9, kNan})}, {{"keep_dims", true}}, {Tensor::of<int64_t>({1})}}};
}
OP_CASES(argmin) {
  return {{{matrix(), Tensor::scalar<int64_t>(1)}, {}, {Tensor::of<int64_t>({1, 0})}}};
}

OP_CASES(cumsum) {
  return {{{matrix()}, {}, {Tensor::of<float>({1, -2, 4, -4, 4, 6}, {2, 3})}},
          {{matrix(), Tensor::scalar<int32_t>(-1)},
           {{"exclusive", true}, {"reverse", true}},
           {Tensor::of<float>({2, 4, 0, 8, 2, 0}, {2, 3})}}};
}
OP_CASES(cumprod) {
  return {{{Tensor::of<int32_t>({2, 3, -4})}, {}, {Tensor::of<int32_t>({2, 6, -24})}},
          {{matrix()},
           {{"axis", 1}, {"exclusive", true}},
           {Tensor::of<float>({1, 1, -2, 1, -5, -30}, {2, 3})}}};
}

}  // namespace ndops::test
