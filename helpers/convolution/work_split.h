#pragma once

#include <algorithm>
#include <cstdint>
#include <new>
#include <utility>

#include "blas/packed_gemm.h"
#include "core/allocator.h"
#include "core/integer_math.h"
#include "ndops/launch_context.h"

namespace ndops::cpu {

/// Part `index` of `parts` nearly equal ranges that cover 0 to `count`.
struct Part {
  Part(int64_t count, int64_t parts, int64_t index)
      : begin(index * (count / parts) + std::min(index, count % parts)),
        end(begin + count / parts + (index < count % parts ? 1 : 0)) {}

  int64_t begin;
  int64_t end;
};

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
  int64_t row_blocks;
  int64_t column_parts;

  /// A block has at most `max_rows`. Each block reads all the weights again, so blocks are made
  /// smaller than that only where the panels are too few to keep the threads evenly busy.
  static WorkSplit of(int64_t rows, int64_t max_rows, int64_t panels, int threads) {
    constexpr int64_t kEvenEnough = 6;  // Tasks a thread.
    const int64_t blocks = ceil_divide(rows, max_rows);
    if (threads == 1 || blocks >= kEvenEnough * threads) return {blocks, 1};
    const int64_t parts = std::min(panels, ceil_divide(kEvenEnough * threads, blocks));
    int64_t even_blocks = blocks;
    while (even_blocks * parts < kEvenEnough * threads && even_blocks * parts % threads != 0) {
      ++even_blocks;
    }
    return {std::min(even_blocks, rows), parts};
  }

  /// Calls visit(workspace, block, part). make(carver) gives each thread its workspace, and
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
      visit(workspace, block, task % column_parts);
    });
  }
};

}  // namespace ndops::cpu
