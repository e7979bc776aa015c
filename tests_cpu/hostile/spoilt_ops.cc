// Random arguments would rarely get past a shape function. So this starts from a valid call, a
// record of the op table, and changes one thing after another. NDOPS_FUZZ_SHOW prints each call.

#include <array>
#include <cstdio>
#include <cstdlib>
#include <limits>

#include "core/convert_element.h"
#include "core/invocation.h"
#include "ndops/model.h"
#include "ndops/printable.h"
#include "tests_cpu/hostile/refusals.h"
#include "tests_cpu/hostile/targets.h"
#include "tests_cpu/table/op_table.h"

namespace ndops::test {
namespace {

using Wide = std::numeric_limits<int64_t>;
using Real = std::numeric_limits<double>;

constexpr std::array<int64_t, 24> kOddIntegers{0,
                                               1,
                                               -1,
                                               2,
                                               -2,
                                               3,
                                               4,
                                               5,
                                               7,
                                               17,
                                               33,
                                               64,
                                               -100,
                                               255,
                                               65536,
                                               INT32_MAX,
                                               INT32_MIN,
                                               int64_t{1} << 31,
                                               int64_t{1} << 32,
                                               int64_t{1} << 40,
                                               int64_t{1} << 62,
                                               -(int64_t{1} << 62),
                                               Wide::max(),
                                               Wide::min()};
constexpr std::array kOddReals{0.0,
                               -0.0,
                               1.0,
                               -1.0,
                               0.5,
                               2.0,
                               100.0,
                               1e-3,
                               1e-40,
                               65536.0,
                               3e9,
                               -3e9,
                               1e19,
                               3e38,
                               -3e38,
                               1e300,
                               Real::infinity(),
                               -Real::infinity(),
                               Real::quiet_NaN()};
/// Around the lengths of vectors, tiles and blocks.
constexpr std::array<int64_t, 14> kOddSizes{0, 0, 1, 1, 2, 3, 4, 5, 8, 15, 17, 33, 65, 130};
/// Larger inputs are only views of one element, or else planned for without being run.
constexpr int64_t kMostElements = 1 << 15;

/// Takes decisions from bytes. Once they run out, each is the first choice.
class Decisions {
 public:
  explicit Decisions(std::string_view bytes) : bytes_(bytes) {}

  bool are_left() const { return !bytes_.empty(); }
  size_t below(size_t count) {
    size_t number = 0;
    for (size_t reach = 1; reach < count && are_left(); reach *= 256) {
      number = number * 256 + static_cast<uint8_t>(bytes_[0]);
      bytes_.remove_prefix(1);
    }
    return number % count;
  }
  template <class Choices>
  auto& among(Choices& choices) {
    return choices[below(choices.size())];
  }
  DType dtype() { return static_cast<DType>(below(kDTypeCount)); }

 private:
  std::string_view bytes_;
};

class SpoiltCall {
 public:
  SpoiltCall(const OpDef& op, const OpCase& record, Decisions& decide)
      : op_(&op), decide_(&decide), inputs_(record.inputs), attributes_(record.attributes) {}

  void spoil() {
    const size_t kind = decide_->below(12);
    if (kind < 3 && !op_->attributes.empty())
      return spoil_attribute(decide_->among(op_->attributes));
    if (inputs_.empty()) return;
    Tensor& input = decide_->among(inputs_);
    if (!input.defined()) return;
    if (kind < 6) return spoil_values(input);
    if (kind < 9) return spoil_size(input);
    if (kind == 9) return spoil_dtype(input.dtype());
    if (kind == 10) return spoil_rank(input);
    spoil_place(input);
  }

  /// Says whether the call was served.
  bool run() const {
    const LaunchContext context{.threads = 1};
    const auto is_small = [](const Tensor& input) { return input.size() <= kMostElements; };
    if (!std::ranges::all_of(inputs_, is_small)) {
      return is_served([&] { detail::Invocation(*op_, inputs_, attributes_, context, {}); });
    }
    if (!is_served([&] { call(*op_, inputs_, attributes_, context); })) return false;
    // Graphs run ops in another way, with outputs that they have placed.
    if (decide_->below(8) == 1) is_served([&] { run_in_graph(context); });
    return true;
  }

