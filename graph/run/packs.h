#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/invocation.h"
#include "graph/weak_cache.h"

namespace ndops::graph {

/// Weights in one format on one device.
struct Pack {
  std::mutex mutex;
  Tensor tensor;
};

/// A node's way to the packs of its model, which live as long as some node of some plan uses them.
class NodePacks final : public PackCache {
 public:
  /// `key` tells apart all that packing may read: the op, its attributes and its constants.
  NodePacks(WeakCache<Pack>& shared, std::string key) : shared_(shared), key_(std::move(key)) {}

  /// Thrown instead of packing, while that is forbidden.
  struct Missing {};
  /// Only while the plan is being made.
  void allow_packing(bool allowed) { may_pack_ = allowed; }

  Tensor find_or_pack(Device device, std::string_view format, FunctionRef<Tensor()> pack) override {
    const std::shared_ptr<Pack> found = shared_.find_or_add(
        fmt::format("{} {} {}", device, format, key_), [] { return std::make_shared<Pack>(); });
    Tensor packed;
    {
      const std::lock_guard lock(found->mutex);
      if (!found->tensor.defined() && !may_pack_) throw Missing();
      if (!found->tensor.defined()) found->tensor = pack();
      packed = found->tensor;
    }
    const std::lock_guard lock(mutex_);
    if (std::ranges::count(held_, found) == 0) held_.push_back(found);
    return packed;
  }

  /// Holds back the call's work on a card until other streams have finished packing.
  void order_use(const detail::Invocation& call) {
    const std::lock_guard lock(mutex_);
    for (const auto& pack : held_) call.order_use(pack->tensor, Access::read_only);
  }

 private:
  WeakCache<Pack>& shared_;
  std::string key_;
  bool may_pack_ = true;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Pack>> held_;
};

}  // namespace ndops::graph
