#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "core/slots/convolution.h"
#include "core/slots/recurrent.h"
#include "ndops/op.h"

namespace ndops {

/// Views of one direction's weights, in any floating dtype. The biases may be undefined.
struct CellWeights {
  Tensor input;      ///< [inputs, gates * hidden].
  Tensor recurrent;  ///< [hidden, gates * hidden].
  Tensor bias{};
  Tensor recurrent_bias{};
};

/// What one pass over a sequence reads and writes, in float32 or float64.
struct Sequence {
  /// [time, batch, inputs], or batch first.
  Tensor x;
  bool batch_first = false;
  bool backward = false;
  /// Contiguous int64 [batch], or undefined.
  Tensor lengths{};
  /// Each a contiguous [hidden], or undefined: for the input, forget and output gates.
  std::array<Tensor, 3> peepholes{};
  /// Contiguous [batch, hidden], which go from the first state to the last. Only an LSTM has c.
  Tensor h;
  Tensor c{};
  /// [time, batch, hidden] each, with contiguous rows. The traces may be undefined.
  Tensor y;
  std::array<Tensor, kLstmTraces> traces{};
};

/// One direction of a recurrent layer, with its weights packed. All of x is projected in one
/// product; each step is then one product with h (two for gru_reset_before) and one gate kernel.
class Recurrence {
 public:
  /// `x` is the shape of Sequence::x, whose time and batch are not empty. `name` sets these
  /// weights apart from the op's others.
  Recurrence(const PrepareContext& op, std::string_view name, const Cell& cell, const Shape& x,
             bool batch_first, const CellWeights& weights);

  void run(const LaunchContext& context, const Sequence& sequence) const;

  /// Names the slots that this calls.
  static void declare(OpBuilder& builder);

 private:
  Cell cell_;
  int64_t columns_;
  std::shared_ptr<const ConvolutionKernel> project_x_;
  std::shared_ptr<const ConvolutionKernel> project_h_;
  std::shared_ptr<const ConvolutionKernel> project_reset_h_;
};

/// Sets `state` to `initial`, or to zeros if that is undefined.
void start_state(const LaunchContext& context, const Tensor& state, const Tensor& initial);

/// Refuses an input that is given with another shape. `meaning` names the axes.
void require_shape(const OpArguments& op, std::string_view name, const Shape& shape,
                   std::string_view meaning);

/// The attribute, of which 0 means Cell::kNoClip.
double clip_attr(const OpArguments& op, std::string_view name);

}  // namespace ndops
