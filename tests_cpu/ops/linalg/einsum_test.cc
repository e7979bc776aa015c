#include <string>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

Tensor einsum(const std::string& equation, const std::vector<Tensor>& operands) {
  return call(find_op("einsum"), operands, {{"equation", equation}})[0];
}

/// The place in a tensor of `shape`, whose axes are the letters from 'a' in `term`.
int64_t offset_of(const std::string& term, const Shape& shape, const Shape& index) {
  int64_t offset = 0;
  for (int axis = 0; axis < shape.size(); ++axis) {
    offset = offset * shape[axis] + index[term[axis] - 'a'] % shape[axis];
  }
  return offset;
}

TEST(Einsum, AgreesWithALoopOverAllIndices) {
  Random random(1);
  for (int turn = 0; turn < 400; ++turn) {
    const DType dtype = random.pick({DType::float32, DType::int32, DType::int16});
    Shape sizes = Shape::filled(5, 1);
    std::vector<std::string> terms(random.integer(1, 4));
    std::vector<Tensor> operands;
    std::string equation;
    for (std::string& term : terms) {
      const int64_t broadcast = random.integer(0, 12);
      Shape shape;
      for (int64_t rank = random.integer(0, 4); rank > 0; --rank) {
        const auto letter = static_cast<int>(random.integer(0, 4));
        term += static_cast<char>('a' + letter);
        shape.push_back(letter == broadcast ? 1 : 2 + letter % 3);
        sizes[letter] = std::max(sizes[letter], shape.back());
      }
      const Tensor whole = random.tensor(DType::int32, shape, -2, 2);
      const Tensor operand = tensor_of(dtype, shape, values_of(whole));
      operands.push_back(random.chance(0.3) ? scrambled(operand) : operand);
      equation += term + ",";
    }
    std::string result;
    for (const char letter : std::string("abcde")) {
      if (equation.find(letter) == std::string::npos || random.chance(0.5)) continue;
      result.insert(random.integer(0, std::ssize(result)), 1, letter);
    }
    equation.replace(equation.size() - 1, 1, "->" + result);

    Shape shape;
    for (const char letter : result) shape.push_back(sizes[letter - 'a']);
    std::vector<std::vector<double>> values(operands.size());
    std::ranges::transform(operands, values.begin(), values_of);
    std::vector<double> sums(element_count(shape));
    Shape index = Shape::filled(sizes.size(), 0);
    do {
      double product = 1;
      for (size_t i = 0; i < terms.size(); ++i) {
        product *= values[i][offset_of(terms[i], operands[i].shape(), index)];
      }
      sums[offset_of(result, shape, index)] += product;
    } while (next_index(index, sizes));
    ASSERT_TRUE(matches(einsum(equation, operands), tensor_of(dtype, shape, sums))) << equation;
  }
}

TEST(Einsum, EllipsesBroadcastAndComeFirst) {
  Random random(2);
  const Tensor a = random.tensor(DType::int32, {4, 1, 2, 3}, -9, 9);
  const Tensor b = random.tensor(DType::int32, {5, 3, 6}, -9, 9);
  EXPECT_TRUE(matches(einsum("...ij, ...jk", {a, b}), call("matmul", {a, b})[0]));
  EXPECT_TRUE(matches(einsum("a...B", {a}), a.permute({1, 2, 3, 0})));
}

TEST(Einsum, NamesTheFault) {
  const Tensor a = Random(3).tensor(DType::float32, {2, 3});
  const auto refused = [&](const char* equation, std::string_view cause) {
    return refuses([&] { einsum(equation, {a, a}); }, cause);
  };
  EXPECT_TRUE(refused("ij", "each of the 2 operands"));
  EXPECT_TRUE(refused("ij,ijk...", "does not fit"));
  EXPECT_TRUE(refused("ij,i.j", "only letters"));
  EXPECT_TRUE(refused("ij,ji", "sizes 3 and 2"));
  EXPECT_TRUE(refused("ij,kk", "sizes 2 and 3"));
  EXPECT_TRUE(refused("ij,ij->k", "'k' is in no operand"));
  EXPECT_TRUE(refused("ij,ij->ii", "repeats 'i'"));
}

TEST(IntegerProducts, AreExactAtAnyDepth) {
  // Around the last depth that float32 holds, and past the end of int32.
  for (const int64_t depth : {258, 259, 1001, 40001}) {
    const Tensor row = Tensor::scalar<uint8_t>(255).broadcast_to({1, 1, depth});
    const Tensor column = Tensor::scalar<int8_t>(-128).broadcast_to({1, depth, 1});
    const Tensor sum = Tensor::of<int32_t>({static_cast<int32_t>(-255 * 255 * depth)}, {1, 1, 1});
    for (const char* op : {"matmul_integer", "convolution_integer"}) {
      EXPECT_TRUE(matches(call(op, {row, column, Tensor(), Tensor::scalar<int8_t>(127)})[0], sum))
          << op << " " << depth;
    }
  }
}

}  // namespace
}  // namespace ndops::test
