#pragma once

#include <vector>

#include "core/slots/recurrent.h"
#include "ndops/op.h"

// The attributes that say how a cell's gates are laid out and activated.

namespace ndops {

enum class LstmGateOrder : uint8_t { ifgo, iofg, igfo };

template <>
struct Choices<LstmGateOrder> {
  static constexpr std::string_view kName = "LstmGateOrder";
  static constexpr std::array kValues{"ifgo", "iofg", "igfo"};
};

enum class GruGateOrder : uint8_t { zrn, rzn };

template <>
struct Choices<GruGateOrder> {
  static constexpr std::string_view kName = "GruGateOrder";
  static constexpr std::array kValues{"zrn", "rzn"};
};

/// Declares the attribute gate_order of an LSTM.
void declare_lstm_gate_order(OpBuilder& builder, LstmGateOrder default_order);

/// A cell of this kind with its gates in the op's gate_order.
Cell cell_in_order(const OpArguments& op, CellKind kind);

/// Declares the attributes activations, alphas and betas. `roles` says what each name is for.
void declare_activations(OpBuilder& builder, std::string_view default_names,
                         std::string_view roles);

std::vector<GateActivation> activations_of(const OpArguments& op);

}  // namespace ndops
