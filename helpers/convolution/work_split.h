#pragma once

#include <algorithm>
#include <cstdint>
#include <new>
#include <utility>

#include "core/allocator.h"
#include "core/integer_math.h"
#include "helpers/convolution/algorithm.h"

namespace ndops::cpu {

/// `context`, narrowed so that each thread gets enough multiply-adds to be worth waking.
inline LaunchContext narrowed_for(LaunchContext context, double multiply_adds) {
  constexpr double kGrain = 200e3;
  context.threads = static_cast<int>(
      std::clamp(multiply_adds / kGrain, 1.0, static_cast<double>(context.thread_count())));
  return context;
}

/// Cuts a thread's arrays from one block of memory. Without a block it only adds up their sizes.
class Carver {
 public:
  explicit Carver(std::byte* block = nullptr) : block_(block) {}

  template <class T>
  T* take(int64_t count) {
    const int64_t start = bytes_;
    bytes_ = round_up(checked_add(bytes_, checked_multiply(count, sizeof(T))), kAlignment);
    return block_ == nullptr ? nullptr : reinterpret_cast<T*>(block_ + start);
  }
  int64_t bytes() const { return bytes_; }

 private:
  std::byte* block_;
  int64_t bytes_ = 0;
};

/// Tasks over a matrix product: blocks of rows, each with its panels of columns shared among
/// `column_parts` tasks.
struct WorkSplit {
  int64_t rows;
  int64_t row_multiple;
  int64_t row_blocks;
  int64_t panels;
  int64_t column_parts;

  /// A block has about `most_rows` at most. Threads that split the rows keep to their own pixels
  /// from layer to layer, but each block reads all the weights again. So blocks have fewer than
  /// `enough_rows` only where the panels are too few to keep the threads evenly busy.
  static WorkSplit of(int64_t rows, int64_t most_rows, int64_t row_multiple, int64_t enough_rows,
                      int64_t panels, int threads) {
    const int64_t even_enough = 6 * threads;  // Tasks.
    const int64_t units = ceil_divide(rows, row_multiple);
    int64_t blocks = std::min(units, ceil_divide(rows, round_up(most_rows, row_multiple)));
    if (threads == 1 || blocks >= even_enough) return {rows, row_multiple, blocks, panels, 1};
    const int64_t wanted = round_up(std::max(blocks, even_enough / panels), threads);
    blocks = std::max(blocks, std::min(wanted, rows / enough_rows / threads * threads));
    const int64_t parts = std::min(panels, ceil_divide(even_enough, blocks));
    while (blocks * parts < even_enough / 2 && blocks * parts % threads != 0) ++blocks;
    return {rows, row_multiple, std::min(blocks, units), panels, parts};
  }

  Part block(int64_t index) const {
    const Part units(ceil_divide(rows, row_multiple), row_blocks, index);
    return {units.begin * row_multiple, std::min(units.end * row_multiple, rows)};
  }
  /// The rows of the largest.
  int64_t block_size() const { return block(0).size(); }

  /// Calls visit(workspace, block, panels). make(carver) gives each thread its workspace, and
  /// load(workspace, block) runs before a thread's first visit to each block.
  template <class Make, class Load, class Visit>
  void run(const LaunchContext& context, const Make& make, const Load& load,
           const Visit& visit) const {
    struct Worker {
      decltype(make(std::declval<Carver&>())) workspace;
      int64_t block;
    };
    const auto make_worker = [&](Carver& room) {
      room.take<Worker>(1);
      return Worker{make(room), -1};
    };
    Carver sizes;
    make_worker(sizes);
    // Large workspaces are all made one size, so that each layer is given the memory that the last
    // one left in this thread's cache.
    const int64_t cache = blas::l2_cache_bytes();
    const int64_t bytes =
        sizes.bytes() > cache / 16 ? round_up(sizes.bytes(), cache) : sizes.bytes();
    const int64_t workers = std::min<int64_t>(context.thread_count(), row_blocks * column_parts);
    const Scratch<std::byte> memory(checked_multiply(workers, bytes));
    for (int64_t i = 0; i < workers; ++i) {
      Carver room(&memory[i * bytes]);
      new (&memory[i * bytes]) Worker(make_worker(room));
    }
    context.parallel_tasks(row_blocks * column_parts, [&](int64_t task, int index) {
      Worker& worker = *std::launder(reinterpret_cast<Worker*>(&memory[index * bytes]));
      auto& workspace = worker.workspace;
      const int64_t block = task / column_parts;
      if (std::exchange(worker.block, block) != block) load(workspace, block);
      visit(workspace, block, Part(panels, column_parts, task % column_parts));
    });
  }
};

}  // namespace ndops::cpu
