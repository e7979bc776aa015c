// Stockham's passes over separate real and imaginary parts; core/fourier.h has the method. Several
// signals are interleaved, so that even the first pass works on whole vectors.

#include <algorithm>
#include <utility>

#include "core/allocator.h"
#include "core/slots/signal.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "blas/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

struct Parts {
  double* re;
  double* im;
};

/// A pass over what remains to be done: `stride` interleaved transforms of `radix * groups`.
struct Pass {
  const FourierJob& job;
  Parts from;
  Parts to;
  int64_t groups;
  int64_t stride;
};

/// A transform of Radix elements, in place. `roots` are those of unity for that size.
template <int Radix, class D, class V>
HWY_INLINE void butterfly(D d, const Complex* roots, V* re, V* im) {
  const auto sum_and_difference = [&](int a, int b) HWY_ATTR {
    re[b] = std::exchange(re[a], re[a] + re[b]) - re[b];
    im[b] = std::exchange(im[a], im[a] + im[b]) - im[b];
  };
  if constexpr (Radix == 2) {
    sum_and_difference(0, 1);
  } else if constexpr (Radix == 4) {
    sum_and_difference(0, 2);
    sum_and_difference(1, 3);
    const V turned_re = im[3];
    im[3] = hn::Neg(re[3]);
    re[3] = turned_re;
    sum_and_difference(0, 1);
    sum_and_difference(2, 3);
    std::swap(re[1], re[2]);
    std::swap(im[1], im[2]);
  } else {
    // Elements j and Radix - j meet conjugate roots: their sum takes the cosine, and their
    // difference the sine.
    constexpr int kPairs = Radix / 2;
    V old_re[Radix];
    V old_im[Radix];
    NDOPS_UNROLL for (int j = 1; j <= kPairs; ++j) sum_and_difference(j, Radix - j);
    NDOPS_UNROLL for (int j = 0; j < Radix; ++j) {
      old_re[j] = re[j];
      old_im[j] = im[j];
    }
    NDOPS_UNROLL for (int k = 1; k <= kPairs; ++k) {
      re[0] = re[0] + old_re[k];
      im[0] = im[0] + old_im[k];
      re[k] = old_re[0];
      im[k] = old_im[0];
      re[Radix - k] = im[Radix - k] = hn::Zero(d);
      NDOPS_UNROLL for (int j = 1; j <= kPairs; ++j) {
        const V cosine = hn::Set(d, roots[j * k % Radix].re);
        const V sine = hn::Set(d, roots[j * k % Radix].im);
        re[k] = hn::MulAdd(cosine, old_re[j], re[k]);
        im[k] = hn::MulAdd(cosine, old_im[j], im[k]);
        re[Radix - k] = hn::NegMulAdd(sine, old_im[Radix - j], re[Radix - k]);
        im[Radix - k] = hn::MulAdd(sine, old_re[Radix - j], im[Radix - k]);
      }
      sum_and_difference(k, Radix - k);
    }
  }
}

/// The interleaved transforms from `begin` to `end`, which are whole vectors of D.
template <int Radix, class D>
HWY_NOINLINE void run_columns(D d, const Pass& pass, int64_t begin, int64_t end) {
  using V = hn::Vec<D>;
  const auto [job, from, to, groups, stride] = pass;
  const int64_t root_step = job.size / (Radix * groups);
  Complex roots[Radix];
  for (int j = 0; j < Radix; ++j) roots[j] = job.roots[j * (job.size / Radix)];
  for (int64_t group = 0; group < groups; ++group) {
    Complex twiddles[Radix];
    NDOPS_UNROLL for (int k = 1; k < Radix; ++k) twiddles[k] = job.roots[group * k * root_step];
    for (int64_t column = begin; column < end; column += hn::Lanes(d)) {
      V re[Radix];
      V im[Radix];
      NDOPS_UNROLL for (int j = 0; j < Radix; ++j) {
        const int64_t at = column + stride * (group + j * groups);
        re[j] = hn::LoadU(d, from.re + at);
        im[j] = hn::LoadU(d, from.im + at);
      }
      butterfly<Radix>(d, roots, re, im);
      NDOPS_UNROLL for (int k = 0; k < Radix; ++k) {
        const int64_t at = column + stride * (Radix * group + k);
        const V cosine = hn::Set(d, twiddles[k].re);
        const V sine = hn::Set(d, twiddles[k].im);
        hn::StoreU(k == 0 ? re[k] : hn::MulSub(re[k], cosine, im[k] * sine), d, to.re + at);
        hn::StoreU(k == 0 ? im[k] : hn::MulAdd(re[k], sine, im[k] * cosine), d, to.im + at);
      }
    }
  }
}

