#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/host_device.h"
#include "ndops/dtype.h"
#include "ndops/helper_slot.h"

namespace ndops {

enum class GateFunction : uint8_t {
  sigmoid,
  tanh,
  relu,
  softsign,
  softplus,
  elu,
  leaky_relu,
  thresholded_relu,
  affine,
  scaled_tanh,
  hard_sigmoid,
};

struct GateActivation {
  GateFunction function = GateFunction::tanh;
  double alpha = 0;
  double beta = 0;

  /// NaN gives NaN.
  template <class T>
  NDOPS_HOST_DEVICE T operator()(T x) const {
    const auto a = static_cast<T>(alpha);
    const auto b = static_cast<T>(beta);
    switch (function) {
      case GateFunction::sigmoid:
        return 1 / (1 + std::exp(-x));
      case GateFunction::tanh:
        return std::tanh(x);
      case GateFunction::relu:
        return x < 0 ? 0 : x;
      case GateFunction::softsign:
        return x / (1 + std::abs(x));
      case GateFunction::softplus:
        return (x < 0 ? 0 : x) + std::log1p(std::exp(-std::abs(x)));
      case GateFunction::elu:
        return x < 0 ? a * std::expm1(x) : x;
      case GateFunction::leaky_relu:
        return x < 0 ? a * x : x;
      case GateFunction::thresholded_relu:
        return x < a ? 0 : x;
      case GateFunction::affine:
        return a * x + b;
      case GateFunction::scaled_tanh:
        return a * std::tanh(b * x);
      case GateFunction::hard_sigmoid:
        break;
    }
    const T line = a * x + b;
    return line < 0 ? 0 : line > 1 ? 1 : line;
  }
};

/// With p the projection of x and q that of h, f, g and t the activations of Cell, and [] a gate's
/// columns. Peepholes add a multiple of c to a gate: the new c for `output`, else the old.
enum class CellKind : uint8_t {
  /// h = f(p + q).
  simple,
  /// c = f([forget]) c + f([input]) g([candidate]), and h = f([output]) t(c), where [] is of p + q.
  lstm,
  /// With z = f([update]) and r = f([reset]), h = z h + (1 - z) g(p[candidate] + r q[candidate]).
  gru_reset_after,
  /// Writes r h to y and leaves h, for the product that gru_reset_before takes as q[candidate].
  gru_reset,
  /// As gru_reset_after, without the factor r.
  gru_reset_before,
};

/// Rows of float32 or float64, `stride` elements apart.
struct CellRows {
  void* data = nullptr;
  int64_t stride = 0;

  template <class T>
  NDOPS_HOST_DEVICE T* row(int64_t index) const {
    return static_cast<T*>(data) + index * stride;
  }
};

/// What a recurrent cell computes from its matrix products.
struct Cell {
  static constexpr double kNoClip = std::numeric_limits<double>::infinity();

  CellKind kind = CellKind::simple;
  /// The place of each gate's block of columns. A GRU's update gate is its `forget`, and its reset
  /// gate its `input`.
  int input = 0;
  int forget = 0;
  int candidate = 0;
  int output = 0;
  GateActivation gate_activation{GateFunction::sigmoid};
  GateActivation candidate_activation{};
  GateActivation output_activation{};
  /// Bounds the arguments of the first two activations.
  double clip = kNoClip;
  /// Bounds c.
  double cell_clip = kNoClip;
  double forget_bias = 0;
  /// Whether the forget gate is 1 less the input gate.
  bool coupled = false;
};

/// What an LSTM works out on its way to h, in the order of lstm_block_cell's outputs.
inline constexpr int kLstmTraces = 6;

/// One step of a cell over a batch, on the device's memory.
struct CellStep {
  Cell cell;
  DType dtype;
  int64_t batch;
  int64_t hidden;
  /// A row whose length is not above `time` keeps its state, and gives zeros. May be null.
  const int64_t* lengths = nullptr;
  int64_t time = 0;

  CellRows projected{};
  CellRows recurrent{};
  /// A GRU's q[candidate].
  CellRows recurrent_candidate{};
  /// [hidden] each, for the input, forget and output gates; or null.
  std::array<const void*, 3> peepholes{};
  /// The state, which is updated in place.
  CellRows h{};
  CellRows c{};
  CellRows y{};
  /// The input gate, c, the forget and output gates, g([candidate]) and t(c); or null.
  std::array<CellRows, kLstmTraces> traces{};
};

namespace helpers {

NDOPS_API inline constinit HelperSlot<void(const CellStep& step)> step_cell{"step_cell",
                                                                            InCudaPlugin{}};

}  // namespace helpers
}  // namespace ndops
