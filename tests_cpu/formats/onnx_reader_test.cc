#include <gmock/gmock.h>

#include "formats/onnx/node.h"
#include "ndops/graph_file.h"
#include "ndops/model.h"
#include "ndops/runtime.h"
#include "tests_cpu/formats/file_bytes.h"
#include "tests_cpu/formats/onnx_builder.h"
#include "tests_cpu/formats/temporary_folder.h"

namespace ndops::test::onnx {
namespace {

using testing::ElementsAre;
using testing::Pair;
constexpr ErrorCode kNotSupported = ErrorCode::unsupported;

/// A model whose output is the TensorProto "w", or the sparse one in field 15.
std::string holding(const std::string& proto, int field_number = 5) {
  return model(field(field_number, proto) + outputs({"w"}));
}

Tensor weights_of(const Graph& graph) {
  return graph.evaluate(graph.value("w"));
}

TEST(OnnxReader, NoOpHasTwoRules) {
  const auto& entries = ndops::onnx::Rules::entries();
  EXPECT_EQ(entries.find("Conv")->second.family, "convolution");
  for (const auto& [op, entry] : entries) {
    EXPECT_EQ(entries.count(op), 1U) << op << " in " << entry.family;
  }
}

TEST(OnnxReader, ReadsTypedFieldsPackedOrNot) {
  const auto read = [](int data_type, const std::string& data) {
    return weights_of(load(holding(tensor_header("w", data_type, {2}) + data)));
  };
  const auto pair_of = [](DType dtype, double a, double b) {
    return tensor_of(dtype, {2}, {a, b});
  };
  const auto packed = [](int number, const auto& values) {
    return field(number, std::string_view(reinterpret_cast<const char*>(&values), sizeof(values)));
  };
  EXPECT_TRUE(
      matches(read(kFloat, float_field(4, 1.5) + float_field(4, -2)), floats({2}, {1.5, -2})));
  EXPECT_TRUE(matches(read(kFloat, packed(4, std::array{1.5F, -2.F})), floats({2}, {1.5, -2})));
  EXPECT_TRUE(matches(read(11, packed(10, std::array{0.1, 3.})), pair_of(DType::float64, 0.1, 3)));
  EXPECT_TRUE(matches(read(kInt64, field(7, "\x05\xAC\x02")), longs({2}, {5, 300})));
  EXPECT_TRUE(matches(read(3, field(5, -128) + field(5, 7)), pair_of(DType::int8, -128, 7)));
  EXPECT_TRUE(matches(read(4, field(5, 65535) + field(5, 7)), pair_of(DType::uint16, 65535, 7)));
  EXPECT_TRUE(matches(read(12, field(11, 4e9) + field(11, 7)), pair_of(DType::uint32, 4e9, 7)));
  EXPECT_TRUE(matches(read(kBool, field(5, 256) + field(5, 0)), pair_of(DType::boolean, 1, 0)));
  EXPECT_TRUE(
      matches(read(10, field(5, 0x3C00) + field(5, 0xC000)), pair_of(DType::float16, 1, -2)));
  EXPECT_TRUE(
      matches(read(16, field(5, 0x3F80) + field(5, 0xC000)), pair_of(DType::bfloat16, 1, -2)));
  EXPECT_THAT(read(kString, field(6, "cat") + field(6, "")).to_vector<std::string>(),
              ElementsAre("cat", ""));

  EXPECT_REFUSED(read(kFloat, float_field(4, 1)), "has 2 elements, but the file holds 1");
  EXPECT_REFUSED(read(kFloat, field(9, "1234")), "takes 8 bytes, but the file holds 4");
  EXPECT_REFUSED(read(17, field(9, "12")), "float8e4m3fn", kNotSupported);
}

TEST(OnnxReader, MakesSparseInitializersDense) {
  const auto read = [](const Tensor& indices) {
    const std::string sparse = field(1, tensor("w", floats({2}, {7, 8}))) +
                               field(2, tensor("", indices)) + field(3, 2) + field(3, 3);
    return weights_of(load(holding(sparse, 15)));
  };
  const Tensor dense = floats({2, 3}, {0, 7, 0, 0, 0, 8});
  EXPECT_TRUE(matches(read(longs({2}, {1, 5})), dense));
  EXPECT_TRUE(matches(read(longs({2, 2}, {0, 1, 1, 2})), dense));
  EXPECT_REFUSED(read(longs({2, 2}, {0, 3, 1, 2})), "index 3 lies outside");
}

class OnnxExternalData : public testing::Test {
 protected:
  OnnxExternalData() {
    create_directories(folder / "model/sub");
    folder.write("model/sub/data", "..ab");
    folder.write("secret", "..cd");
  }

