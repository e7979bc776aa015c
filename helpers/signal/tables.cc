#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/slots/signal.h"

namespace ndops::cpu {
namespace {

void cosine_window(const LaunchContext& /*context*/, std::span<const double> terms, int64_t period,
                   const Tensor& window) {
  double* const values = window.mutable_data<double>();
  for (int64_t n = 0; n < window.size(); ++n) {
    // A symmetric window of one sample is its own peak.
    const double angle = period == 0 ? std::numbers::pi : 2 * std::numbers::pi * n / period;
    values[n] = 0;
    for (size_t k = 0; k < terms.size(); ++k) values[n] += terms[k] * std::cos(k * angle);
  }
}

void mel_weights(const LaunchContext& /*context*/, const helpers::MelBands& bands,
                 const Tensor& weights) {
  // The mel scale is a multiple of log(1 + hertz / 700), and the multiple cancels.
  constexpr double kKnee = 700;
  const int64_t count = weights.dim(1);
  const double lowest = std::log1p(bands.lower_hertz / kKnee);
  const double step = (std::log1p(bands.upper_hertz / kKnee) - lowest) / (count + 2);
  const auto bin_of = [&](int64_t edge) {
    const double hertz = edge == 0 ? bands.lower_hertz : kKnee * std::expm1(lowest + edge * step);
    return std::floor((bands.fft_length + 1.0) * hertz / bands.sample_rate);
  };
  double* const values = weights.mutable_data<double>();
  for (int64_t band = 0; band < count; ++band) {
    const double left = bin_of(band);
    const double peak = bin_of(band + 1);
    const double right = bin_of(band + 2);
    for (int64_t bin = 0; bin < weights.dim(0); ++bin) {
      const double foot = bin < peak ? left : right;
      const double height = bin == peak ? 1 : foot == peak ? 0 : (bin - foot) / (peak - foot);
      values[bin * count + band] = std::max(0.0, height);
    }
  }
}

}  // namespace

REGISTER_HELPER(helpers::cosine_window, cpu, cosine_window);
REGISTER_HELPER(helpers::mel_weights, cpu, mel_weights);

}  // namespace ndops::cpu
