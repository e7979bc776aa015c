#include "graph/constant.h"

#include <algorithm>
#include <atomic>
#include <variant>

#include "ndops/call.h"

namespace ndops::graph {
namespace {

/// Results up to this size are kept for good.
constexpr int64_t kKeptBytes = 16 << 10;
/// Given tensors up to this size are told apart by their elements.
constexpr int64_t kComparedBytes = 128;
/// Working out a constant, and destroying one, recurses through its recipes.
constexpr int kMaxDepth = 48;

uint64_t next_id() {
  static std::atomic<uint64_t> last{0};
  return ++last;
}

template <class T>
void append_bytes(std::string& key, std::span<const T> values) {
  const uint64_t size = values.size();
  key.append(reinterpret_cast<const char*>(&size), sizeof(size));
  if (size > 0) key.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

std::string spec_key(char kind, const TensorSpec& spec) {
  std::string key{kind, static_cast<char>(spec.dtype)};
  append_bytes<int64_t>(key, spec.shape);
  return key;
}

}  // namespace

Constant::Constant(Tensor tensor)
    : id_(next_id()), spec_(tensor.spec()), kept_(std::make_shared<Tensor>(std::move(tensor))) {}

Constant::Constant(TensorSpec spec, Recipe recipe)
    : id_(next_id()), spec_(std::move(spec)), recipe_(std::move(recipe)) {
  for (const ConstantPtr& input : recipe_.inputs) {
    if (input) depth_ = std::max(depth_, input->depth_ + 1);
  }
}

Constant::Constant(TensorSpec spec, std::function<Tensor()> load)
    : id_(next_id()), spec_(std::move(spec)), load_(std::move(load)) {}

SharedTensor Constant::get(const LaunchContext& context) const {
  const auto on_card = [&]() -> std::weak_ptr<const Tensor>& {
    for (auto& [device, copy] : on_cards_) {
      if (device == context.device) return copy;
    }
    return on_cards_.emplace_back(context.device, SharedTensor()).second;
  };
  if (!context.device.is_cpu()) {
    const std::lock_guard lock(mutex_);
    if (SharedTensor copy = on_card().lock()) return copy;
  }
  std::vector<SharedTensor> held;
  SharedTensor tensor = on_cpu({.threads = context.threads}, held);
  if (context.device.is_cpu()) return tensor;
  tensor = std::make_shared<Tensor>(tensor->to(context.device, context));
  const std::lock_guard lock(mutex_);
  on_card() = tensor;
  return tensor;
}

SharedTensor Constant::on_cpu(const LaunchContext& context, std::vector<SharedTensor>& held) const {
  // Recipes form no cycle, so taking an input's lock while holding this one is safe.
  const std::lock_guard lock(mutex_);
  if (kept_) return kept_;
  if (SharedTensor lent = lent_.lock()) return lent;
  std::vector<Tensor> inputs;
  inputs.reserve(recipe_.inputs.size());
  for (const ConstantPtr& input : recipe_.inputs) {
    inputs.push_back(input ? *held.emplace_back(input->on_cpu(context, held)) : Tensor());
  }
  SharedTensor result = std::make_shared<Tensor>(
      load_ ? load_() : call(*recipe_.op, inputs, recipe_.attributes, context).at(recipe_.output));
  if (result->size_in_bytes() <= kKeptBytes) kept_ = result;
  lent_ = result;
  return result;
}

ConstantPtr ConstantPool::given(const Tensor& tensor) {
  const auto make = [&] { return std::make_shared<const Constant>(tensor); };
  if (tensor.size_in_bytes() > kComparedBytes || tensor.dtype() == DType::string ||
      !tensor.is_contiguous()) {
    return make();
  }
  std::string key = spec_key('g', tensor.spec());
  append_bytes(key, std::span(tensor.bytes(), tensor.size_in_bytes()));
  return cache_.find_or_add(key, make);
}

ConstantPtr ConstantPool::stand_in(const TensorSpec& spec) {
  return cache_.find_or_add(
      spec_key('s', spec), [&] { return std::make_shared<const Constant>(graph::stand_in(spec)); });
}

ConstantPtr ConstantPool::derived(const TensorSpec& spec, Recipe recipe) {
  std::vector<uint64_t> operands{static_cast<uint64_t>(recipe.output)};
  for (const ConstantPtr& input : recipe.inputs) operands.push_back(input ? input->id() : 0);
  const std::string key = 'd' + call_key(*recipe.op, recipe.attributes, operands);
  ConstantPtr lazy = cache_.find_or_add(
      key, [&] { return std::make_shared<const Constant>(spec, std::move(recipe)); });
  if (lazy->depth() < kMaxDepth && std::ranges::count(spec.shape, kUnknownSize) == 0) return lazy;
  try {
    const SharedTensor result = lazy->get();
    return cache_.find_or_add('e' + key, [&] { return std::make_shared<const Constant>(*result); });
  } catch (const Error&) {
    // The node stays, and fails if a run ever reaches it.
    return nullptr;
  }
}

Tensor stand_in(const TensorSpec& spec) {
  static constinit uint64_t zero = 0;
  const Tensor scalar = spec.dtype == DType::string
                            ? Tensor::empty(spec.dtype, {})
                            : Tensor::wrap(&zero, spec.dtype, {}, Access::read_only);
  return scalar.broadcast_to(spec.shape);
}

std::string call_key(const OpDef& op, const Attributes& attributes,
                     std::span<const uint64_t> operands) {
  std::string key = op.name + '\0';
  append_bytes(key, operands);
  for (const auto& [name, value] : attributes) {
    append_bytes<char>(key, name);
    std::visit(
        [&]<class T>(const T& held) {
          if constexpr (std::is_scalar_v<T>) {
            append_bytes<T>(key, {&held, 1});
          } else if constexpr (requires { held.data(); }) {
            append_bytes<typename T::value_type>(key, held);
          } else {
            append_bytes<char>(key, to_string(held));
          }
        },
        value);
  }
  return key;
}

}  // namespace ndops::graph