  static std::string file_using(const std::string& location, const std::string& offset = "2") {
    return holding(tensor_header("w", 2, {2}) + field(14, 1) +
                   field(13, field(1, "location") + field(2, location)) +
                   field(13, field(1, "offset") + field(2, offset)));
  }
  std::string read(const std::string& location, const std::string& offset = "2") const {
    folder.write("model/m.onnx", file_using(location, offset));
    return as_string(weights_of(load_graph(folder / "model/m.onnx")));
  }

  TemporaryFolder folder;
};

TEST_F(OnnxExternalData, ComesFromInsideTheModelsFolder) {
  create_symlink("sub/data", folder / "model/inner_link");
  EXPECT_EQ(read("sub/data"), "ab");
  EXPECT_EQ(read("./inner_link"), "ab");
  EXPECT_REFUSED(read("sub/data", "3"), "has only 4 bytes");
  EXPECT_REFUSED(read("sub/data", "-1"), "offset");
  EXPECT_REFUSED(read("missing"), "No such file");
  EXPECT_REFUSED(read("sub"), "no regular file");
  EXPECT_REFUSED(load(file_using("sub/data")), "must be loaded from its path", kNotSupported);
}

TEST_F(OnnxExternalData, NeverComesFromOutside) {
  create_symlink("../secret", folder / "model/link");
  create_directory_symlink("..", folder / "model/up");
  for (const std::string& location : Names{"../secret", "sub/../../secret", "../missing", "link",
                                           "up/secret", folder / "secret"}) {
    EXPECT_REFUSED(read(location), "outside the model's folder") << location;
  }
}

TEST_F(OnnxExternalData, MayBeLinkedBesideAModelThatIsItselfALink) {
  create_directory(folder / "snapshot");
  folder.write("model/sub/blob", file_using("weights"));
  create_symlink("../model/sub/blob", folder / "snapshot/m.onnx");
  create_symlink("../model/sub/data", folder / "snapshot/weights");
  EXPECT_EQ(as_string(weights_of(load_graph(folder / "snapshot/m.onnx"))), "ab");
}

TEST(OnnxReader, KeepsAxisNamesMetadataAndEveryName) {
  const Graph graph =
      load(field(2, "maker") + field(14, field(1, "classes") + field(2, "cat,dog")) +
           model(input("x", kFloat, {"batch", "", "-1", "2"}) +
                 node("Identity", {"h"}, {"y"}) +  // Before the node that makes its input.
                 node("MatMul", {"x", "w"}, {"h"}) + initializer("w", floats({2}, {1, 10})) +
                 outputs({"y", "x"})));
  const Placeholder x = graph.placeholders().at(0);
  EXPECT_EQ(to_string(x.type), "float32[?, ?, ?, 2]");
  EXPECT_THAT(x.axis_names, ElementsAre("batch", "", "", ""));
  EXPECT_THAT(graph.names(), ElementsAre("h", "w", "x", "y"));
  EXPECT_THAT(graph.outputs(), ElementsAre("y", "x"));
  EXPECT_THAT(graph.metadata(),
              ElementsAre(Pair("classes", "cat,dog"), Pair("onnx.ir_version", "8"),
                          Pair("onnx.opset", "18"), Pair("onnx.producer_name", "maker")));
  EXPECT_TRUE(
      matches(Model(graph).run({{"x", floats({1, 1, 1, 2}, {3, 4})}})[0], floats({1, 1, 1}, {43})));
}

TEST(OnnxReader, AnInitializedInputMayBeFedFromVersion4On) {
  const std::string graph =
      input("w", kFloat, {"1"}) + initializer("w", floats({1}, {5})) + outputs({"w"});
  EXPECT_TRUE(load(model(graph, 8, 3)).placeholders().empty());
  const Model newer(load(model(graph, 9, 4)));
  EXPECT_TRUE(matches(newer.run({})[0], floats({1}, {5})));
  EXPECT_TRUE(matches(newer.run({{"w", floats({1}, {6})}})[0], floats({1}, {6})));
}

TEST(OnnxReader, ListsAllThatIsUnsupportedAndNothingThatOnlyFollows) {
  const std::string branch = node("Hidden", {}, {"h"}) + outputs({"h"});
  const std::string file =
      model(input("x", kFloat, {"2", "2"}) + node("Odd", {"x"}, {"a"}, field(3, "first")) +
            node("MatMul", {"a", "a"}, {"b"}) + node("Odd", {"b"}, {"c"}) +
            node("Gelu", {"c"}, {"d"}, field(7, "com.other")) +
            node("MatMul", {"x", "x"}, {"e"}, int_attr("fast", 1)) +
            node("If", {"d"}, {"f"}, graph_attr("then_branch", branch)) + outputs({"e", "f"}));
  try {
    load(file);
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), kNotSupported);
    EXPECT_STREQ(error.what(),
                 "the model cannot be loaded:\n"
                 "  node 'first' (Odd) and node 'c' (Odd): the op Odd is not supported\n"
                 "  node 'd' (Gelu): the op Gelu of the domain com.other is not supported\n"
                 "  node 'e' (MatMul): the attribute 'fast' is not supported\n"
                 "  node 'h' (Hidden): the op Hidden is not supported");
  }
}

