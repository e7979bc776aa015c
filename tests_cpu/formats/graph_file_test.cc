#include "ndops/graph_file.h"

#include <sstream>

#include "formats/file.h"
#include "formats/import/model_file.h"
#include "formats/import/problems.h"
#include "formats/import/proto_reader.h"
#include "tests_cpu/formats/file_bytes.h"
#include "tests_cpu/formats/onnx_builder.h"
#include "tests_cpu/formats/temporary_folder.h"

namespace ndops::test::onnx {
namespace {

using namespace std::string_literals;

TEST(GraphFile, LoadsFromAPathFromBytesAndFromAStream) {
  // Larger than the first buffer that a stream is read into.
  const Tensor weights = Random(1).tensor(DType::float32, {50'000});
  const std::string file = model(initializer("w", weights) + outputs({"w"}));
  const auto expect_weights = [&](const Graph& graph) {
    EXPECT_TRUE(matches(graph.evaluate(graph.value("w")), weights));
  };
  const TemporaryFolder folder;
  folder.write("any.name", file);
  expect_weights(load_graph(folder / "any.name"));
  std::istringstream stream(file);
  stream.exceptions(std::ios::failbit | std::ios::eofbit);
  expect_weights(load_graph(stream));

  const Tensor bytes = as_tensor(file);
  const Graph graph = load_graph(bytes);
  std::fill_n(bytes.mutable_bytes(), bytes.size(), std::byte{0});
  expect_weights(graph);
}

TEST(GraphFile, NamesWhatCannotBeRead) {
  const TemporaryFolder folder;
  EXPECT_REFUSED(load_graph(folder / "none.onnx"), "none.onnx: cannot read", ErrorCode::io);
  EXPECT_REFUSED(load_graph(folder / ""), "directory", ErrorCode::io);
  std::ifstream closed(folder / "none.onnx");
  EXPECT_REFUSED(load_graph(closed), "never opened");
  EXPECT_REFUSED(load_graph(Tensor::scalar(1.0F)), "uint8");
}

TEST(GraphFile, NamesModelsOfOtherKindsWithTheWayToConvertThem) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\x89HDF\r\n\x1A\n", "Keras"},
      {"PK\x03\x04" + std::string(26, '\0') + "metadata.json", "Keras"},
      {"PK\x03\x04" + std::string(26, '\0') + "archive/data.pkl", "torch.onnx.export"},
      {"\x80\x02\x8A\x0A", "pickle"},
      {"\x08\x01\0\0\0\0\0\0{\"__metadata__\":"s, "safetensors"},
      {"GGUF\3\0\0\0"s, "GGUF"},
  };
  for (const auto& test : cases) {
    EXPECT_REFUSED(load(test.first), test.second, ErrorCode::unsupported);
  }
}

TEST(GraphFile, NamesFilesThatAreNoModels) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
      {"\n\n<!DOCTYPE html>\n<html>", "HTML page"},
      {"\x89PNG\r\n", "PNG picture"},
      {"\x1F\x8B\x08", "gunzip"},
      {"PK\x03\x04", "zip archive"},
      {"Entry not found", "starts with \"Entry not found\""},
  };
  for (const auto& test : cases) EXPECT_REFUSED(load(test.first), test.second);
}

TEST(ModelFile, ViewsAlignedReadOnlyBytesAndCopiesAllOthers) {
  const Tensor bytes = as_tensor("\0\0\0\0\2\0\0\0\0"s);
  const auto is_view = [](const Tensor& content, int offset) {
    const importer::ModelFile file{content};
    const Tensor tensor = file.tensor(file.content().substr(offset, 4), DType::int32, {});
    EXPECT_FALSE(tensor.is_writable());
    EXPECT_EQ(*tensor.data<int32_t>(), 2 << 8 * (4 - offset));
    return tensor.bytes() == content.bytes() + offset;
  };
  EXPECT_TRUE(is_view(as_read_only(bytes), 4));
  EXPECT_FALSE(is_view(as_read_only(bytes), 3));
  EXPECT_FALSE(is_view(bytes, 4));

  const importer::ModelFile file{as_read_only(bytes)};
  EXPECT_EQ(*file.tensor(file.content().substr(4, 1), DType::boolean, {}).bytes(), std::byte{1});
}

TEST(ProtoReader, RefusesWrongWireTypesAndDeepNesting) {
  const std::string number = field(1, 5);
  importer::ProtoReader reader(number);
  ASSERT_TRUE(reader.next());
  EXPECT_REFUSED(reader.bytes(), "wrong wire type");

  std::string nested = number;
  for (int depth = 0; depth < 200; ++depth) nested = field(1, nested);
  const auto descend = [&] {
    for (importer::ProtoReader inner(nested); inner.next();) inner = inner.message();
  };
  EXPECT_TRUE(refuses(descend, "nested more than 100 deep"));
}

TEST(Problems, GivesEachReasonOnceWithItsFirstPlaces) {
  importer::Problems problems;
  for (int k = 0; k < 8; ++k)
    problems.add(std::to_string(k), "too odd", ErrorCode::invalid_argument);
  EXPECT_FALSE(problems.attempt("a", [] { REQUIRE_TRUE(false, "too wide"); }));
  EXPECT_FALSE(problems.attempt("b", [] { throw importer::FailedInput(); }));
  EXPECT_TRUE(problems.attempt("c", [] {}));
  EXPECT_REFUSED(problems.refuse_if_any(), "\n  0, 1, 2, 3, 4 and 3 more: too odd\n  a: too wide");
}

}  // namespace
}  // namespace ndops::test::onnx
