#include "formats/import/elementwise.h"
#include "ndops/model.h"
#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

TEST(ElementwiseRules, AlignAnOperandWhoseRankOnlyARunGives) {
  const auto aligned_shape = [](const Shape& y_shape, const Shape& x_shape, int64_t axis) {
    Graph graph;
    const Value x = graph.placeholder({.name = "x", .type = {DType::float32}});
    const Value y = graph.placeholder({.name = "y", .type = {DType::float32}});
    graph.add_output("aligned", importer::aligned_at(importer::Emitter(graph), y, x, axis));
    Random random(1);
    return Model(graph)
        .run({{"x", random.tensor(DType::float32, x_shape)},
              {"y", random.tensor(DType::float32, y_shape)}})[0]
        .shape();
  };
  EXPECT_EQ(aligned_shape({3}, {2, 3, 4, 5}, 1), (Shape{3, 1, 1}));
  EXPECT_EQ(aligned_shape({2, 3}, {2, 3, 4}, 0), (Shape{2, 3, 1}));
  EXPECT_EQ(aligned_shape({}, {2, 3}, 0), (Shape{1, 1}));
  EXPECT_EQ(aligned_shape({2, 3}, {2, 3}, 1), (Shape{2, 3}));
}

}  // namespace
}  // namespace ndops::test