TEST(OnnxReader, RefusesMalformedGraphs) {
  const std::string x = input("x", kFloat, {"1", "1"});
  const auto refused = [&](const std::string& nodes, std::string_view cause) {
    return refuses([&] { load(model(x + nodes + outputs({"y"}))); }, cause);
  };
  EXPECT_TRUE(refused("", "nothing defines the value 'y'"));
  EXPECT_TRUE(refused(node("Identity", {"z"}, {"y"}) + node("Identity", {"y"}, {"z"}), "cycle"));
  EXPECT_TRUE(refused(node("Identity", {"x"}, {"y"}) + node("Identity", {"x"}, {"y"}), "twice"));
  EXPECT_TRUE(refused(node("Gemm", {"x"}, {"y"}), "input 1 is missing"));
  EXPECT_TRUE(refused(node("Gemm", {"x", "x"}, {"y"}, int_attr("alpha", 1)), "must be a float"));
}

TEST(OnnxReader, TakesAnOldOpsetOnlyForOpsThatHaveNotChanged) {
  const auto with = [](std::string_view op, int opset) {
    return load(model(input("x", kFloat, {"1", "1"}) + node(op, {"x", "x"}, {"y"}) + outputs({"y"}),
                      opset));
  };
  EXPECT_TRUE(with("MatMul", 1).has_value("y"));
  EXPECT_TRUE(with("Gemm", 26).has_value("y"));
  EXPECT_REFUSED(with("Gemm", 5), "opset 5 is not supported, only 6 to 26", kNotSupported);
  EXPECT_REFUSED(with("MatMul", 27), "opset 27", kNotSupported);
}