  std::string describe() const {
    std::string text = op_->name;
    for (const Tensor& input : inputs_) {
      text += input.defined() ? " " + to_string(input.spec()) : " _";
      if (input.size() == 0 || input.size() > 12 || input.dtype() == DType::string) continue;
      for (const double value : values_of(input)) text += fmt::format(" {}", value);
    }
    for (const auto& [name, value] : attributes_) {
      text += fmt::format(" {}={}", name, to_string(value));
    }
    return text;
  }

 private:
  void run_in_graph(const LaunchContext& context) const {
    Graph graph;
    Values values;
    std::vector<NamedTensor> feeds;
    for (const Tensor& input : inputs_) {
      if (!input.defined()) {
        values.emplace_back();
      } else if (values.empty()) {
        values.push_back(graph.placeholder("x", input.dtype(), input.shape()));
        feeds.push_back({"x", input});
      } else {
        values.push_back(graph.constant(input));
      }
    }
    for (const Value output : graph.add(op_->name, values, attributes_)) {
      graph.add_output(std::to_string(output.id), output);
    }
    Model(graph).run(feeds, {}, context);
  }

  void spoil_attribute(const AttrDef& declared) {
    auto given = std::ranges::find(attributes_, declared.name, &Attribute::name);
    if (given == attributes_.end()) {
      if (!declared.default_value) return;
      given = attributes_.insert(given, {declared.name, *declared.default_value});
    }
    AttrValue& value = given->value = convert_attribute(given->value, declared.type);
    if (!declared.choices.empty()) {
      value = decide_->among(declared.choices);
    } else {
      std::visit([&](auto& held) { change(held); }, value);
    }
  }

  void change(bool& value) { value = !value; }
  void change(int64_t& value) { value = decide_->among(kOddIntegers); }
  void change(double& value) { value = decide_->among(kOddReals); }
  void change(char& value) { value = static_cast<char>(decide_->below(256)); }
  void change(DType& value) { value = decide_->dtype(); }
  void change(WindowDimension& axis) {
    const std::array fields{&axis.size,         &axis.stride,        &axis.padding_low,
                            &axis.padding_high, &axis.base_dilation, &axis.window_dilation};
    change(*decide_->among(fields));
  }
  void change(PaddingDimension& axis) {
    const std::array fields{&axis.low, &axis.high, &axis.interior};
    change(*decide_->among(fields));
  }
  template <class Geometry>
    requires requires(Geometry geometry) { geometry.dimensions(); }
  void change(Geometry& value) {
    std::vector axes(value.dimensions().begin(), value.dimensions().end());
    change(axes);
    value = Geometry(axes);
  }
  /// Drops, adds or changes an element, or makes all alike.
  template <class List>
    requires requires(List list) { list.pop_back(); }
  void change(List& list) {
    const size_t kind = decide_->below(8);
    if (kind == 0 && !list.empty()) return list.pop_back();
    if (kind == 1 || list.empty()) list.push_back({});
    change(kind == 1 ? list.back() : kind == 2 ? list[0] : decide_->among(list));
    if (kind == 2) std::ranges::fill(list, typename List::value_type(list[0]));
  }

  /// One element, or all.
  void spoil_values(Tensor& input) {
    if (input.size() == 0 || input.size() > kMostElements) return;
    input = input.clone();
    const bool changes_all = decide_->below(3) == 0;
    const size_t first = changes_all ? 0 : decide_->below(input.size());
    dispatch<kAllDTypes>(input.dtype(), [&]<class T>() {
      T& value = input.mutable_data<T>()[first];
      if constexpr (std::is_same_v<T, std::string>) {
        change(value);
      } else if constexpr (kFloats.contains(kDTypeOf<T>)) {
        value = convert_element<T>(decide_->among(kOddReals));
      } else if (const size_t kind = decide_->below(6); kind < 2) {
        value = kind == 0 ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
      } else {
        value = static_cast<T>(decide_->among(kOddIntegers));
      }
      if (changes_all) std::fill_n(&value + 1, input.size() - 1, value);
    });
  }

