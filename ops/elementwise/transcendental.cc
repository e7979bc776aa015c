// Exponentials, logarithms, angles and special functions.

#include "ops/elementwise/functor_op.h"

namespace ndops {
namespace {

constexpr std::array kPoint{FunctorInput{"y", "The ordinate."},
                            FunctorInput{"x", "The abscissa. The inputs broadcast together."}};
constexpr std::array kOrderAndX{FunctorInput{"n", "The order: a whole number from 0."},
                                FunctorInput{"x", "The argument. The inputs broadcast together."}};
constexpr std::array kPowerAndStart{
    FunctorInput{"s", "The power: at least 1."},
    FunctorInput{"q", "The first base. The inputs broadcast together."}};
constexpr std::array kShapeAndX{
    FunctorInput{"a", "The shape: above 0."},
    FunctorInput{"x", "The bound: at least 0. The inputs broadcast together."}};
constexpr std::array kShapesAndX{
    FunctorInput{"a", "The first shape: above 0."}, FunctorInput{"b", "The second shape: above 0."},
    FunctorInput{"x", "The bound: from 0 to 1. The inputs broadcast together."}};

}  // namespace

DECLARE_ELEMENTWISE_OP(exp, functors::Exp).doc("Computes e^x.");

DECLARE_ELEMENTWISE_OP(expm1, functors::Expm1).doc("Computes e^x - 1, accurately near 0 too.");

DECLARE_ELEMENTWISE_OP(log, functors::Log).doc("Takes the natural logarithm.");

DECLARE_ELEMENTWISE_OP(log1p, functors::Log1p)
    .alias("Log1p")
    .doc("Computes log(1 + x), accurately near 0 too.");

DECLARE_ELEMENTWISE_OP(xlogy, functors::Xlogy)
    .doc("Computes x log(y), but gives 0 wherever x is 0.");

DECLARE_ELEMENTWISE_OP(sin, functors::Sin).doc("Takes the sine of an angle in radians.");

DECLARE_ELEMENTWISE_OP(cos, functors::Cos).doc("Takes the cosine of an angle in radians.");

DECLARE_ELEMENTWISE_OP(tan, functors::Tan).doc("Takes the tangent of an angle in radians.");

DECLARE_ELEMENTWISE_OP(asin, functors::Asin).doc("Takes the inverse sine, in radians.");

DECLARE_ELEMENTWISE_OP(acos, functors::Acos).doc("Takes the inverse cosine, in radians.");

DECLARE_ELEMENTWISE_OP(atan, functors::Atan).doc("Takes the inverse tangent, in radians.");

DECLARE_ELEMENTWISE_OP(atan2, functors::Atan2, kPoint)
    .alias("tf_atan2")
    .doc("Gives the angle of the point (x, y), from -pi to pi.");

DECLARE_ELEMENTWISE_OP(sinh, functors::Sinh).doc("Takes the hyperbolic sine.");

DECLARE_ELEMENTWISE_OP(cosh, functors::Cosh).doc("Takes the hyperbolic cosine.");

DECLARE_ELEMENTWISE_OP(tanh, functors::Tanh).doc("Takes the hyperbolic tangent.");

DECLARE_ELEMENTWISE_OP(asinh, functors::Asinh).doc("Takes the inverse hyperbolic sine.");

DECLARE_ELEMENTWISE_OP(acosh, functors::Acosh).doc("Takes the inverse hyperbolic cosine.");

DECLARE_ELEMENTWISE_OP(atanh, functors::Atanh).doc("Takes the inverse hyperbolic tangent.");

DECLARE_ELEMENTWISE_OP(erf, functors::Erf).doc("Computes the error function.");

DECLARE_ELEMENTWISE_OP(erfc, functors::Erfc)
    .doc("Computes 1 - erf(x), accurately for large x too.");

DECLARE_ELEMENTWISE_OP(lgamma, functors::Lgamma).doc("Computes log |gamma(x)|.");

DECLARE_ELEMENTWISE_OP(digamma, functors::Digamma)
    .doc("Computes the derivative of lgamma. Negative whole numbers give NaN.");

DECLARE_ELEMENTWISE_OP(polygamma, functors::Polygamma, kOrderAndX)
    .alias("polyGamma")
    .alias("PolyGamma")
    .doc("Computes the n-th derivative of digamma. Other orders give NaN.");

DECLARE_ELEMENTWISE_OP(zeta, functors::Zeta, kPowerAndStart)
    .alias("Zeta")
    .doc(
        "Computes Hurwitz's zeta function, the sum of (q + k)^-s over k from 0. It is NaN where "
        "that is not real or s is below 1.");

DECLARE_ELEMENTWISE_OP(igamma, functors::Igamma, kShapeAndX)
    .doc("Computes the regularised lower incomplete gamma function. It is NaN outside its domain.");

DECLARE_ELEMENTWISE_OP(igammac, functors::Igammac, kShapeAndX)
    .doc("Computes 1 - igamma(a, x), accurately where that is small too.");

DECLARE_ELEMENTWISE_OP(betainc, functors::Betainc, kShapesAndX)
    .alias("BetaInc")
    .alias("betaInc")
    .doc(
        "Computes the regularised incomplete beta function.\n\nIt is NaN outside its domain. Each "
        "power of ten in a + b costs about one of its 15 digits.");

}  // namespace ndops
