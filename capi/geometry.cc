#include <algorithm>
#include <array>

#include "capi/boundary.h"

using namespace ndops;
using namespace ndops::capi;

namespace {

/// Calls `function.operator()<T>()` with Window or Padding.
template <class Function>
void dispatch_kind(int32_t kind, const Function& function) {
  REQUIRE_TRUE(kind == NDOPS_WINDOW || kind == NDOPS_PADDING, "{} is not a kind of geometry", kind);
  if (kind == NDOPS_WINDOW) {
    function.template operator()<Window>();
  } else {
    function.template operator()<Padding>();
  }
}

/// How an axis of T lies in an array of fields.
template <class T>
struct Fields;

template <>
struct Fields<Window> {
  using Axis = std::array<int64_t, NDOPS_WINDOW_FIELDS>;
  static WindowDimension read(const int64_t* at) {
    return {at[0], at[1], at[2], at[3], at[4], at[5], at[6] != 0};
  }
  static Axis of(const WindowDimension& axis) {
    return {axis.size,          axis.stride,          axis.padding_low,     axis.padding_high,
            axis.base_dilation, axis.window_dilation, axis.reversed ? 1 : 0};
  }
};

template <>
struct Fields<Padding> {
  using Axis = std::array<int64_t, NDOPS_PADDING_FIELDS>;
  static PaddingDimension read(const int64_t* at) { return {at[0], at[1], at[2]}; }
  static Axis of(const PaddingDimension& axis) { return {axis.low, axis.high, axis.interior}; }
};

void require_rank_fits(size_t rank) {
  REQUIRE_TRUE(rank <= NDOPS_MAX_RANK, "{} axes are above the limit of {}", rank, kMaxRank);
}

uint32_t flag_if(bool condition, uint32_t flag) {
  return condition ? flag : 0;
}

uint32_t properties_of(const Window& window) {
  const bool trivial = std::ranges::all_of(window.dimensions(), &WindowDimension::is_trivial);
  return flag_if(window.has_symmetric_padding(), NDOPS_HAS_SYMMETRIC_PADDING) |
         flag_if(window.has_stride(), NDOPS_HAS_STRIDE) |
         flag_if(window.has_padding(), NDOPS_HAS_PADDING) |
         flag_if(window.has_negative_padding(), NDOPS_HAS_NEGATIVE_PADDING) |
         flag_if(window.has_base_dilation(), NDOPS_HAS_BASE_DILATION) |
         flag_if(window.has_window_dilation(), NDOPS_HAS_WINDOW_DILATION) |
         flag_if(window.has_reversal(), NDOPS_HAS_REVERSAL) |
         flag_if(window.all_or_none_reversed(), NDOPS_ALL_OR_NONE_REVERSED) |
         flag_if(window.has_overlap(), NDOPS_HAS_OVERLAP) | flag_if(trivial, NDOPS_IS_TRIVIAL);
}

uint32_t properties_of(const Padding& padding) {
  return flag_if(padding.is_symmetric(), NDOPS_HAS_SYMMETRIC_PADDING) |
         flag_if(padding.has_interior(), NDOPS_HAS_INTERIOR);
}

Window pad_by_rule(const Window& window, int32_t rule, const Shape& input) {
  switch (rule) {
    case NDOPS_PAD_SAME_UPPER:
      return window.with_same_padding(input, SamePadding::upper);
    case NDOPS_PAD_SAME_LOWER:
      return window.with_same_padding(input, SamePadding::lower);
    case NDOPS_PAD_CEIL_MODE:
      return window.with_ceil_mode(input);
    default:
      fail(ErrorCode::invalid_argument, "{} is not a padding rule", rule);
  }
}

}  // namespace

ndops_status ndops_geometry_format(int32_t kind, const int64_t* fields, size_t rank,
                                   ndops_bytes** text, ndops_error** error) {
  return guarded(error, [&] {
    ndops_bytes*& result = non_null(text, "text");
    require_rank_fits(rank);
    dispatch_kind(kind, [&]<class T>() {
      constexpr size_t kWidth = std::tuple_size_v<typename Fields<T>::Axis>;
      const auto all = to_span(fields, rank * kWidth, "fields");
      std::vector<decltype(Fields<T>::read(fields))> axes(rank);
      for (size_t axis = 0; axis < rank; ++axis) axes[axis] = Fields<T>::read(&all[axis * kWidth]);
      result = new ndops_bytes{to_string(T(std::move(axes)))};
    });
  });
}

ndops_status ndops_geometry_parse(int32_t kind, const char* text, int64_t* fields, size_t* rank,
                                  ndops_error** error) {
  return guarded(error, [&] {
    size_t& result_rank = non_null(rank, "rank");
    int64_t* next = &non_null(fields, "fields");
    dispatch_kind(kind, [&]<class T>() {
      const T geometry = T::parse(to_text(text, "text"));
      require_rank_fits(geometry.rank());
      for (const auto& axis : geometry.dimensions()) {
        next = std::ranges::copy(Fields<T>::of(axis), next).out;
      }
      result_rank = geometry.rank();
    });
  });
}

ndops_status ndops_geometry_output_shape(int32_t kind, const char* text, const int64_t* input,
                                         size_t rank, int64_t* output, ndops_error** error) {
  return guarded(error, [&] {
    dispatch_kind(kind, [&]<class T>() {
      const Shape shape = T::parse(to_text(text, "text")).output_shape(to_shape(input, rank));
      std::ranges::copy(shape, to_span(output, rank, "output").begin());
    });
  });
}

ndops_status ndops_geometry_properties(int32_t kind, const char* text, uint32_t* properties,
                                       ndops_error** error) {
  return guarded(error, [&] {
    dispatch_kind(kind, [&]<class T>() {
      non_null(properties, "properties") = properties_of(T::parse(to_text(text, "text")));
    });
  });
}

ndops_status ndops_window_pad(const char* window, int32_t rule, const int64_t* input, size_t rank,
                              ndops_bytes** padded, ndops_error** error) {
  return guarded(error, [&] {
    ndops_bytes*& result = non_null(padded, "padded");
    const Window parsed = Window::parse(to_text(window, "window"));
    result = new ndops_bytes{to_string(pad_by_rule(parsed, rule, to_shape(input, rank)))};
  });
}

ndops_status ndops_dilated_bound(int64_t bound, int64_t dilation, int64_t* result,
                                 ndops_error** error) {
  return guarded(error, [&] { non_null(result, "result") = dilated_bound(bound, dilation); });
}

ndops_status ndops_strided_bound(int64_t bound, int64_t size, int64_t stride, int64_t* result,
                                 ndops_error** error) {
  return guarded(error, [&] { non_null(result, "result") = strided_bound(bound, size, stride); });
}
