#include "ndops/npy.h"

#include <gmock/gmock.h>

#include "tests_cpu/formats/file_bytes.h"
#include "tests_cpu/formats/temporary_folder.h"

namespace ndops::test {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;

/// Unpadded, so that the elements lie at any alignment.
std::string npy_with(const std::string& dict, const std::string& data, char version = 1) {
  return "\x93NUMPY"s + version + '\0' + integer_bytes(dict.size(), version == 1 ? 2 : 4, false) +
         dict + data;
}

std::string npy(std::string_view descr, std::string_view shape, const std::string& data,
                std::string_view fortran_order = "False") {
  return npy_with(fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", descr,
                              fortran_order, shape),
                  data);
}

Tensor decode(const std::string& file) {
  return decode_npy(as_tensor(file));
}

TEST(Npy, WritesTheLayoutOfNumPy) {
  std::string dict = "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }";
  dict.resize(117, ' ');
  EXPECT_EQ(as_string(encode_npy(Tensor::of<int16_t>({1, -2}))),
            npy_with(dict + '\n', "\1\0\xFE\xFF"s));
}

TEST(Npy, KeepsEveryNumericDTypeAndShape) {
  for (int k = 0; k < kDTypeCount; ++k) {
    const auto dtype = static_cast<DType>(k);
    if (dtype == DType::bfloat16 || dtype == DType::string) continue;
    for (const Shape& shape : {Shape{}, Shape{0}, Shape{2, 0, 3}, Shape{5}, Shape{2, 3, 4}}) {
      const Tensor tensor = Tensor::empty(dtype, shape);
      for (int64_t i = 0; i < tensor.size_in_bytes(); ++i) {
        tensor.mutable_bytes()[i] = static_cast<std::byte>(dtype == DType::boolean ? i % 2 : i);
      }
      const Tensor back = decode_npy(encode_npy(tensor));
      ASSERT_EQ(back.spec(), tensor.spec());
      EXPECT_TRUE(std::equal(back.bytes(), back.bytes() + back.size_in_bytes(), tensor.bytes()))
          << to_string(tensor.spec());
    }
  }
}

TEST(Npy, SavesViewsInRowMajorOrder) {
  const Tensor view = Tensor::of<int32_t>({1, 2, 3, 4, 5, 6}, {2, 3}).permute({1, 0});
  EXPECT_THAT(decode_npy(encode_npy(view.slice(0, 2, 2, -2))).to_vector<int32_t>(),
              ElementsAre(3, 6, 1, 4));
}

TEST(Npy, ReadsEveryVersionAtEveryAlignment) {
  for (const char version : {1, 2, 3}) {
    std::string dict = "{'descr': '<u4', 'fortran_order': False, 'shape': (1,)}";
    for (int padding = 0; padding < 4; ++padding, dict += ' ') {
      EXPECT_THAT(decode(npy_with(dict, "\1\2\0\0"s, version)).to_vector<uint32_t>(),
                  ElementsAre(513));
    }
  }
}

TEST(Npy, ReadsHeadersOfPython2AndOfOtherWriters) {
  for (const char* dict : {"{u'descr': u'<u1', u'fortran_order': False, u'shape': (1L, 2L), }",
                           R"({"shape":(1,2,),"fortran_order":False,"descr":"u1"})"}) {
    EXPECT_EQ(decode(npy_with(dict, "ab")).spec(), (TensorSpec{DType::uint8, {1, 2}}));
  }
}

TEST(Npy, ReadsBigEndian) {
  EXPECT_THAT(decode(npy(">i2", "(2,)", "\1\2\xFF\xFE")).to_vector<int16_t>(),
              ElementsAre(258, -2));
  EXPECT_THAT(decode(npy(">f8", "()", "\x3F\xF8\0\0\0\0\0\0"s)).to_vector<double>(),
              ElementsAre(1.5));
}

