#include "formats/npy/header.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

// A .npy file is the magic, two version bytes, a little-endian length (two bytes in version 1, then
// four), that many bytes of a Python dict, and the elements:
//
//     {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }

namespace ndops::npy {
namespace {

struct NumberCode {
  DType dtype;
  std::string_view code;
};

constexpr std::array<NumberCode, 12> kNumberCodes{{
    {DType::boolean, "b1"},
    {DType::int8, "i1"},
    {DType::int16, "i2"},
    {DType::int32, "i4"},
    {DType::int64, "i8"},
    {DType::uint8, "u1"},
    {DType::uint16, "u2"},
    {DType::uint32, "u4"},
    {DType::uint64, "u8"},
    {DType::float16, "f2"},
    {DType::float32, "f4"},
    {DType::float64, "f8"},
}};

[[noreturn]] void refuse_kind(char kind, std::string_view descr) {
  const auto refuse = [](std::string_view what, std::string_view fix) {
    fail(ErrorCode::unsupported, "the array holds {}, which ndops does not read; {}", what, fix);
  };
  if (kind == 'O') refuse("pickled Python objects", "save it with a numeric or string dtype");
  if (kind == 'c') refuse("complex numbers", "save the real and imaginary parts apart");
  if (kind == 'V') refuse("structured or raw records", "save each field as an array of numbers");
  if (kind == 'M' || kind == 'm') refuse("dates or durations", "save it as int64");
  if (kind == 'f') refuse("floats of an extended precision", "save it as float64");
  fail(ErrorCode::invalid_argument, "the header names the unknown dtype {:?}", descr);
}

ElementType parse_element_type(std::string_view descr) {
  std::string_view code = descr;
  const bool big_endian = code.starts_with('>');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  const auto* number = std::ranges::find(kNumberCodes, code, &NumberCode::code);
  if (number != kNumberCodes.end()) return {number->dtype, size_of(number->dtype), big_endian};

  const char kind = code.empty() ? '\0' : code.front();
  if (kind != 'U' && kind != 'S') refuse_kind(kind, descr);
  int64_t width = 0;
  const char* end = code.data() + code.size();
  // Without a width, the file's size would put no bound on the number of strings.
  REQUIRE_TRUE(std::from_chars(code.data() + 1, end, width).ptr == end && width > 0,
               "the header's string dtype {:?} has no positive width", descr);
  const bool utf32 = kind == 'U';
  return {DType::string, checked_multiply(width, utf32 ? 4 : 1), big_endian, utf32};
}

/// Reads the few Python literals that a header holds, as Python 2 or 3 writes them.
class DictParser {
 public:
  explicit DictParser(std::string_view text) : rest_(text) {}

  Header parse() {
    std::optional<ElementType> element;
    std::optional<bool> fortran_order;
    std::optional<Shape> shape;
    expect("{");
    parse_items("}", [&] {
      const std::string_view key = parse_string();
      expect(":");
      if (key == "descr") {
        if (accept("[")) refuse_kind('V', {});
        element = parse_element_type(parse_string());
      } else if (key == "fortran_order") {
        fortran_order = accept("True");
        if (!*fortran_order) expect("False");
      } else {
        REQUIRE_TRUE(key == "shape", "the header has the unknown key {:?}", key);
        shape = parse_shape();
      }
    });
    if (!element || !fortran_order || !shape) {
      fail(ErrorCode::invalid_argument, "the header lacks one of descr, fortran_order and shape");
    }
    return {*element, *shape, *fortran_order};
  }

 private:
  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    fail(ErrorCode::invalid_argument, "the header is malformed: expected {} at {:?}", expected,
         rest_.substr(0, 20));
  }

  void expect(std::string_view token) {
    if (!accept(token)) refuse(fmt::format("\"{}\"", token));
  }

  /// Items between commas, with an optional last comma, up to `close`.
  void parse_items(std::string_view close, FunctionRef<void()> parse_item) {
    while (!accept(close)) {
      parse_item();
      if (!accept(",")) return expect(close);
    }
  }

  std::string_view parse_string() {
    constexpr size_t kLongest = 64;  // Far above any key or dtype, and fit to quote in a message.
    accept("u");
    if (rest_.find_first_of("'\"") != 0) refuse("a string");
    const size_t end = rest_.find(rest_.front(), 1);
    if (end > kLongest) refuse("a short string");
    const std::string_view text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return text;
  }

  Shape parse_shape() {
    Shape shape;
    expect("(");
    parse_items(")", [&] {
      REQUIRE_TRUE(shape.size() < kMaxRank, "the array has more than {} axes", kMaxRank);
      int64_t size = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
      if (error != std::errc() || size < 0) refuse("a size");
      rest_.remove_prefix(end - rest_.data());
      accept("L");
      shape.push_back(size);
    });
    return shape;
  }

  std::string_view rest_;
};

std::string format_descr(const ElementType& element) {
  if (element.dtype == DType::string) return fmt::format("<U{}", element.bytes / 4);
  const auto* number = std::ranges::find(kNumberCodes, element.dtype, &NumberCode::dtype);
  if (number == kNumberCodes.end()) {
    fail(ErrorCode::unsupported, ".npy has no {} dtype; cast the tensor to float32 first",
         element.dtype);
  }
  return fmt::format("{}{}", element.bytes == 1 ? '|' : '<', number->code);
}

}  // namespace

Header consume_header(std::string_view& file) {
  REQUIRE_TRUE(!file.empty(), "the file is empty");
  if (file.starts_with("PK\x03\x04") || file.starts_with("PK\x05\x06")) {
    fail(ErrorCode::unsupported,
         "this is a zip archive, such as .npz; unzip it and give one of its .npy files");
  }
  REQUIRE_TRUE(kMagic.starts_with(file.substr(0, kMagic.size())),
               "this is not a .npy file: it starts with {:?}", file.substr(0, 24));
  const auto take = [&file, file_size = file.size()](size_t count) {
    REQUIRE_TRUE(count <= file.size(), "the file is truncated: its {} bytes end inside the header",
                 file_size);
    const std::string_view taken = file.substr(0, count);
    file.remove_prefix(count);
    return taken;
  };

  take(kMagic.size());
  const int version = static_cast<uint8_t>(take(2).front());
  if (version < 1 || version > 3) {
    fail(ErrorCode::unsupported, "this is .npy version {}, and ndops reads 1 to 3", version);
  }
  size_t length = 0;
  for (int shift = 0; const char byte : take(version == 1 ? 2 : 4)) {
    length |= size_t{static_cast<uint8_t>(byte)} << shift;
    shift += 8;
  }
  return DictParser(take(length)).parse();
}

std::string format_header(const ElementType& element, const Shape& shape) {
  constexpr size_t kPrefixSize = kMagic.size() + 4;
  constexpr size_t kDataAlignment = 64;
  const std::string sizes = to_string(shape);
  std::string dict = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 format_descr(element), sizes.substr(1, sizes.size() - 2),
                                 shape.size() == 1 ? "," : "");
  dict.append(kDataAlignment - 1 - (kPrefixSize + dict.size()) % kDataAlignment, ' ');
  dict += '\n';
  // kMaxRank keeps the dict well within version 1's length.
  return std::string(kMagic) +
         std::string{1, 0, static_cast<char>(dict.size()), static_cast<char>(dict.size() >> 8)} +
         dict;
}

}  // namespace ndops::npy
