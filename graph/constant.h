#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "graph/weak_cache.h"
#include "ndops/op_def.h"
#include "ndops/tensor.h"

namespace ndops::graph {

class Constant;
using ConstantPtr = std::shared_ptr<const Constant>;
using SharedTensor = std::shared_ptr<const Tensor>;

/// An output of an op whose inputs are all constant. A null input is one that is left out.
struct Recipe {
  const OpDef* op = nullptr;
  Attributes attributes{};
  std::vector<ConstantPtr> inputs{};
  int output = 0;
};

/// A tensor that never changes: given, or else loaded or worked out when it is first needed.
/// Large results live only while somebody holds them, so folded weights go once they are packed.
class Constant {
 public:
  explicit Constant(Tensor tensor);
  Constant(TensorSpec spec, Recipe recipe);
  /// `load` gives the same elements each time, as from a mapped file.
  Constant(TensorSpec spec, std::function<Tensor()> load);

  /// Unique in the process, unlike an address.
  uint64_t id() const { return id_; }
  const TensorSpec& spec() const { return spec_; }
  /// The longest chain of recipes behind it.
  int depth() const { return depth_; }

  /// The elements, with any strides. Nobody may write them.
  SharedTensor get(const LaunchContext& context = {}) const;

 private:
  /// `held` keeps intermediate results until the outermost call ends, so that none is made twice.
  SharedTensor on_cpu(const LaunchContext& context, std::vector<SharedTensor>& held) const;

  uint64_t id_;
  TensorSpec spec_;
  Recipe recipe_;
  std::function<Tensor()> load_;
  int depth_ = 0;

  mutable std::mutex mutex_;
  mutable SharedTensor kept_;
  mutable std::weak_ptr<const Tensor> lent_;
  mutable std::vector<std::pair<Device, std::weak_ptr<const Tensor>>> on_cards_;
};

/// Gives equal recipes, and equal small tensors, one Constant. So the plans of a model, which each
/// fold their own graph, arrive at the same constants and share what is packed from them.
class ConstantPool {
 public:
  /// Nobody may change `tensor` afterwards.
  ConstantPtr given(const Tensor& tensor);
  /// Zeros, for an input of which only the dtype and shape are read.
  ConstantPtr stand_in(const TensorSpec& spec);
  /// Runs the recipe at once if `spec` has unknown sizes, and gives null if that fails.
  ConstantPtr derived(const TensorSpec& spec, Recipe recipe);

 private:
  WeakCache<const Constant> cache_;
};

/// Zeros on the CPU that take no memory.
Tensor stand_in(const TensorSpec& spec);

/// Equal for two calls exactly if their ops, attributes and `operands` are.
std::string call_key(const OpDef& op, const Attributes& attributes,
                     std::span<const uint64_t> operands);

}  // namespace ndops::graph