/// local.Scale(a, b) = factor * a a + b, where factor is 2 by default and b may be left out.
std::string scale_function() {
  const std::string alpha = field(5, field(1, "alpha") + field(20, 1) + field(21, "factor"));
  return field(25, field(1, "Scale") + field(10, "local") + field(4, "a") + field(4, "b") +
                       field(5, "y") + field(11, field(1, "factor") + float_field(2, 2)) +
                       node("Gemm", {"a", "a", "b"}, {"y"}, alpha, 7));
}

std::string model_with_functions() {
  const std::string local = field(7, "local");
  return model(initializer("a", floats({1, 1}, {3})) + node("Scale", {"a"}, {"y"}, local) +
               node("Scale", {"y", "a"}, {"z"}, local + float_attr("factor", 10)) +
               outputs({"y", "z"})) +
         scale_function();
}

TEST(OnnxReader, ExpandsFunctions) {
  const std::vector<Tensor> results = Model(load(model_with_functions())).run({});
  EXPECT_TRUE(matches(results[0], floats({1, 1}, {18})));
  EXPECT_TRUE(matches(results[1], floats({1, 1}, {3243})));

  const std::string call = field(7, "local");
  const std::string endless =
      field(1, "Again") + field(10, "local") + field(5, "y") + node("Again", {}, {"y"}, call, 7);
  EXPECT_REFUSED(load(model(node("Again", {}, {"y"}, call) + outputs({"y"})) + field(25, endless)),
                 "node 'y/y' (Again): the function Again calls itself");
}

TEST(OnnxReader, RefusesEveryTruncation) {
  const std::string file = model(initializer("w", floats({2}, {1, 2})) +
                                 node("MatMul", {"w", "w"}, {"y"}) + outputs({"y"}));
  for (size_t size = 0; size < file.size(); ++size) {
    EXPECT_THROW(load(file.substr(0, size)), Error) << size;
  }
  EXPECT_REFUSED(load(file.substr(0, file.size() / 2)), "truncated");
}

TEST(OnnxReader, SurvivesMutations) {
  const std::string body = inputs({"i", "go", "v"}) + node("MatMul", {"v", "v"}, {"next"}) +
                           outputs({"go", "next", "i"});
  const std::string layers =
      input("x", kFloat, {"n", "1", "4", "4"}) + initializer("w", floats({1, 1, 1, 1}, {2})) +
      initializer("m", longs({}, {2})) +
      node("Conv", {"x", "w"}, {"c"}, ints_attr("pads", {1, 1, 1, 1})) +
      node("ConvTranspose", {"c", "w"}, {"t"}, ints_attr("output_shape", {6, 6})) +
      node("MaxPool", {"t"}, {"p", "at"}, ints_attr("kernel_shape", {2, 2})) +
      node("Loop", {"m", "", "p"}, {"y", "turns"}, graph_attr("body", body)) + outputs({"y"});
  for (const std::string& file : {model(layers), model_with_functions()}) {
    load(file);
    EXPECT_GT(read_mutations(file, [](const std::string& mutated) { load(mutated); }), 250);
  }
}

TEST(OnnxWeights, AreReadFromTheFileWhenNeededAtAnyAlignment) {
  const TemporaryFolder folder;
  Random random(1);
  const Tensor weights = random.tensor(DType::float32, {200, 200});
  for (const std::string name : {"w", "ww", "www", "wwww"}) {
    folder.write(name, model(initializer(name, weights) + node("MatMul", {"x", name}, {"y"}) +
                             input("x", kFloat, {"rows", "200"}) + outputs({"y"})));
    const int64_t before = memory_stats().live_bytes;
    const Graph graph = load_graph(folder / name);
    EXPECT_EQ(memory_stats().live_bytes, before);
    const Model prepared(graph);
    for (const int64_t rows : {3, 5}) {
      const Tensor x = random.tensor(DType::float32, {rows, 200});
      EXPECT_TRUE(matches(prepared.run({{"x", x}})[0], call("matmul", {x, weights})[0], 1e-4));
    }
    EXPECT_TRUE(matches(graph.evaluate(graph.value(name)), weights));
  }
}

}  // namespace
}  // namespace ndops::test::onnx
