#include "tests_cpu/support/support.h"

#include <cmath>

#include "core/convert_element.h"

namespace ndops::test {
namespace {

template <class T>
std::vector<T> elements_of(const Tensor& anywhere) {
  const Tensor tensor = anywhere.to(Device{});
  std::vector<T> elements;
  if (tensor.size() == 0) return elements;
  const T* data = tensor.data<T>();
  if (tensor.is_contiguous()) return std::vector<T>(data, data + tensor.size());
  Shape index = Shape::filled(tensor.rank(), 0);
  do {
    int64_t offset = 0;
    for (int axis = 0; axis < tensor.rank(); ++axis) offset += index[axis] * tensor.strides()[axis];
    elements.push_back(data[offset]);
  } while (next_index(index, tensor.shape()));
  return elements;
}

template <class T>
auto plain(const T& value) {
  if constexpr (HalfFloat<T>) {
    return static_cast<float>(value);
  } else {
    return value;
  }
}

template <class T>
bool agree(const T& a, const T& b, double tolerance) {
  if (a == b) return true;
  if constexpr (std::is_arithmetic_v<T>) {
    const auto x = static_cast<double>(a);
    const auto y = static_cast<double>(b);
    return (std::isnan(x) && std::isnan(y)) || (tolerance > 0 && std::abs(x - y) <= tolerance);
  }
  return false;
}

}  // namespace

uint64_t Random::bits() {
  // SplitMix64.
  uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
  return mixed ^ (mixed >> 31);
}

int64_t Random::integer(int64_t low, int64_t high) {
  return low + static_cast<int64_t>(bits() % static_cast<uint64_t>(high - low + 1));
}

double Random::real(double low, double high) {
  return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53;
}

Tensor Random::tensor(DType dtype, const Shape& shape, double low, double high) {
  if (kUnsignedIntegers.contains(dtype) || dtype == DType::boolean) low = std::max(low, 0.0);
  std::vector<double> values(element_count(shape));
  for (double& value : values) {
    value = kFloats.contains(dtype) ? real(low, high) : std::floor(real(low, high + 1));
  }
  return tensor_of(dtype, shape, values);
}

std::vector<DType> dtypes_in(DTypeSet dtypes) {
  std::vector<DType> list;
  for (int i = 0; i < kDTypeCount; ++i) {
    if (dtypes.contains(static_cast<DType>(i))) list.push_back(static_cast<DType>(i));
  }
  return list;
}

Tensor tensor_of(DType dtype, const Shape& shape, const std::vector<double>& values) {
  Tensor tensor = Tensor::empty(dtype, shape);
  REQUIRE_TRUE(std::ssize(values) == tensor.size(), "{} values for {}", values.size(), shape);
  dispatch<kAllDTypes>(dtype, [&]<class T>() {
    T* out = tensor.mutable_data<T>();
    for (const double value : values) {
      if constexpr (std::is_same_v<T, std::string>) {
        *out++ = value == 0 ? "" : fmt::format("{}", value);
      } else {
        *out++ = convert_element<T>(value);
      }
    }
  });
  return tensor;
}

std::vector<double> values_of(const Tensor& tensor) {
  std::vector<double> values;
  dispatch<kNumbersAndBool>(tensor.dtype(), [&]<class T>() {
    for (const T element : elements_of<T>(tensor)) values.push_back(plain(element));
  });
  return values;
}

bool next_index(Shape& index, const Shape& shape) {
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (++index[axis] < shape[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

Tensor scrambled(const Tensor& tensor) {
  if (tensor.rank() == 0 || tensor.size() == 0) return tensor.clone();
  Shape reversed_axes;
  Shape room;
  for (int axis = tensor.rank() - 1; axis >= 0; --axis) {
    reversed_axes.push_back(axis);
    room.push_back(tensor.dim(axis));
  }
  const int64_t first = tensor.dim(0);
  room.back() = 2 * first + 1;
  Tensor view = Tensor::empty(tensor.dtype(), room, tensor.device())
                    .permute(reversed_axes)
                    .slice(0, 2 * first - 1, first, -2);
  view.copy_from(tensor);
  return view;
}

testing::AssertionResult matches(const Tensor& got, const Tensor& expected, double tolerance) {
  if (got.spec() != expected.spec()) {
    return testing::AssertionFailure()
           << fmt::format("got {}, expected {}", got.spec(), expected.spec());
  }
  std::string difference;
  dispatch<kAllDTypes>(got.dtype(), [&]<class T>() {
    const std::vector<T> left = elements_of<T>(got);
    const std::vector<T> right = elements_of<T>(expected);
    for (size_t i = 0; i < left.size() && difference.empty(); ++i) {
      const auto a = plain<T>(left[i]);
      const auto b = plain<T>(right[i]);
      if (!agree(a, b, tolerance)) {
        difference = fmt::format("element {} of {} is {}, expected {}", i, got.spec(), a, b);
      }
    }
  });
  return difference.empty() ? testing::AssertionSuccess()
                            : testing::AssertionFailure() << difference;
}

testing::AssertionResult refuses(FunctionRef<void()> action, std::string_view cause,
                                 ErrorCode code) {
  try {
    action();
  } catch (const Error& error) {
    if (error.code() == code && std::string_view(error.what()).find(cause) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure()
           << fmt::format("refused with code {}: {}", static_cast<int>(error.code()), error.what());
  }
  return testing::AssertionFailure() << "it was accepted";
}

}  // namespace ndops::test