TEST(Npy, ReadsFortranOrder) {
  const Tensor tensor = decode(npy("|u1", "(2, 1, 3)", "\1\4\2\5\3\6", "True"));
  EXPECT_EQ(tensor.shape(), (Shape{2, 1, 3}));
  EXPECT_TRUE(tensor.is_contiguous());
  EXPECT_THAT(tensor.to_vector<uint8_t>(), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(decode(npy("|S1", "(2, 2)", "acbd", "True")).to_vector<std::string>(),
              ElementsAre("a", "b", "c", "d"));
}

TEST(Npy, MakesEveryTrueByteOne) {
  const Tensor mask = decode(npy("|b1", "(3,)", "\0\2\xFF"s));
  EXPECT_EQ(std::string(reinterpret_cast<const char*>(mask.bytes()), 3), "\0\1\1"s);
}

TEST(Npy, ReadsStringsAsUtf8) {
  EXPECT_THAT(
      decode(npy("<U2", "(2,)", "\xE9\0\0\0\0\xF6\1\0\0\0\0\0\0\0\0\0"s)).to_vector<std::string>(),
      ElementsAre("é😀", ""));
  EXPECT_THAT(decode(npy(">U1", "()", "\0\0\x20\xAC"s)).to_vector<std::string>(), ElementsAre("€"));
  EXPECT_THAT(decode(npy("|S3", "(2,)", "é\0a\0b"s)).to_vector<std::string>(),
              ElementsAre("é", "a\0b"s));
}

TEST(Npy, KeepsStrings) {
  const std::vector<std::string> strings{"", "plain", "é€😀", "a\0b"s};
  const Tensor file = encode_npy(Tensor::of(strings, {2, 2}));
  EXPECT_THAT(as_string(file), ::testing::HasSubstr("'<U5'"));
  EXPECT_EQ(decode_npy(file).to_vector<std::string>(), strings);
}

TEST(Npy, RefusesTextThatWouldChange) {
  for (const char* text : {"\xE9", "\x80", "\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) {
    EXPECT_REFUSED(encode_npy(Tensor::scalar<std::string>(text)), "not valid UTF-8");
  }
  EXPECT_REFUSED(encode_npy(Tensor::scalar("a\0"s)), "ends with a NUL");
  EXPECT_REFUSED(decode(npy("|S1", "(2,)", "a\xE9")), "string 1 is not valid UTF-8");
  EXPECT_REFUSED(decode(npy("<U1", "()", "\0\xD8\0\0"s)), "not valid UTF-32");
}

TEST(Npy, NamesWhatItCannotHold) {
  EXPECT_REFUSED(encode_npy(Tensor::empty(DType::bfloat16, {0})), "cast the tensor to float32",
                 ErrorCode::unsupported);
  EXPECT_REFUSED(decode(npy("|O", "(1,)", "")), "pickled Python objects", ErrorCode::unsupported);
  EXPECT_REFUSED(decode(npy("<c8", "(1,)", "")), "complex", ErrorCode::unsupported);
  EXPECT_REFUSED(decode(npy("<M8[ns]", "(1,)", "")), "dates", ErrorCode::unsupported);
  EXPECT_REFUSED(decode(npy("<f16", "(1,)", "")), "extended precision", ErrorCode::unsupported);
  EXPECT_REFUSED(decode(npy_with("{'descr': [('x', '<f4')], ", "")), "structured",
                 ErrorCode::unsupported);
  EXPECT_REFUSED(decode("PK\3\4..."), ".npz", ErrorCode::unsupported);
  EXPECT_REFUSED(decode(npy_with("{}", "", 4)), "version 4", ErrorCode::unsupported);
  EXPECT_REFUSED(decode(npy("|u1", "()", "a") + npy("|u1", "()", "b")), "more than one array");
}

TEST(Npy, RefusesMalformedHeaders) {
  EXPECT_REFUSED(decode(""), "empty");
  EXPECT_REFUSED(decode("1,2,3"), "not a .npy file");
  EXPECT_REFUSED(decode(npy("|u1", "(-1,)", "")), "expected a size");
  EXPECT_REFUSED(decode(npy("|u1", "(99999999999999999999,)", "")), "expected a size");
  EXPECT_REFUSED(decode(npy("<i3", "()", "abc")), "unknown dtype");
  EXPECT_REFUSED(decode(npy_with("{'descr': '|u1', 'shape': ()}", "a")), "lacks");
}

TEST(Npy, ChecksClaimedSizesBeforeAllocating) {
  EXPECT_REFUSED(decode(npy(">f4", "(1000000, 1000000)", "")), "needs 4000000000000 bytes");
  EXPECT_REFUSED(decode(npy("<U1000000000000", "(1,)", "")), "truncated");
  EXPECT_REFUSED(decode(npy("<U0", "(1000000000000,)", "")), "no positive width");
  EXPECT_REFUSED(decode(npy("<f8", "(4294967296, 4294967296)", "")), "overflow");
}

TEST(Npy, RefusesEveryTruncation) {
  const std::string file = npy("<i2", "(2, 2)", "12345678");
  for (size_t size = 1; size < file.size(); ++size) {
    EXPECT_REFUSED(decode(file.substr(0, size)), "truncated");
  }
}

TEST(Npy, SurvivesCorruption) {
  for (const std::string& file :
       {npy(">i2", "(2, 2)", "12345678", "True"), npy("<U1", "(2,)", "a\0\0\0b\0\0\0"s)}) {
    EXPECT_GT(read_mutations(file, [](const std::string& mutated) { decode(mutated); }), 0);
  }
}

TEST(Npy, LoadsWhatItSavesAndNamesTheFileInErrors) {
  const TemporaryFolder folder;
  save_npy(folder / "a.npy", Tensor::of<float>({1.5F, -2}));
  EXPECT_THAT(load_npy(folder / "a.npy").to_vector<float>(), ElementsAre(1.5F, -2));

  folder.write("b.npy", "");
  EXPECT_REFUSED(load_npy(folder / "b.npy"), "b.npy: the file is empty");
  EXPECT_REFUSED(save_npy(folder / "c.npy", Tensor()), "c.npy: an undefined tensor");
}

}  // namespace
}  // namespace ndops::test
