#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "formats/samediff/node.h"
#include "formats/samediff/op_names.h"
#include "tests_cpu/formats/samediff_builder.h"

namespace ndops::test {
namespace {

using Builder = SameDiffBuilder;
using samediff::Id;
using samediff::OpType;
using testing::ElementsAre;

Tensor f(const std::vector<float>& values, const Shape& shape) {
  return Tensor::of(values, shape);
}
Tensor f(const std::vector<float>& values) {
  return Tensor::of(values);
}
Tensor n(const IntList& values) {
  return Tensor::of(values);
}
Tensor real(float value) {
  return Tensor::scalar(value);
}

Tensor fetch(const Graph& graph, Id id, std::initializer_list<NamedTensor> inputs = {}) {
  return Model(graph).run(inputs, {Builder::name_of(id)})[0];
}

TEST(SameDiffReader, HashesNamesAsLibnd4jDoes) {
  EXPECT_EQ(samediff::name_hash("add"), -5176033361941572836);
  EXPECT_EQ(samediff::name_hash("matmul"), -273014250715117663);
  EXPECT_EQ(samediff::name_hash("conv2d"), 7325441780195652299);
}

TEST(SameDiffReader, HasOneRuleForEachOp) {
  const auto& entries = samediff::Rules::entries();
  for (const auto& [op, entry] : entries) EXPECT_EQ(entries.count(op), 1U) << op;
}

TEST(SameDiffReader, ReadsArraysInEveryOrder) {
  Builder builder;
  const Id little = builder.constant({1, 2, 1, 0, 1, 'c'}, {1, 0, 0, 1}, 8, 0);
  const Id big = builder.constant({1, 2, 1, 0, 1, 'c'}, {1, 0, 0, 1}, 8, 1);
  const Id columns = builder.constant({2, 2, 3, 1, 2, 0, 1, 'f'}, {1, 2, 3, 4, 5, 6}, 7, 1);
  const Id empty = builder.constant({0, 8, 1, 'c'}, {}, 9, 1);
  const Id text = builder.constant(
      {0, 0, 1, 'c'}, {0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 'h', 'i'}, 50, 1);
  const Graph graph = builder.load();
  EXPECT_TRUE(matches(fetch(graph, little), Tensor::of<int16_t>({1, 256})));
  EXPECT_TRUE(matches(fetch(graph, big), Tensor::of<int16_t>({256, 1})));
  EXPECT_TRUE(matches(fetch(graph, columns), Tensor::of<int8_t>({1, 3, 5, 2, 4, 6}, {2, 3})));
  EXPECT_TRUE(matches(fetch(graph, empty), Tensor::empty(DType::int32, {0})));
  EXPECT_TRUE(matches(fetch(graph, text), Tensor::scalar<std::string>("hi")));
}

TEST(SameDiffReader, GivesThePredictionOfATrainedGraph) {
  Builder builder;
  const Id x = builder.placeholder();
  const Id label = builder.placeholder();
  const Id prediction = builder.node("square", {x});
  const Id loss = builder.node("strange", {builder.node("subtract", {prediction, label})});
  const Graph graph =
      load_graph(Tensor::of(builder.finish({loss}, R"({"dataSetLabelMapping" : [ "v2" ]})")));
  EXPECT_THAT(graph.outputs(), ElementsAre("v3"));
  EXPECT_TRUE(matches(fetch(graph, prediction, {{"v1", real(3)}}), real(9)));
  EXPECT_TRUE(refuses([&] { fetch(graph, loss); }, "the op strange is not supported"));
}

TEST(SameDiffReader, ListsAllThatIsUnsupportedIfNothingCanRun) {
  Builder builder;
  builder.node("odd", {builder.node("choice", {builder.placeholder()},
                                    {.type = OpType::random, .number = 5})});
  const Tensor file = Tensor::of(builder.finish());
  for (const char* part : {"the op odd", "choice (type 20, number 5)"}) {
    EXPECT_TRUE(refuses([&] { load_graph(file); }, part, ErrorCode::unsupported));
  }
}

TEST(SameDiffReader, RaisesALoopThatUsesConstantsWithoutEnteringThem) {
  Builder builder;
  const auto logic = [&](int64_t number, const std::vector<Id>& inputs, int outputs = 1) {
    return builder.node("", inputs, {.type = OpType::logic, .number = number, .outputs = outputs});
  };
  const Id limit = builder.constant(real(100));
  const Id entered = logic(100, {builder.placeholder()});
  const Id now = logic(60, {entered, builder.coming(4)});
  const Id on = logic(30, {now, builder.node("less", {now, limit})}, 2);
  logic(80, {builder.node("square", {{on.first, 1}})});
  const Id last = logic(90, {on});
  // ND4J adds a counter that is merged with itself.
  builder.node("add", {logic(60, {limit, builder.coming(0)}), limit});
  const Graph graph = builder.load();
  EXPECT_THAT(graph.outputs(),
              testing::Not(testing::Contains(Builder::name_of(builder.coming(-1)))));
  EXPECT_TRUE(matches(fetch(graph, last, {{"v2", real(2)}}), real(256)));
}

TEST(SameDiffReader, TakesAListsHandleAsItsFirstFlowOnlyOnce) {
  const auto stacked = [](bool is_chained) {
    Builder builder;
    const Id list = builder.node("create_list", {}, {.outputs = 2});
    const auto write = [&](int index, float value, Id flow) {
      return builder.node("write_list", {list, builder.constant(Tensor::scalar(index)),
                                         builder.constant(real(value)), flow});
    };
    const Id first = write(0, 5, list);
    const Id second = write(1, 6, is_chained ? first : list);
    const Id all = builder.node("gather_list", {list, builder.constant(n({-1})), second},
                                {.output_dtypes = {5}});
    return fetch(builder.load(), all);
  };
  EXPECT_TRUE(matches(stacked(true), f({5, 6})));
  EXPECT_TRUE(
      refuses([&] { stacked(false); }, "the flow of the one before", ErrorCode::unsupported));
}

TEST(SameDiffReader, RefusesWhatIsDamagedOrInANewerContainer) {
  Builder builder;
  builder.node("square", {{7, 0}});
  std::vector<uint8_t> file = builder.finish();
  EXPECT_TRUE(refuses([&] { load_graph(Tensor::of(file)); }, "id 7, which is not in the file"));
  file.resize(file.size() - 20);
  EXPECT_TRUE(refuses([&] { load_graph(Tensor::of(file)); }, "truncated"));

  const auto names = [](const std::string& start, std::string_view container) {
    const Tensor bytes = Tensor::of(std::vector<uint8_t>(start.begin(), start.end()));
    return refuses([&] { load_graph(bytes); }, container, ErrorCode::unsupported);
  };
  EXPECT_TRUE(names("SDNB....", ".sdnb"));
  EXPECT_TRUE(
      names("PK\x03\x04" + std::string(22, 0) + std::string{10, 0, 0, 0} + "model.sdnb", ".sdz"));
}

/// Checks the first output of one node over constants.
void check(const std::string& op, const std::vector<Tensor>& inputs,
           const Builder::Arguments& arguments, const Tensor& expected) {
  SCOPED_TRACE(fmt::format("{} ({})", op, arguments.number));
  Builder builder;
  std::vector<Id> ids;
  ids.reserve(inputs.size());
  for (const Tensor& input : inputs) ids.push_back(builder.constant(input));
  const Id result = builder.node(op, ids, arguments);
  try {
    EXPECT_TRUE(matches(fetch(builder.load(), result), expected, 1e-5));
  } catch (const Error& error) {
    ADD_FAILURE() << error.what();
  }
}

const Tensor kVector = f({-2, 0.5, 3});
const Tensor kMatrix = f({1, 2, 3, 4, 5, 6}, {2, 3});
const Tensor kSquare = f({1, 2, 3, 4}, {2, 2});
const Tensor kImage = f({1, 2, 3, 4}, {1, 1, 2, 2});

TEST(SameDiffRules, FindAnOpByHashNameOrNumber) {
  const Tensor squares = f({4, 0.25, 9});
  check("unheard_of", {kVector}, {.number = samediff::name_hash("square")}, squares);
  check("Mul", {kVector, kVector}, {}, squares);
  check("", {kVector}, {.type = OpType::transform_same, .number = 12}, squares);
  check("square", {kVector}, {.type = OpType::transform_strict, .number = 23}, squares);
  check("", {kVector, kVector}, {.type = OpType::transform_same, .number = 3}, squares);
  check("add", {n({1}), f({1.5})}, {.output_dtypes = {10}}, n({2}));
}

TEST(SameDiffRules, LegacyOps) {
  check("round", {f({0.5, -2.5})}, {.type = OpType::transform_same}, f({1, -3}));
  check("gelu", {real(1)}, {.type = OpType::transform_strict}, real(1 / (1 + std::exp(-1.702F))));
  check("relu", {kVector}, {.scalar = real(1), .type = OpType::scalar}, f({1, 1, 3}));
  check("rsub_scalar", {kVector}, {.scalar = real(1), .type = OpType::scalar}, f({3, 0.5, -2}));
  check("leakyrelu", {kVector}, {.scalar = real(0.5), .type = OpType::scalar}, f({-1, 0.5, 3}));
  check("remainder", {f({5, 4}), f({3, 3})}, {.type = OpType::pairwise}, f({-1, 1}));
  check("broadcastmul", {kSquare, f({1, 10})}, {.axes = {0}, .type = OpType::broadcast},
        f({1, 2, 30, 40}, {2, 2}));
  check("car", {kVector, f({7, 8, 9})}, {.floats = {1, 0, 0, 7}, .type = OpType::pairwise},
        f({7, 0.5, 9}));
  check("reduce_sum", {kMatrix}, {.bools = {1}, .axes = {1}, .type = OpType::reduce_same},
        f({6, 15}, {2, 1}));
  check("amax", {f({-5, 3})}, {.axes = {INT32_MAX}, .type = OpType::reduce_same}, real(5));
  check("first_index", {kMatrix}, {.floats = {4, 0, 3}, .axes = {1}, .type = OpType::index_reduce},
        n({-1, 1}));
  check("var", {f({1, 3})}, {.type = OpType::summary}, real(2));
  check("cosinedistance", {f({3, 4}), f({0, 2})}, {.type = OpType::reduce_pair}, real(0.2));
  check("linspace_random", {real(1), real(2), Tensor::scalar(3)}, {.type = OpType::random},
        f({1, 1.5, 2}));
}

TEST(SameDiffRules, RareLegacyOps) {
  const auto strict = [](int64_t number, const FloatList& floats = {}) {
    return Builder::Arguments{.floats = floats, .type = OpType::transform_strict, .number = number};
  };
  check("", {kVector}, strict(19, {2}), f({-1.8964889, 0.5, 1.8964889}));
  check("", {kVector}, strict(20), f({0x1p-14, 0.5, 3}));
  check("", {kVector}, strict(25, {-1, 2}), f({-7, 0.5, 8}));
  const std::vector pair{f({0, 1, 100}), f({0, 3, 300})};
  check("", pair, {.type = OpType::pairwise, .number = 24}, f({0, 0.5, 0.5}));
  check("", pair, {.floats = {0.1}, .type = OpType::pairwise, .number = 25}, f({0, 1, 1}));
  check("", pair, {.floats = {0.1, 5}, .type = OpType::pairwise, .number = 26}, f({0, 0, 1}));
  check("", pair, {.floats = {0, 0, 0.7}, .type = OpType::reduce_pair, .number = 4},
        Tensor::scalar(true));
  for (const auto& [number, holds] : {std::pair{2, false}, {3, true}, {6, true}, {7, false}}) {
    check("", {f({0, INFINITY})}, {.type = OpType::reduce_bool, .number = number},
          Tensor::scalar(holds));
  }
}

TEST(SameDiffRules, WhereNpPlacesTheElementsOfYInTurn) {
  const Tensor marks = Tensor::of<bool>({true, false, true});
  check("where_np", {marks, kVector, f({10, 20, 30})}, {}, f({10, 0.5, 20}));
  check("where_np", {marks, kVector, real(9)}, {}, f({9, 0.5, 9}));
  check("where_np", {marks}, {}, n({0, 2}));
}

TEST(SameDiffRules, RandomNumbersFollowTheSeedOfTheRun) {
  Builder builder;
  const Id shape = builder.constant(n({1000}));
  const Id first = builder.node("randomuniform", {shape}, {.floats = {2, 3}});
  const Id second = builder.node("randomuniform", {shape}, {.floats = {2, 3}});
  const Graph graph = builder.load();
  const Tensor numbers = fetch(graph, first);
  EXPECT_THAT(values_of(numbers), testing::Each(testing::DoubleNear(2.5, 0.5)));
  EXPECT_TRUE(matches(fetch(graph, first), numbers));
  EXPECT_FALSE(matches(fetch(graph, second), numbers));
  EXPECT_FALSE(
      matches(fetch(graph, first, {{"random_seed", Tensor::scalar<int64_t>(1)}}), numbers));
}

TEST(SameDiffRules, RandomOpsTakeTheirArguments) {
  const Tensor two = n({2});
  check("random_bernoulli", {two}, {.floats = {1}}, f({1, 1}));
  check("random_normal", {two}, {.floats = {3, 0}}, f({3, 3}));
  check("random_exponential", {two}, {.floats = {1e9}}, f({0, 0}));
  check("random_gamma", {two, f({3e14}), f({1e14})}, {}, f({3, 3}, {2, 1}));
  check("random_poisson", {two, f({0})}, {}, f({0, 0}, {2, 1}));
  const Tensor logits = f({0, 50, 0, 50, 0, 60}, {2, 3});
  check("random_multinomial", {logits, n({1})}, {{0}}, n({1, 2}).reshape({2, 1}));
  check("random_multinomial", {logits, n({1})}, {}, n({1, 0, 1}).reshape({1, 3}));
  check("random_crop", {kMatrix, n({2, 3})}, {}, kMatrix);
  check("random_shuffle", {kImage}, {}, kImage);
  check("dropout", {kVector}, {{5}, {1}}, kVector);
  check("dropout", {kVector}, {.floats = {0}, .type = OpType::random}, f({0, 0, 0}));
}

TEST(SameDiffRules, ShapesAndIndices) {
  check("compat_sparse_to_dense", {n({1}), n({3}), f({5}), real(-1)}, {}, f({-1, 5, -1}));
  check("sufficient_statistics", {kMatrix, n({1})}, {.floats = {2}, .outputs = 4}, real(3));
  check("tear", {kSquare}, {.integers = {0}, .outputs = 2}, f({1, 3}));
  check("reshape", {kSquare}, {{-99, 4}}, f({1, 2, 3, 4}));
  check("flatten", {kSquare}, {{'f'}}, f({1, 3, 2, 4}));
  check("concat", {f({1}), f({2}), n({0})}, {.bools = {1}}, f({1, 2}));
  check("split", {kMatrix}, {.integers = {3, 1}, .outputs = 3}, f({1, 4}, {2, 1}));
  check("split_v", {kVector, n({2, 1})}, {.integers = {0}, .outputs = 2}, f({-2, 0.5}));
  check("unstack", {kMatrix}, {.integers = {1}, .outputs = 3}, f({1, 4}));
  check("slice", {kMatrix}, {{1, 1, 1, -1}}, f({5, 6}, {1, 2}));
  check("strided_slice", {kMatrix}, {{0, 0, 2, 0, 1, 1, 0, 2, 0, 1, 2}}, f({4, 6}));
  check("repeat", {f({1, 2})}, {{2, 0}}, f({1, 1, 2, 2}));
  check("reverse", {kSquare}, {}, f({4, 3, 2, 1}, {2, 2}));
  check("roll", {kMatrix}, {{1, 1}}, f({3, 1, 2, 6, 4, 5}, {2, 3}));
  check("pad", {f({1}), n({1, 2}).reshape({1, 2})}, {{0}, {9}}, f({9, 1, 9, 9}));
  check("fill", {n({2})}, {.floats = {3}}, f({3, 3}));
  check("range", {}, {{1, 6, 2}}, n({1, 3, 5}));
  check("lin_space", {}, {{3}, {0, 1}}, f({0, 0.5, 1}));
  check("eye", {}, {{1, 2}}, f({1, 0}, {1, 2}));
  check("select", {Tensor::of<bool>({true, false}), kSquare, f({0, 0, 0, 0}, {2, 2})}, {},
        f({1, 2, 0, 0}, {2, 2}));
  check("gather", {kMatrix}, {{1, 2}}, f({3, 6}));
  check("onehot", {n({1})}, {{-1, 3}, {5, 2}}, f({2, 5, 2}, {1, 3}));
  check("scatter_add", {kVector, f({2}), f({10})}, {}, f({-2, 0.5, 13}));
  check("dynamic_stitch", {n({1}), n({2, 0}), f({7}), f({8, 9})}, {}, f({9, 7, 8}));
  check("unsorted_segment_sum", {kVector, n({1, 0, 1})}, {{3}}, f({0.5, 1, 0}));
  check("bincount", {n({0, 2, 2})}, {{4}}, Tensor::of<int32_t>({1, 0, 2, 0}));
  check("top_k", {kVector}, {.integers = {2}, .outputs = 2}, f({3, 0.5}));
  check("cumsum", {kSquare}, {{1, 0}}, f({0, 1, 3, 6}, {2, 2}));
  check("reduce_stdev", {kSquare}, {{0}}, f({1, 1}));
}

TEST(SameDiffRules, Layers) {
  check("matmul", {kSquare, kMatrix}, {{0, 0, 1}, {2}}, f({18, 38, 24, 52, 30, 66}, {3, 2}));
  check("tensormmul", {kMatrix, f({1, 10})}, {{1, 0, 1, 0}}, f({41, 52, 63}));
  check("conv2d", {kImage, f({1, 10}, {1, 2, 1, 1}), f({100}, {1, 1})},
        {{1, 2, 1, 1, 0, 0, 1, 1, 0, 0}}, f({121, 143}, {1, 1, 2, 1}));
  check("conv1d", {f({1, 2}, {1, 2, 1}), f({1, 10}, {2, 1, 1})}, {{2, 1, 0, 1, 2, 1}},
        f({10, 21}, {1, 2, 1}));
  check("avgpool2d", {kImage}, {{2, 2, 2, 2, 1, 1, 1, 1, 0, 1, 0}},
        f({0.25, 0.5, 0.75, 1}, {1, 1, 2, 2}));
  check("upsampling2d", {kImage}, {{1, 2, 1}}, f({1, 1, 2, 2, 3, 3, 4, 4}, {1, 1, 2, 4}));
  check("resize_nearest_neighbor", {f({1, 2}, {1, 1, 2, 1})}, {{1, 4}},
        f({1, 1, 2, 2}, {1, 1, 4, 1}));
  check("biasadd", {kImage, f({10})}, {.bools = {1}}, f({11, 12, 13, 14}, {1, 1, 2, 2}));
  check("batchnorm", {kSquare, f({1, 3}), f({4, 1}), f({10, 20})}, {{0, 1, 0}, {0}},
        f({10, 10.5, 20, 21}, {2, 2}));
  check("layer_norm", {kSquare, f({2, 3})}, {{1}}, f({-2, 3, -2, 3}, {2, 2}));
  check("lrn", {f({3, 4}, {1, 1, 1, 2})}, {{1}, {0, 1, 0.5}}, f({0.6, 0.8}, {1, 1, 1, 2}));
  // The keys are alike, so the query takes the mean of the values that the mask shows.
  check("dot_product_attention",
        {f({1}, {1, 1, 1}), f({1, 1, 1}, {1, 1, 3}), f({2, 4, 9}, {1, 1, 3}), f({1, 1, 0}, {1, 3})},
        {{1, 0}}, f({3}, {1, 1, 1}));
  check("mean_sqerr_loss", {kVector, f({2, 0, 1}), f({0, 0, 0})}, {{3}}, real(8.5));
  check("huber_loss", {kVector, real(1), f({0, 0, 0})}, {{0}, {1}}, f({1.5, 0.125, 2.5}));
}

TEST(SameDiffRules, NeedNoRankUntilARun) {
  Builder builder;
  const Id x = builder.placeholder();
  const Id gain = builder.constant(f({2, 3}));
  const Id normal = builder.node("layer_norm", {x, gain}, {{2}});
  const Id scaled =
      builder.node("broadcastmul", {x, gain}, {.axes = {1}, .type = OpType::broadcast});
  const Graph graph = builder.load();
  const NamedTensor fed{"v1", kSquare.reshape({1, 2, 2})};
  EXPECT_TRUE(matches(fetch(graph, normal, {fed}), f({-2, 2, -3, 3}, {1, 2, 2}), 1e-5));
  EXPECT_TRUE(matches(fetch(graph, scaled, {fed}), f({2, 4, 9, 12}, {1, 2, 2})));
}

TEST(SameDiffRules, FollowLibnd4jWhereItIsUnusual) {
  check("floordiv", {n({-7}), n({2})}, {}, n({-3}));
  check("floordiv", {f({-7}), f({2})}, {}, f({-4}));
  check("mod", {n({-7}), n({2})}, {}, n({-1}));
  check("mod", {f({-7}), f({2})}, {}, f({1}));
  check("ismax", {f({1, 5, 5, 2}, {2, 2})}, {},
        Tensor::of<bool>({false, true, false, false}, {2, 2}));
  check("ismax", {kSquare}, {{0}}, Tensor::of<bool>({false, false, true, true}, {2, 2}));
  check("shannonentropy", {f({0.5, 0.25, 0.25})}, {.type = OpType::reduce_float}, real(1.5));
  // TensorFlow would pad only after the row.
  check("extract_image_patches", {f({1, 2, 3, 4}, {1, 1, 4, 1})}, {{1, 3, 1, 2, 1, 1, 1}},
        f({0, 1, 2, 2, 3, 4}, {1, 1, 2, 3}));
  check("softmax_cross_entropy_loss", {f({3, 3}, {1, 2}), real(1), f({0, 1}, {1, 2})}, {{0}},
        f({std::numbers::ln2_v<float>}, {1, 1}));
  // The errors 0, 1 and 3 differ by 1, 2 and 3.
  check("mean_pairwssqerr_loss", {f({0, 1, 3}, {1, 3}), real(1), f({0, 0, 0}, {1, 3})}, {{1}},
        real(2 * 14.0F / 3));
  check("log_poisson_loss", {f({0}), real(1), f({1})}, {{1, 1}}, real(0.9189385F));
  // The gates r are 1 / 2 and 1, and z is 0. The candidate swaps the two states before the reset.
  check("gru",
        {f({0}, {1, 1, 1}), f({1, 2}, {1, 2}), f(std::vector<float>(6), {1, 6}),
         f({0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}, {2, 6}), f({0, 50, -50, -50, 0, 0})},
        {}, f({std::tanh(1.0F), std::tanh(1.0F)}, {1, 1, 2}));
}

TEST(SameDiffRules, LstmLayer) {
  // Without activations, i = x, f = 2 x, g = 3 x and o = 4 x. So c is 3 and then 4 * 3 + 2 * 6.
  const Tensor x = f({1, 2}, {1, 1, 2});
  const std::vector<Tensor> inputs{x, f({1, 2, 3, 4}, {1, 4}), f({0, 0, 0, 0}, {1, 4})};
  const FloatList linear{0, 1, 0, 1, 0, 1, 0};
  check("lstmLayer", inputs, {{2, 0, 3, 3, 3}, linear, {0, 0, 0, 0, 0, 1, 0, 0}},
        f({12, 192}, {1, 1, 2}));
  check("lstmLayer", inputs, {{2, 0, 3, 3, 3}, linear, {0, 0, 0, 0, 0, 0, 0, 1}}, f({24}, {1, 1}));
  // Backwards, c is 12 and then 27, which makes h 96 and 108.
  check("lstmLayer",
        {x, f({1, 2, 3, 4, 1, 2, 3, 4}, {2, 1, 4}), f(std::vector<float>(8), {2, 1, 4})},
        {{2, 3, 3, 3, 3}, linear, {0, 0, 0, 0, 0, 1, 0, 0}}, f({12, 192, 108, 96}, {1, 2, 2}));
}

}  // namespace
}  // namespace ndops::test
