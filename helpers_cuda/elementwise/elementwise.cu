// A kernel for each functor and dtype. Inputs of other dtypes are converted first.

#include "core/slots/elementwise.h"

#include <array>
#include <optional>
#include <utility>

#include "core/functors.h"
#include "helpers_cuda/elementwise/operand.cuh"
#include "helpers_cuda/kernels/convert.cuh"

namespace ndops::cuda {
namespace {

constexpr DTypeSet kKernelTypes = functors::kComputeTypes | kFloats;

template <class T>
using Compute = std::conditional_t<HalfFloat<T>, float, T>;

template <class F, class T>
constexpr bool kIsHot = F::kHotTypes.contains(kDTypeOf<Compute<T>>);

/// Half floats are common on a card, so hot functors widen and narrow them in registers.
template <class F, class T>
constexpr bool kHasKernel = functors::kHasKernel<F, Compute<T>> && (!HalfFloat<T> || kIsHot<F, T>);

template <class F, class T>
constexpr int kPackSize = kIsHot<F, T> ? kPackBytes / sizeof(T) : 1;

/// The type in which input K lies: select's condition stays a byte an element.
template <class F, class T, size_t K>
using Input = std::conditional_t<std::is_same_v<F, functors::Select> && K == 0, bool, T>;

template <class F, class T>
using Output = std::conditional_t<std::is_same_v<functors::Result<F, Compute<T>>, bool>, bool, T>;

struct Arguments {
  Operand inputs[functors::kMaxArity];
  void* output;
  int64_t size;
  /// Set when a partial functor refuses an element.
  int* refused;
  functors::Parameters parameters;
};

template <class F, class T, class... Values>
__device__ Output<F, T> apply(const F& functor, int* refused, Values... values) {
  if constexpr (functors::Partial<F>) {
    if (F::refuses(convert_on_card<Compute<T>>(values)...)) atomicOr(refused, 1);
  }
  return convert_on_card<Output<F, T>>(functor(convert_on_card<Compute<T>>(values)...));
}

template <class F, class T, size_t... Ks, class... Packs>
__device__ auto apply_to_packs(const F& functor, int* refused,
                               std::index_sequence<Ks...> /*inputs*/, Packs... packs) {
  Pack<Stored<Output<F, T>>, kPackSize<F, T>> results;
#pragma unroll
  for (int i = 0; i < results.kSize; ++i) {
    results[i] = apply<F, T>(functor, refused, static_cast<Input<F, T, Ks>>(packs[i])...);
  }
  return results;
}

template <class F, class T, size_t... Ks>
__global__ void map_packs(Arguments arguments) {
  constexpr int kSize = kPackSize<F, T>;
  const F functor = functors::with_parameters<F>(arguments.parameters);
  for (const int64_t pack : thread_items(ceil_divide(arguments.size, kSize))) {
    const int64_t first = pack * kSize;
    const int64_t count = arguments.size - first;
    apply_to_packs<F, T>(
        functor, arguments.refused, std::index_sequence<Ks...>(),
        arguments.inputs[Ks].template load<Stored<Input<F, T, Ks>>, kSize>(first, count)...)
        .store_some(static_cast<Stored<Output<F, T>>*>(arguments.output) + first, count);
  }
}

struct FunctorKernel {
  void (*run)(Arguments) = nullptr;
  std::array<DType, functors::kMaxArity> inputs{};
  DType output{};
  int pack_size = 0;
  /// Empty unless the functor may refuse.
  std::string_view refusal{};
};

template <class F, size_t... Ks>
FunctorKernel kernel_of(DType dtype, std::index_sequence<Ks...> /*inputs*/) {
  FunctorKernel kernel;
  dispatch<kKernelTypes>(dtype, [&]<class T>() {
    if constexpr (kHasKernel<F, T>) {
      kernel = {map_packs<F, T, Ks...>,
                {kDTypeOf<Input<F, T, Ks>>...},
                kDTypeOf<Output<F, T>>,
                kPackSize<F, T>};
      if constexpr (functors::Partial<F>) {
        if (F::template kMayRefuse<Compute<T>>) kernel.refusal = F::kRefusal;
      }
    }
  });
  return kernel;
}

template <class F>
FunctorKernel kernel_of(DType dtype) {
  return kernel_of<F>(dtype, std::make_index_sequence<F::kArity>());
}

template <class... Fs>
FunctorKernel find_kernel(int functor, DType dtype, std::tuple<Fs...>* /*all*/) {
  static constexpr std::array<FunctorKernel (*)(DType), sizeof...(Fs)> kFinders{kernel_of<Fs>...};
  FunctorKernel kernel = kFinders[functor](dtype);
  if (kernel.run == nullptr) kernel = kFinders[functor](functors::compute_dtype(dtype));
  if (kernel.run == nullptr) fail(ErrorCode::unsupported, "there is no kernel for {}", dtype);
  return kernel;
}

/// As on the CPU, an input goes straight to the compute type: rounding it to a half float on the
/// way would change the result.
DType kernel_dtype(DType common, std::span<const Tensor* const> inputs) {
  const bool all_exact = std::all_of(inputs.begin(), inputs.end(), [&](const Tensor* input) {
    return input->dtype() == common || input->dtype() == DType::boolean;
  });
  return all_exact && kKernelTypes.contains(common) ? common : functors::compute_dtype(common);
}

Tensor converted(const LaunchContext& context, const Tensor& input, DType dtype) {
  if (input.dtype() == dtype) return input;
  Tensor result = Tensor::empty(dtype, input.shape(), context.device);
  helpers::convert(context, input, result);
  return result;
}

void elementwise(const LaunchContext& context, const helpers::FunctorCall& functor, DType common,
                 std::span<const Tensor* const> inputs, const Tensor& output) {
  if (output.size() == 0) return;
  const DType dtype = kernel_dtype(common, inputs);
  const FunctorKernel kernel =
      find_kernel(functor.index, dtype, static_cast<functors::All*>(nullptr));
  const bool is_direct = kernel.output == output.dtype() && output.is_contiguous();
  const Tensor results =
      is_direct ? output : Tensor::empty(kernel.output, output.shape(), context.device);

  Arguments arguments{{}, results.mutable_bytes(), results.size(), nullptr, functor.parameters};
  std::array<Tensor, functors::kMaxArity> operands;
  for (size_t k = 0; k < inputs.size(); ++k) {
    operands[k] = converted(context, *inputs[k], kernel.inputs[k]);
    arguments.inputs[k] = Operand(context, operands[k], results, kernel.pack_size);
  }
  std::optional<DeviceScratch<int>> refused;
  if (!kernel.refusal.empty()) {
    refused.emplace(context, 1).fill_bytes(context, 0);
    arguments.refused = refused->data();
  }
  launch(context, thread_for_each(ceil_divide(results.size(), kernel.pack_size)), kernel.run,
         arguments);
  if (!output.is_contiguous()) {
    helpers::copy(context, converted(context, results, output.dtype()), output);
  } else if (!is_direct) {
    helpers::convert(context, results, output);
  }
  REQUIRE_TRUE(!refused || refused->read(context) == 0, "{}", kernel.refusal);
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::elementwise, elementwise);

}  // namespace ndops::cuda
