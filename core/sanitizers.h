#pragma once

namespace ndops {

// GCC and Clang tell it in different ways.
#if defined(__SANITIZE_ADDRESS__)
inline constexpr bool kAddressesAreSanitized = true;
#elif defined(__has_feature)
inline constexpr bool kAddressesAreSanitized = __has_feature(address_sanitizer);
#else
inline constexpr bool kAddressesAreSanitized = false;
#endif

}  // namespace ndops
