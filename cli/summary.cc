#include "cli/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <type_traits>

namespace ndops::cli {
namespace {

constexpr int64_t kMostValuesShown = 128;
constexpr int64_t kPreviewLength = 8;

/// The value in a type that fmt prints and C++ compares.
template <class T>
auto plain(const T& value) {
  if constexpr (std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>) {
    return static_cast<float>(value);
  } else {
    return value;
  }
}

template <class T>
std::string format_values(std::span<const T> values) {
  std::string text;
  for (const T& value : values) {
    if (!text.empty()) text += ", ";
    // Strings are escaped, so that what a file holds cannot steer the terminal.
    if constexpr (std::is_same_v<T, std::string>) {
      text += fmt::format("{:?}", value);
    } else {
      text += fmt::to_string(plain(value));
    }
  }
  return text;
}

/// The least, greatest and mean of the values that are numbers, and a count of those that are not.
template <class T>
std::string format_range(std::span<const T> values) {
  auto least = plain(T{});
  auto greatest = least;
  double sum = 0;
  int64_t numbers = 0;
  for (const T& element : values) {
    const auto value = plain(element);
    if (std::isnan(static_cast<double>(value))) continue;
    least = numbers == 0 ? value : std::min(least, value);
    greatest = numbers == 0 ? value : std::max(greatest, value);
    sum += value;
    ++numbers;
  }
  if (numbers == 0) return ", all NaN";
  const int64_t nans = std::ssize(values) - numbers;
  return fmt::format(", min {}, max {}, mean {:.6g}{}", least, greatest, sum / numbers,
                     nans > 0 ? fmt::format(", {} NaN", nans) : "");
}

template <class T>
std::string describe_values(const Tensor& dense) {
  const std::span<const T> values(dense.data<T>(), dense.size());
  if (dense.rank() == 0) return " = " + format_values(values);
  std::string text;
  if (dense.size() > kMostValuesShown) {
    if constexpr (!std::is_same_v<T, std::string>) text = format_range(values);
    return fmt::format("{}\n  {}, ...", text, format_values(values.first(kPreviewLength)));
  }
  for (int64_t row = 0; row < dense.size(); row += dense.dim(-1)) {
    text += fmt::format("\n  [{}]", format_values(values.subspan(row, dense.dim(-1))));
  }
  return text;
}

}  // namespace

std::string summarize(const Tensor& tensor) {
  std::string text = to_string(tensor.spec());
  dispatch<kAllDTypes>(tensor.dtype(),
                       [&]<class T>() { text += describe_values<T>(tensor.contiguous()); });
  return text;
}

}  // namespace ndops::cli
