#include "core/slots/selection.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <string>

#include "core/allocator.h"
#include "core/integer_math.h"

namespace ndops::cpu {
namespace {

/// Calls visit(position) for each byte that is not 0, skipping eight at a time where it can.
template <class Visit>
void for_each_true(const uint8_t* mask, int64_t begin, int64_t end, const Visit& visit) {
  constexpr uint64_t kLowBits = 0x7f7f7f7f7f7f7f7f;
  int64_t position = begin;
  for (; position + 8 <= end; position += 8) {
    uint64_t word = 0;
    std::memcpy(&word, mask + position, sizeof word);
    // Sets the top bit of each byte that has any bit set.
    for (word = (((word & kLowBits) + kLowBits) | word) & ~kLowBits; word != 0; word &= word - 1) {
      visit(position + std::countr_zero(word) / 8);
    }
  }
  for (; position < end; ++position) {
    if (mask[position] != 0) visit(position);
  }
}

void list_indices(const uint8_t* mask, const Shape& shape, int64_t begin, int64_t end,
                  int64_t* out) {
  Shape index = Shape::filled(shape.size(), 0);
  int64_t previous = 0;
  for_each_true(mask, begin, end, [&](int64_t position) {
    // Divides only where the step passes the end of an axis.
    index.back() += position - std::exchange(previous, position);
    for (int axis = shape.size() - 1; axis > 0 && index[axis] >= shape[axis]; --axis) {
      index[axis - 1] += index[axis] / shape[axis];
      index[axis] %= shape[axis];
    }
    for (const int64_t coordinate : index) *out++ = coordinate;
  });
}

void nonzero(const LaunchContext& context, const Tensor& mask,
             FunctionRef<Tensor(int64_t count)> allocate) {
  constexpr int64_t kBlock = 64 << 10;
  const auto* const bytes = reinterpret_cast<const uint8_t*>(mask.bytes());
  const int64_t blocks = ceil_divide(mask.size(), kBlock);
  const auto end_of = [&](int64_t block) { return std::min((block + 1) * kBlock, mask.size()); };
  const Scratch<int64_t> before(blocks + 1);
  before[0] = 0;
  context.parallel_tasks(blocks, [&](int64_t block, int /*worker*/) {
    before[block + 1] =
        std::accumulate(bytes + block * kBlock, bytes + end_of(block), 0,
                        [](int count, uint8_t byte) { return count + (byte != 0); });
  });
  std::partial_sum(before.data(), before.data() + before.size(), before.data());
  const Tensor result = allocate(before[blocks]);
  if (result.size() == 0) return;
  context.parallel_tasks(blocks, [&](int64_t block, int /*worker*/) {
    list_indices(bytes, mask.shape(), block * kBlock, end_of(block),
                 result.mutable_data<int64_t>() + before[block] * mask.rank());
  });
}

/// A row's first key travels with its number, so that most comparisons touch no other memory.
struct KeyedRow {
  int64_t key;
  int64_t row;
};

void match_rows(const LaunchContext& /*context*/, const Tensor& rows, bool equal_nan,
                const Tensor& order, const Tensor& firsts) {
  const int64_t count = rows.dim(0);
  const int64_t width = rows.dim(1);
  const RowOrder numbers(rows);
  const std::string* const text =
      rows.dtype() == DType::string ? rows.data<std::string>() : nullptr;
  const bool has_keys = text == nullptr && width > 0;
  const auto precedes = [&](const KeyedRow& a, const KeyedRow& b) {
    if (a.key != b.key) return a.key < b.key;
    if (text == nullptr) return width > 1 && numbers(a.row, b.row);
    return std::lexicographical_compare(text + a.row * width, text + (a.row + 1) * width,
                                        text + b.row * width, text + (b.row + 1) * width);
  };
  const Scratch<KeyedRow> sorted(count);
  for (int64_t row = 0; row < count; ++row) sorted[row] = {has_keys ? numbers.key(row, 0) : 0, row};
  std::stable_sort(sorted.data(), sorted.data() + count, precedes);

  int64_t* const order_out = order.mutable_data<int64_t>();
  int64_t* const firsts_out = firsts.mutable_data<int64_t>();
  int64_t first = 0;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t row = sorted[i].row;
    if (i == 0 || precedes(sorted[i - 1], sorted[i]) || (!equal_nan && numbers.has_nan(row))) {
      first = row;
    }
    order_out[i] = row;
    firsts_out[row] = first;
  }
}

}  // namespace

REGISTER_HELPER(helpers::nonzero, cpu, nonzero);
REGISTER_HELPER(helpers::match_rows, cpu, match_rows);

}  // namespace ndops::cpu
