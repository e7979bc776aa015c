#include "graph/run/lists.h"

#include <algorithm>
#include <utility>

#include "graph/constant.h"
#include "ndops/call.h"

namespace ndops::graph {
namespace {

/// The indices that go with a list are outside the memory budget.
constexpr int64_t kMaxLength = int64_t{1} << 22;

class ListCall {
 public:
  ListCall(const Node& node, std::span<Datum> inputs, const LaunchContext& context)
      : node_(node), inputs_(inputs), context_(context) {}

  Datum run(ListOp op) {
    switch (op) {
      case ListOp::empty:
        return new_list(node_.attribute<DType>("dtype"),
                        TensorElements(checked_length(has(0) ? integer(0) : 0)));
      case ListOp::of:
        return of();
      case ListOp::unstack:
        return new_list(tensor(0).dtype(), slices(tensor(0), axis(tensor(0).rank())));
      case ListOp::split:
        return split();
      case ListOp::size:
        return {Tensor::scalar(length())};
      case ListOp::get:
        return {element(place(integer(1), length()), 2)};
      case ListOp::set:
        set(integer(1), tensor(2));
        break;
      case ListOp::insert:
        insert();
        break;
      case ListOp::erase:
        erase();
        break;
      case ListOp::gather:
        return {join(integers(1), 2, 0, true)};
      case ListOp::scatter:
        scatter();
        break;
      case ListOp::stack:
      case ListOp::concat:
        return {join(all_indices(), 1, node_.attribute<int64_t>("axis"), op == ListOp::stack)};
    }
    return std::move(inputs_[0]);
  }

 private:
  bool has(size_t position) const {
    return position < inputs_.size() && inputs_[position].tensor.defined();
  }
  const Tensor& tensor(size_t position) const { return inputs_[position].tensor; }
  const TensorList& list() const { return *inputs_[0].list; }
  int64_t length() const { return std::ssize(list().elements); }
  int axis(int rank) const { return normalize_axis(node_.attribute<int64_t>("axis"), rank); }

  /// The list's elements, to change.
  TensorElements& own_elements() {
    std::shared_ptr<TensorList>& shared = inputs_[0].list;
    if (shared.use_count() > 1) shared = std::make_shared<TensorList>(*shared);
    return shared->elements;
  }

  static Datum new_list(DType dtype, TensorElements elements) {
    return {.list = std::make_shared<TensorList>(TensorList{dtype, std::move(elements)})};
  }

  static int64_t checked_length(int64_t length) {
    REQUIRE_TRUE(length >= 0 && length <= kMaxLength, "a list holds 0 to {} tensors, not {}",
                 kMaxLength, length);
    return length;
  }

  IntList integers(size_t position) const {
    checked_length(tensor(position).size());
    const Tensor values = tensor(position).to({}, context_);
    return call("cast", {values}, {{"dtype", DType::int64}})[0].to_vector<int64_t>();
  }

  int64_t integer(size_t position) const {
    REQUIRE_TRUE(tensor(position).size() == 1, "{} must have one element, got the shape {}",
                 node_.op->inputs[position].name, tensor(position).shape());
    return integers(position)[0];
  }

  /// `index` from the front, which must be below `limit`.
  int64_t place(int64_t index, int64_t limit) const {
    REQUIRE_TRUE(index >= -length() && index < limit, "index {} is outside a list of {}", index,
                 length());
    return index < 0 ? index + length() : index;
  }

  IntList all_indices() const {
    IntList indices(length());
    for (int64_t i = 0; i < length(); ++i) indices[i] = i;
    return indices;
  }

  static TensorElements slices(const Tensor& x, int axis) {
    TensorElements parts(checked_length(x.dim(axis)));
    for (int64_t i = 0; i < std::ssize(parts); ++i) parts[i] = x.select(axis, i);
    return parts;
  }

  Datum of() const {
    TensorElements elements;
    for (const Datum& input : inputs_) elements.push_back(input.tensor);
    return new_list(tensor(0).dtype(), std::move(elements));
  }

