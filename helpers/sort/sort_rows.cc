#include <algorithm>
#include <array>
#include <numeric>

#include "core/allocator.h"
#include "core/slots/sort.h"
#include "core/sort_key.h"
#include "helpers/reduce/lines.h"
#include "helpers/sort/network.h"

namespace ndops::cpu {
namespace {

/// Ordering by the index too makes any sort stable. Word is 32 bits where both fit in that.
template <class Word>
struct Entry {
  Word key;
  Word index;

  bool operator<(const Entry& other) const {
    return key < other.key || (key == other.key && index < other.index);
  }
};

/// By a byte at a time. The entries come in the order of their indices. Returns where they end up.
template <class Word>
Entry<Word>* radix_sort(Entry<Word>* entries, Entry<Word>* spare, int64_t count) {
  std::array<std::array<int64_t, 256>, sizeof(Word)> places{};
  const auto digit = [](Word key, size_t byte) { return (key >> (8 * byte)) & 255U; };
  for (int64_t i = 0; i < count; ++i) {
    for (size_t byte = 0; byte < sizeof(Word); ++byte) ++places[byte][digit(entries[i].key, byte)];
  }
  for (size_t byte = 0; byte < sizeof(Word); ++byte) {
    std::array<int64_t, 256>& next = places[byte];
    if (next[digit(entries[0].key, byte)] == count) continue;
    std::exclusive_scan(next.begin(), next.end(), next.begin(), int64_t{0});
    for (int64_t i = 0; i < count; ++i) spare[next[digit(entries[i].key, byte)]++] = entries[i];
    std::swap(entries, spare);
  }
  return entries;
}

/// Finds the first entries of one row after another.
template <class Word>
class RowSorter {
 public:
  RowSorter(int64_t length, int64_t wanted)
      : length_(length),
        wanted_(wanted),
        capacity_(wanted < length / 16 ? std::min(length, 2 * wanted + 32) : length),
        room_(2 * capacity_) {}

  template <class T>
  const Entry<Word>* sort(const T* row, bool descending) const {
    Entry<Word>* entries = room_.data();
    const auto entry = [&](int64_t i) {
      return Entry<Word>{sort_key(row[i], descending), static_cast<Word>(i)};
    };
    for (int64_t i = 0; i < capacity_; ++i) entries[i] = entry(i);
    if (capacity_ == length_) {
      constexpr int64_t kLeastForRadix = 32 * sizeof(Word);
      if (length_ >= kLeastForRadix) return radix_sort(entries, entries + length_, length_);
      std::sort(entries, entries + length_);
      return entries;
    }
    // Only candidates are kept: whenever they fill the room, the best set the bar for the rest.
    int64_t count = capacity_;
    for (int64_t i = capacity_; i < length_;) {
      std::nth_element(entries, entries + wanted_ - 1, entries + count);
      const Word bar = entries[wanted_ - 1].key;
      for (count = wanted_; i < length_ && count < capacity_; ++i) {
        if (entry(i).key < bar) entries[count++] = entry(i);
      }
    }
    std::sort(entries, entries + count);
    return entries;
  }

 private:
  int64_t length_;
  int64_t wanted_;
  int64_t capacity_;
  Scratch<Entry<Word>> room_;
};

template <class Word, class T>
void sort_with(const LaunchContext& context, const Tensor& x, bool descending, const Tensor& values,
               const Tensor& indices) {
  const int64_t length = x.dim(1);
  const int64_t wanted = values.dim(1);
  T* sorted = values.mutable_data<T>();
  int64_t* places = indices.mutable_data<int64_t>();
  context.parallel_for(x.dim(0), ceil_divide(kGrainElements / 4, length),
                       [&](int64_t begin, int64_t end) {
                         const RowSorter<Word> sorter(length, wanted);
                         for (int64_t row = begin; row < end; ++row) {
                           const T* source = x.data<T>() + row * length;
                           const Entry<Word>* entries = sorter.sort(source, descending);
                           for (int64_t i = 0; i < wanted; ++i) {
                             places[row * wanted + i] = static_cast<int64_t>(entries[i].index);
                             sorted[row * wanted + i] = source[entries[i].index];
                           }
                         }
                       });
}

void sort_by_network(const LaunchContext& context, const Tensor& x, bool descending,
                     const Tensor& values, const Tensor& indices) {
  const int64_t length = x.dim(1);
  const int64_t wanted = values.dim(1);
  auto* const sorted = values.mutable_data<float>();
  auto* const places = indices.mutable_data<int64_t>();
  context.parallel_for(
      x.dim(0), ceil_divide(kGrainElements / 4, length), [&](int64_t begin, int64_t end) {
        const Scratch<uint32_t> keys(length + kNetworkPadding);
        const Scratch<uint64_t> entries(length + kNetworkPadding);
        for (int64_t row = begin; row < end; ++row) {
          const float* const source = x.data<float>() + row * length;
          first_entries(source, length, wanted, descending, keys.data(), entries.data());
          for (int64_t i = 0; i < wanted; ++i) {
            const auto index = static_cast<uint32_t>(entries[i]);
            places[row * wanted + i] = index;
            sorted[row * wanted + i] = source[index];
          }
        }
      });
}

void sort_rows(const LaunchContext& context, const Tensor& x, bool descending, const Tensor& values,
               const Tensor& indices) {
  if (x.dtype() == DType::float32 && x.dim(1) <= UINT32_MAX) {
    if (x.dim(1) <= kMostNetworkEntries || 2 * values.dim(1) <= kMostNetworkEntries) {
      return sort_by_network(context, x, descending, values, indices);
    }
    return sort_with<uint32_t, float>(context, x, descending, values, indices);
  }
  dispatch<kFoldingTypes>(x.dtype(), [&]<class T>() {
    sort_with<uint64_t, T>(context, x, descending, values, indices);
  });
}

}  // namespace

REGISTER_HELPER(helpers::sort_rows, cpu, sort_rows);

}  // namespace ndops::cpu
