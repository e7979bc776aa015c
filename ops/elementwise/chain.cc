#include "ops/elementwise/chain.h"

#include <map>
#include <vector>

#include "core/slots/elementwise_chain.h"
#include "core/text.h"
#include "ops/elementwise/functor_op.h"

namespace ndops {
namespace {

using helpers::ChainLink;

/// The ops that networks chain. None can refuse a float.
const std::map<std::string_view, FunctorTraits>& linkable() {
  using namespace functors;
  static const auto* const all = [] {
    FunctorTraits clip = kFunctorTraits<Clip>;
    clip.attributes = {"min", "max"};
    return new std::map<std::string_view, FunctorTraits>{
        {"abs", kFunctorTraits<Abs>},
        {"add", kFunctorTraits<Add>},
        {"clip", clip},
        {"divide", kFunctorTraits<Divide>},
        {"elu", kFunctorTraits<Elu>},
        {"erf", kFunctorTraits<Erf>},
        {"exp", kFunctorTraits<Exp>},
        {"gelu", kFunctorTraits<Gelu>},
        {"gelu_tanh", kFunctorTraits<GeluTanh>},
        {"hard_sigmoid", kFunctorTraits<HardSigmoid>},
        {"hard_swish", kFunctorTraits<HardSwish>},
        {"leaky_relu", kFunctorTraits<LeakyRelu>},
        {"log", kFunctorTraits<Log>},
        {"maximum", kFunctorTraits<Maximum>},
        {"minimum", kFunctorTraits<Minimum>},
        {"mish", kFunctorTraits<Mish>},
        {"multiply", kFunctorTraits<Multiply>},
        {"neg", kFunctorTraits<Negate>},
        {"prelu", kFunctorTraits<Prelu>},
        {"reciprocal", kFunctorTraits<Reciprocal>},
        {"relu", kFunctorTraits<Relu>},
        {"relu6", kFunctorTraits<Relu6>},
        {"rsqrt", kFunctorTraits<Rsqrt>},
        {"sigmoid", kFunctorTraits<Sigmoid>},
        {"silu", kFunctorTraits<Silu>},
        {"softplus", kFunctorTraits<Softplus>},
        {"sqrt", kFunctorTraits<Sqrt>},
        {"square", kFunctorTraits<Square>},
        {"subtract", kFunctorTraits<Subtract>},
        {"tanh", kFunctorTraits<Tanh>},
    };
  }();
  return *all;
}

struct Chain final : Kernel {
  explicit Chain(const OpArguments& op) {
    auto operand = op.attr<IntList>("operands").begin();
    auto parameter = op.attr<FloatList>("parameters").begin();
    for (const std::string_view name : split(op.attr<std::string>("ops"), ',')) {
      const FunctorTraits& functor = linkable().at(name);
      ChainLink link{{functor.index, {parameter[0], parameter[1]}}, functor.arity, {}};
      for (int k = 0; k < functor.arity; ++k) link.operands.at(k) = static_cast<int>(*operand++);
      links.push_back(link);
      parameter += 2;
    }
  }

  std::vector<ChainLink> links;
};

void infer_shape(ShapeContext& op) {
  Shape shape;
  for (int i = 0; i < op.input_count("x"); ++i)
    shape = broadcast_shapes(shape, op.input("x", i).shape);
  op.set_output("result", DType::float32, shape);
}

void run(OpContext& op) {
  const std::vector<ChainLink>& links = op.kernel<Chain>().links;
  const Tensor& result = op.output("result");
  SmallVector<const Tensor*, kMaxChainInputs> inputs;
  for (int i = 0; i < op.input_count("x"); ++i) inputs.push_back(&op.input("x", i));
  if (helpers::elementwise_chain.serves(op.launch().device.type)) {
    return helpers::elementwise_chain(op.launch(), links, inputs, result);
  }
  // Later links may still read an input that the result overwrites.
  const Tensor between = Tensor::empty(result.dtype(), result.shape(), result.device());
  for (const ChainLink& link : links) {
    SmallVector<const Tensor*, 2> operands;
    for (const int operand : std::span(link.operands).first(link.arity)) {
      operands.push_back(operand == ChainLink::kPrevious ? &between : inputs[operand]);
    }
    helpers::elementwise(op.launch(), link.functor, DType::float32, operands,
                         &link == &links.back() ? result : between);
  }
}

}  // namespace

const OpDef& elementwise_chain_op() {
  static const auto* const op = new OpDef{
      .name = "elementwise_chain",
      .inputs =
          {{.name = "x", .arity = Arity::variadic, .dtypes = {DType::float32}, .in_place = true}},
      .attributes = {{.name = "ops", .type = AttrType::string},
                     {.name = "operands", .type = AttrType::int_list},
                     {.name = "parameters", .type = AttrType::float_list}},
      .outputs = {{.name = "result", .dtypes = {DType::float32}, .any_strides = true}},
      .elementwise = true,
      .helpers = {&helpers::elementwise},
      .infer_shapes = infer_shape,
      .prepare = [](PrepareContext& call) -> std::shared_ptr<const Kernel> {
        return std::make_shared<Chain>(call);
      },
      .run = run};
  return *op;
}

const std::array<std::string_view, 2>* chain_parameters(std::string_view link) {
  const auto found = linkable().find(link);
  return found == linkable().end() ? nullptr : &found->second.attributes;
}

}  // namespace ndops
