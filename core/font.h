#pragma once

#include <string_view>

namespace ndops {

inline constexpr int kGlyphWidth = 5;
/// Capitals take the first seven rows.
inline constexpr int kGlyphHeight = 9;

/// One row of a character of the built-in font, with '#' for ink.
std::string_view glyph_row(char character, int row);

}  // namespace ndops
