#include "ops/recurrent/gates.h"

#include <algorithm>
#include <string>

namespace ndops {
namespace {

struct NamedActivation {
  std::string_view name;
  GateActivation defaults;
  /// 1 if it takes an alpha, and 2 if a beta too.
  int parameters = 0;
};

constexpr std::array<NamedActivation, 11> kActivations{{
    {"sigmoid", {GateFunction::sigmoid}},
    {"tanh", {GateFunction::tanh}},
    {"relu", {GateFunction::relu}},
    {"softsign", {GateFunction::softsign}},
    {"softplus", {GateFunction::softplus}},
    {"elu", {GateFunction::elu, 1}, 1},
    {"leaky_relu", {GateFunction::leaky_relu, 0.01}, 1},
    {"thresholded_relu", {GateFunction::thresholded_relu, 1}, 1},
    {"affine", {GateFunction::affine, 1, 0}, 2},
    {"scaled_tanh", {GateFunction::scaled_tanh, 1, 1}, 2},
    {"hard_sigmoid", {GateFunction::hard_sigmoid, 0.2, 0.5}, 2},
}};

/// "sigmoid, ..., elu (1), ..."
std::string listed_activations() {
  std::string text;
  for (const auto& [name, defaults, parameters] : kActivations) {
    text += fmt::format("{}{}", text.empty() ? "" : ", ", name);
    if (parameters == 1) text += fmt::format(" ({})", defaults.alpha);
    if (parameters == 2) text += fmt::format(" ({}, {})", defaults.alpha, defaults.beta);
  }
  return text;
}

}  // namespace

void declare_lstm_gate_order(OpBuilder& builder, LstmGateOrder default_order) {
  builder.attr("gate_order", default_order,
               "The order of the blocks of columns for the input (i), forget (f) and output (o) "
               "gates and the candidate (g). PyTorch and Keras use ifgo, ONNX iofg, and "
               "TensorFlow 1 igfo.");
}

Cell cell_in_order(const OpArguments& op, CellKind kind) {
  Cell cell{.kind = kind};
  if (kind == CellKind::simple) return cell;
  const auto& order = op.attr<std::string>("gate_order");
  const auto place = [&](const char* letters) {
    return static_cast<int>(std::min(order.find_first_of(letters), order.size()));
  };
  cell.input = place("ir");
  cell.forget = place("fz");
  cell.candidate = place("gn");
  cell.output = place("o");
  return cell;
}

void declare_activations(OpBuilder& builder, std::string_view default_names,
                         std::string_view roles) {
  builder
      .attr("activations", std::string(default_names),
            fmt::format("{} Twice as many names give the backward direction its own. They are, "
                        "with their default alpha and beta: {}.",
                        roles, listed_activations()))
      .attr("alphas", FloatList(), "Taken in turn by the activations that have an alpha.")
      .attr("betas", FloatList(), "Taken in turn by the activations that have a beta.");
}

std::vector<GateActivation> activations_of(const OpArguments& op) {
  const std::string_view names = op.attr<std::string>("activations");
  const auto& alphas = op.attr<FloatList>("alphas");
  const auto& betas = op.attr<FloatList>("betas");
  auto alpha = alphas.begin();
  auto beta = betas.begin();
  std::vector<GateActivation> activations;
  for (size_t start = 0; start <= names.size();) {
    const std::string_view name = names.substr(start, names.find(',', start) - start);
    start += name.size() + 1;
    const auto* const found = std::ranges::find(kActivations, name, &NamedActivation::name);
    REQUIRE_TRUE(found != kActivations.end(), "'{}' is not one of the activations {}", name,
                 listed_activations());
    GateActivation& activation = activations.emplace_back(found->defaults);
    if (found->parameters >= 1 && alpha != alphas.end()) activation.alpha = *alpha++;
    if (found->parameters == 2 && beta != betas.end()) activation.beta = *beta++;
  }
  return activations;
}

}  // namespace ndops