template <int Radix>
void run_fourier_pass(const Pass& pass) {
  const hn::ScalableTag<double> d;
  const int64_t whole = pass.stride - pass.stride % hn::Lanes(d);
  if (whole > 0) run_columns<Radix>(d, pass, 0, whole);
  if (whole < pass.stride) run_columns<Radix>(hn::CappedTag<double, 1>(), pass, whole, pass.stride);
}

/// Transforms `width` interleaved signals. The two buffers may change places.
void transform(const FourierJob& job, int64_t width, Parts& data, Parts& spare) {
  for (int64_t rest = job.size, stride = width; rest > 1; std::swap(data, spare)) {
    const int radix = next_radix(rest);
    rest /= radix;
    const auto run = radix == 4   ? run_fourier_pass<4>
                     : radix == 2 ? run_fourier_pass<2>
                     : radix == 3 ? run_fourier_pass<3>
                     : radix == 5 ? run_fourier_pass<5>
                                  : run_fourier_pass<7>;
    run({job, data, spare, rest, stride});
    stride *= radix;
  }
}

template <class T>
void transform_tiles(const FourierJob& shared_job, int64_t tile, int64_t begin, int64_t end) {
  const FourierJob job = shared_job;  // The compiler then knows that no store changes it.
  // The gap keeps the four arrays out of each other's cache sets.
  constexpr int64_t kGap = 72;
  const int64_t room = job.size * tile + kGap;
  const Scratch<double> scratch(4 * room);
  Parts data{scratch.data(), scratch.data() + room};
  Parts spare{scratch.data() + 2 * room, scratch.data() + 3 * room};
  for (int64_t first = begin; first < end; first += tile) {
    const int64_t width = std::min(tile, end - first);
    for (int64_t i = 0; i < width; ++i) {
      const T* const input = job.start_of<T>(job.input, first + i);
      for (int64_t k = 0; k < job.size; ++k) {
        const Complex value = job.read(input, k);
        data.re[k * width + i] = value.re;
        data.im[k * width + i] = value.im;
      }
    }
    transform(job, width, data, spare);
    if (job.filter != nullptr) {
      for (int64_t k = 0; k < job.size; ++k) {
        for (int64_t at = k * width; at < (k + 1) * width; ++at) {
          const Complex value = Complex{data.re[at], data.im[at]} * job.filter[k];
          data.re[at] = value.re;
          data.im[at] = -value.im;
        }
      }
      transform(job, width, data, spare);
    }
    for (int64_t i = 0; i < width; ++i) {
      T* const output = job.start_of<T>(job.output, first + i);
      for (int64_t k = 0; k < job.output.samples; ++k) {
        job.write(output, k, {data.re[k * width + i], data.im[k * width + i]});
      }
    }
  }
}

void transform_range(const FourierJob& job, int64_t tile, int64_t begin, int64_t end) {
  if (job.dtype == DType::float32) return transform_tiles<float>(job, tile, begin, end);
  transform_tiles<double>(job, tile, begin, end);
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {
namespace {

HWY_EXPORT(transform_range);

void fourier(const LaunchContext& context, const FourierJob& job) {
  constexpr int64_t kWidestVector = 8;
  constexpr int64_t kLongestInterleaved = 4096;  // Its buffers take 1 MiB.
  constexpr int64_t kGrainSamples = 8192;
  const int64_t count = job.outer * job.inner;
  const int64_t tile = job.size <= kLongestInterleaved ? std::min(kWidestVector, count) : 1;
  context.parallel_for(ceil_divide(count, tile), ceil_divide(kGrainSamples, tile * job.size),
                       [&](int64_t begin, int64_t end) {
                         HWY_DYNAMIC_DISPATCH(transform_range)
                         (job, tile, begin * tile, std::min(end * tile, count));
                       });
}

}  // namespace

REGISTER_HELPER(helpers::fourier, cpu, fourier);

}  // namespace ndops::cpu
#endif