  Datum split() const {
    const Tensor& x = tensor(0);
    const int along = axis(x.rank());
    const int64_t extent = x.dim(along);
    IntList sizes;
    if (has(1) && tensor(1).rank() > 0) {
      sizes = integers(1);
    } else {
      const int64_t each = has(1) ? integer(1) : 1;
      REQUIRE_TRUE(each > 0, "the size of the parts must be positive, got {}", each);
      sizes.assign(checked_length(extent / each), each);
      if (extent % each > 0) sizes.push_back(extent % each);
    }
    TensorElements parts;
    int64_t start = 0;
    for (const int64_t size : sizes) {
      parts.push_back(x.slice(along, start, size));
      start += size;
    }
    REQUIRE_TRUE(start == extent, "the sizes add up to {}, but axis {} of {} has {}", start, along,
                 x.shape(), extent);
    return new_list(x.dtype(), std::move(parts));
  }

  void set(int64_t index, const Tensor& value) {
    const int64_t at = place(index, node_.attribute<bool>("grow") ? kMaxLength : length());
    if (at >= length()) own_elements().resize(at + 1);
    own_elements()[at] = value;
  }

  void insert() {
    const int64_t at = has(2) ? place(integer(2), length() + 1) : length();
    checked_length(length() + 1);
    TensorElements& elements = own_elements();
    elements.insert(elements.begin() + at, tensor(1));
  }

  void erase() {
    const int64_t at = place(has(1) ? integer(1) : -1, length());
    TensorElements& elements = own_elements();
    elements.erase(elements.begin() + at);
  }

  void scatter() {
    const IntList indices = integers(1);
    const Tensor& x = tensor(2);
    REQUIRE_TRUE(x.rank() > 0 && x.dim(0) == std::ssize(indices),
                 "x must have a slice for each of the {} indices, got the shape {}", indices.size(),
                 x.shape());
    for (int64_t i = 0; i < x.dim(0); ++i) set(indices[i], x.select(0, i));
  }

  /// The shape of the elements that were never set, if anything tells it.
  std::optional<Shape> unset_shape(size_t hint) const {
    if (has(hint) && tensor(hint).rank() == 1) {
      Shape given(integers(hint));
      if (std::ranges::all_of(given, [](int64_t size) { return size >= 0; })) return given;
    }
    const auto found = std::ranges::find_if(list().elements, &Tensor::defined);
    if (found == list().elements.end()) return std::nullopt;
    return found->shape();
  }

  Tensor element(int64_t index, size_t hint) const {
    if (list().elements[index].defined()) return list().elements[index];
    const std::optional<Shape> shape = unset_shape(hint);
    if (!shape) {
      fail(ErrorCode::invalid_argument, "element {} was never set, and nothing tells its shape",
           index);
    }
    return stand_in({list().dtype, *shape});
  }

  Tensor join_none(size_t hint, int64_t axis, bool stacks, Device device) const {
    Shape shape = unset_shape(hint).value_or(
        has(hint) && tensor(hint).rank() == 1 ? Shape(integers(hint)) : Shape{});
    for (int64_t& size : shape) size = std::max<int64_t>(size, 0);
    if (stacks || shape.empty()) {
      shape.insert(normalize_axis(axis, shape.size() + 1), 0);
    } else {
      shape[normalize_axis(axis, shape.size())] = 0;
    }
    return Tensor::empty(list().dtype, shape, device);
  }

  Tensor join(const IntList& indices, size_t hint, int64_t axis, bool stacks) const {
    const LaunchContext context =
        list().dtype == DType::string ? LaunchContext{.threads = context_.threads} : context_;
    if (indices.empty()) return join_none(hint, axis, stacks, context.device);
    TensorElements parts;
    for (const int64_t index : indices) {
      const Tensor part = element(place(index, length()), hint).to(context.device, context);
      Shape shape = part.shape();
      if (stacks) shape.insert(normalize_axis(axis, shape.size() + 1), 1);
      parts.push_back(part.reshape(shape, context));
    }
    return call(find_op("concat"), parts, {{"axis", axis}}, context)[0];
  }

  const Node& node_;
  std::span<Datum> inputs_;
  const LaunchContext& context_;
};

}  // namespace

Datum run_list_op(ListOp op, const Node& node, std::span<Datum> inputs,
                  const LaunchContext& context) {
  return ListCall(node, inputs, context).run(op);
}

}  // namespace ndops::graph
