// Debian has no static fmt, but its headers hold all the code. This compiles the part that the
// layers' objects expect from the shared library.

#include <fmt/format-inl.h>

#include <locale>

namespace detail = fmt::detail;

template detail::locale_ref::locale_ref(const std::locale&);
template std::locale detail::locale_ref::get<std::locale>() const;
template char detail::decimal_point_impl<char>(locale_ref);
template detail::thousands_sep_result<char> detail::thousands_sep_impl<char>(locale_ref);
template detail::dragonbox::decimal_fp<float> detail::dragonbox::to_decimal(float) noexcept;
template detail::dragonbox::decimal_fp<double> detail::dragonbox::to_decimal(double) noexcept;
template void detail::vformat_to<char>(buffer<char>&, fmt::string_view, fmt::format_args,
                                       locale_ref);