  /// The same elements, as far as they go, and then again.
  static Tensor resized(const Tensor& input, const Shape& shape) {
    const int64_t count = element_count(shape);
    if (count > kMostElements || input.size() == 0 || input.size() > kMostElements) {
      return tensor_of(input.dtype(), {}, {1}).broadcast_to(shape);
    }
    const int64_t copies = count / input.size() + 1;
    const Tensor repeated = input.reshape({input.size()}).broadcast_to({copies, input.size()});
    return repeated.reshape({repeated.size()}).slice(0, 0, count).reshape(shape).clone();
  }

  /// Of one axis, or wherever that size occurs, so that related inputs still fit together.
  void spoil_size(Tensor& input) {
    if (input.rank() == 0) return;
    Shape shape = input.shape();
    int64_t& size = shape[static_cast<int>(decide_->below(shape.size()))];
    const int64_t old_size = size;
    size = decide_->below(4) == 1 ? decide_->among(kOddIntegers) : decide_->among(kOddSizes);
    if (decide_->below(3) == 1) {
      input = resized(input, shape);
      return;
    }
    for (Tensor& other : inputs_) {
      Shape changed = other.shape();
      std::ranges::replace(changed, old_size, size);
      if (changed != other.shape()) other = resized(other, changed);
    }
  }

  void spoil_dtype(DType old_dtype) {
    const DType dtype = decide_->dtype();
    for (Tensor& input : inputs_) {
      if (!input.defined() || input.dtype() != old_dtype) continue;
      input = call("cast", {input}, {{"dtype", dtype}})[0];
    }
  }

  void spoil_rank(Tensor& input) {
    Shape shape = input.shape();
    const auto axis = static_cast<int>(decide_->below(shape.size() + 1));
    const size_t kind = decide_->below(8);
    if (kind < 3 && axis < shape.size()) {
      shape.erase(axis);
    } else {
      do shape.insert(axis, kind == 3 ? 2 : 1);
      while (kind == 4 && shape.size() < kMaxRank);
    }
    input = resized(input, shape);
  }

  /// Leaves it out, gives it once more, or gives it odd strides.
  void spoil_place(Tensor& input) {
    const size_t kind = decide_->below(4);
    if (kind == 0) {
      input = {};
    } else if (kind == 1) {
      inputs_.push_back(Tensor(input));
    } else if (input.size() <= kMostElements) {
      input = scrambled(input);
    }
  }

  const OpDef* op_;
  Decisions* decide_;
  std::vector<Tensor> inputs_;
  Attributes attributes_;
};

struct OpRecords {
  const OpDef* op;
  std::vector<OpCase> cases;
};

const std::vector<OpRecords>& all_records() {
  static const std::vector<OpRecords> records = [] {
    std::vector<OpRecords> found;
    for (const auto& [name, cases] : op_table()) found.push_back({&find_op(name), cases()});
    return found;
  }();
  return records;
}

}  // namespace

void call_spoilt_op(std::string_view bytes) {
  static const bool shows_calls = std::getenv("NDOPS_FUZZ_SHOW") != nullptr;
  Decisions decide(bytes);
  const OpRecords& records = decide.among(all_records());
  const TightLimits limits({{Limit::nodes, 5000}}, 8 << 20);
  // Changes that are refused are undone, so that the others add up to ever stranger valid calls.
  for (SpoiltCall valid(*records.op, decide.among(records.cases), decide); decide.are_left();) {
    SpoiltCall spoilt = valid;
    const bool is_made = is_served([&] {
      do spoilt.spoil();
      while (decide.below(3) == 1);
    });
    if (!is_made) continue;
    if (shows_calls) fmt::print(stderr, "{}\n", printable(spoilt.describe()));
    try {
      if (spoilt.run()) valid = spoilt;
    } catch (const std::logic_error& fault) {
      throw std::logic_error(fmt::format("{}, from {}", fault.what(), spoilt.describe()));
    }
  }
}

}  // namespace ndops::test
