// What must hold for every op, checked on its record in table/. tests_cuda/ runs it too.

#include "tests_cpu/table/op_table.h"

#include <algorithm>
#include <cstring>

#include "core/invocation.h"
#include "core/registry.h"
#include "ndops/model.h"
#include "ndops/runtime.h"

namespace ndops::test {
namespace {

using detail::port_at;

/// Applies `change` to each input that is not left out.
template <class Change>
std::vector<Tensor> transformed(std::vector<Tensor> inputs, const Change& change) {
  for (Tensor& input : inputs) {
    if (input.defined()) input = change(input);
  }
  return inputs;
}

Tensor on_device(const Tensor& tensor) {
  return tensor.to(tested_device());
}

bool device_holds(DType dtype) {
  return dtype != DType::string || tested_device().is_cpu();
}

/// A tensor with a margin of known bytes on both sides.
class Guarded {
 public:
  explicit Guarded(const TensorSpec& spec)
      : before_(Tensor::empty(spec.dtype, {element_count(spec.shape) + 2 * kMargin})) {
    if (spec.dtype != DType::string)
      std::memset(before_.mutable_bytes(), 1, before_.size_in_bytes());
    room_ = on_device(before_.clone());
    tensor_ = room_.slice(0, kMargin, element_count(spec.shape)).reshape(spec.shape);
  }

  const Tensor& tensor() const { return tensor_; }
  bool intact() const {
    const auto same = [&](int64_t start) {
      return matches(room_.slice(0, start, kMargin), before_.slice(0, start, kMargin));
    };
    return same(0) && same(room_.size() - kMargin);
  }

 private:
  static constexpr int64_t kMargin = 67;

  Tensor before_;
  Tensor room_;
  Tensor tensor_;
};

class EveryOp : public testing::TestWithParam<std::string> {
 protected:
  const OpDef& op() const { return find_op(GetParam()); }

  /// With the inputs on the tested device.
  void for_each_case(FunctionRef<void(const OpCase&)> check) const {
    const int64_t live_before = memory_stats(tested_device()).live_bytes;
    int number = 0;
    int checked = 0;
    for (OpCase& record : op_table().at(GetParam())()) {
      SCOPED_TRACE(fmt::format("case {}", number++));
      const auto is_held = [](const Tensor& input) { return device_holds(input.dtype()); };
      if (!std::ranges::all_of(record.inputs, is_held)) continue;
      record.inputs = transformed(record.inputs, on_device);
      check(record);
      ++checked;
    }
    EXPECT_GT(checked, 0);
    EXPECT_EQ(memory_stats(tested_device()).live_bytes, live_before);
  }

  static void expect_results(const std::vector<Tensor>& results, const OpCase& record) {
    ASSERT_EQ(results.size(), record.expected.size());
    for (size_t i = 0; i < results.size(); ++i) {
      EXPECT_TRUE(matches(results[i], record.expected[i], record.tolerance)) << "output " << i;
    }
  }

  /// Whether a graph would rather have this input as a constant.
  bool is_setting(size_t position) const {
    const PortDef& port = port_at(op().inputs, position);
    return port.sets_attribute || port.prepared;
  }

  /// The call may succeed or be refused as invalid, but must not fail in any other way.
  void expect_no_fault(const std::vector<Tensor>& inputs, const Attributes& attributes) const {
    try {
      call(op(), inputs, attributes, launch);
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::invalid_argument) << error.what();
      EXPECT_TRUE(std::string_view(error.what()).starts_with(op().name)) << error.what();
    }
    launch.synchronize();
  }

  const LaunchContext launch{.device = tested_device()};
};

TEST(OpTable, HasARecordForEveryOp) {
  for (const OpDef* op : all_ops()) {
    if (op->family != "test") {
      EXPECT_TRUE(op_table().contains(op->name)) << op->name;
    }
  }
  for (const auto& entry : op_table()) EXPECT_EQ(find_op(entry.first).name, entry.first);
  for (const std::string& fault : registration_faults()) {
    EXPECT_TRUE(fault.starts_with("test_")) << fault;
  }
}

TEST_P(EveryOp, IsDocumented) {
  EXPECT_FALSE(op().family.empty());
  EXPECT_TRUE(op().doc.ends_with('.'));
  const auto expect_docs = [](const auto& parts) {
    for (const auto& part : parts) EXPECT_FALSE(part.doc.empty()) << part.name;
  };
  expect_docs(op().inputs);
  expect_docs(op().attributes);
  expect_docs(op().outputs);
  EXPECT_TRUE(op().runs_on(DeviceType::cpu));
}

TEST_P(EveryOp, RunsInGraphs) {
  enum Knowledge : uint8_t { kDTypes, kShapes, kValues };
  for_each_case([&](const OpCase& record) {
    for (const Knowledge known : {kDTypes, kShapes, kValues}) {
      SCOPED_TRACE(fmt::format("knowing {}", static_cast<int>(known)));
      Graph graph;
      Values inputs;
      std::vector<NamedTensor> feeds;
      for (const Tensor& input : record.inputs) {
        const std::string name = std::to_string(inputs.size());
        if (!input.defined()) {
          inputs.emplace_back();
        } else if (known == kValues || (known == kShapes && is_setting(inputs.size()))) {
          inputs.push_back(graph.constant(input));
        } else {
          ValueType type{input.dtype()};
          if (known == kShapes) type.shape = input.shape();
          // The copies put the op's inputs and outputs in the arena.
          inputs.push_back(graph.op("identity", {graph.placeholder({name, type})}));
          feeds.push_back({name, input});
        }
      }
      const int count = static_cast<int>(record.expected.size());
      if (count == 0) continue;
      for (const Value output : graph.add(op().name, inputs, record.attributes, count)) {
        const size_t k = graph.outputs().size();
        EXPECT_EQ(graph.type(output).dtype, record.expected[k].dtype()) << "output " << k;
        graph.add_output(fmt::format("output {}", k), graph.op("identity", {output}));
      }
      const Model model(graph, {.optimize = known == kValues});
      for (int run = 0; run < 2; ++run) expect_results(model.run(feeds, {}, launch), record);
    }
  });
}

TEST_P(EveryOp, GivesTheExpectedResultsAndLeavesItsInputs) {
  for_each_case([&](const OpCase& record) {
    const auto inputs = transformed(record.inputs, [](const Tensor& x) { return x.clone(); });
    for_each_configuration([&](const LaunchContext& context) {
      expect_results(call(op(), inputs, record.attributes, context), record);
    });
    for (size_t i = 0; i < inputs.size(); ++i) {
      EXPECT_TRUE(!inputs[i].defined() || matches(inputs[i], record.inputs[i]));
    }
  });
}

TEST_P(EveryOp, SharesMemoryOnlyWhereItSaysSo) {
  for_each_case([&](const OpCase& record) {
    for (const Tensor& result : call(op(), record.inputs, record.attributes, launch)) {
      for (size_t i = 0; i < record.inputs.size(); ++i) {
        EXPECT_TRUE(port_at(op().inputs, i).viewed || !result.overlaps(record.inputs[i]));
      }
    }
  });
}

TEST_P(EveryOp, ReadsAndWritesViews) {
  for_each_case([&](const OpCase& record) {
    const auto outputs = transformed(record.expected, [](const Tensor& expected) {
      return scrambled(Guarded(expected.spec()).tensor());
    });
    call(op(), transformed(record.inputs, scrambled), record.attributes, launch, outputs);
    expect_results(outputs, record);
  });
}

TEST_P(EveryOp, StaysInsideSuppliedOutputs) {
  for_each_case([&](const OpCase& record) {
    for_each_configuration([&](const LaunchContext& context) {
      std::vector<Guarded> guards;
      std::vector<Tensor> outputs;
      outputs.reserve(record.expected.size());
      for (const Tensor& expected : record.expected) {
        outputs.push_back(guards.emplace_back(expected.spec()).tensor());
      }
      call(op(), record.inputs, record.attributes, context, outputs);
      expect_results(outputs, record);
      for (const Guarded& guard : guards) EXPECT_TRUE(guard.intact());
    });
  });
}

TEST_P(EveryOp, MayWriteOverAnInput) {
  for_each_case([&](const OpCase& record) {
    for (size_t i = 0; i < record.inputs.size() && !record.expected.empty(); ++i) {
      if (!record.inputs[i].defined() || record.inputs[i].spec() != record.expected[0].spec()) {
        continue;
      }
      std::vector<Tensor> inputs = record.inputs;
      inputs[i] = inputs[i].clone();
      call(op(), inputs, record.attributes, launch, {&inputs[i], 1});
      EXPECT_TRUE(matches(inputs[i], record.expected[0], record.tolerance)) << "input " << i;
    }
  });
}

TEST_P(EveryOp, GivesTheSameWhenPrepared) {
  for_each_case([&](const OpCase& record) {
    std::vector<Tensor> constants = record.inputs;
    std::vector<Tensor> open;
    if (!constants.empty()) {
      open.push_back(std::exchange(constants[0], Tensor()));
    }
    const PreparedOp prepared(op(), constants, record.attributes);
    for (int turn = 0; turn < 2; ++turn) expect_results(prepared(open, launch), record);
  });
}

TEST_P(EveryOp, ServesTheDeclaredDtypesAndRefusesOthers) {
  for_each_case([&](const OpCase& record) {
    for (size_t i = 0; i < record.inputs.size(); ++i) {
      if (!record.inputs[i].defined()) continue;
      const PortDef& port = port_at(op().inputs, i);
      for (const DType dtype : dtypes_in(kAllDTypes)) {
        if (!device_holds(dtype)) continue;
        SCOPED_TRACE(fmt::format("{} as {}", port.name, dtype));
        std::vector<Tensor> inputs = record.inputs;
        for (size_t k = 0; k < inputs.size(); ++k) {
          const PortDef& other = port_at(op().inputs, k);
          if (inputs[k].defined() && (&other == &port || other.same_dtype_as == port.name)) {
            inputs[k] = on_device(Random(1).tensor(dtype, inputs[k].shape(), 1, 1));
          }
        }
        if (port.dtypes.contains(dtype)) {
          expect_no_fault(inputs, record.attributes);
        } else {
          EXPECT_TRUE(
              refuses([&] { call(op(), inputs, record.attributes, launch); }, to_string(dtype)));
        }
      }
    }
  });
}

TEST_P(EveryOp, SurvivesOtherShapes) {
  Random random(2);
  for_each_case([&](const OpCase& record) {
    for (int turn = 0; turn < 100; ++turn) {
      // The same size changes everywhere, so that related inputs often still fit together.
      const int64_t replaced = random.integer(1, 6);
      const int64_t replacement = random.pick<int64_t>({0, 0, 1, 2, 9});
      const auto inputs = transformed(record.inputs, [&](const Tensor& input) {
        Shape shape = input.shape();
        std::replace(shape.begin(), shape.end(), replaced, replacement);
        if (!shape.empty() && random.chance(0.2)) shape[random.integer(0, shape.size() - 1)] = 0;
        if (!shape.empty() && random.chance(0.1)) shape.erase(0);
        if (random.chance(0.1)) shape.push_back(1);
        if (random.chance(0.05)) shape = {};
        return on_device(random.tensor(input.dtype(), shape, 0, 3));
      });
      expect_no_fault(inputs, record.attributes);
    }
  });
}

std::vector<std::string> names_of_ops() {
  std::vector<std::string> names;
  for (const OpDef* op : all_ops()) {
    const bool is_tested = tested_device().is_cpu() || op->runs_on(tested_device().type);
    if (is_tested && op_table().contains(op->name)) names.push_back(op->name);
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(Table, EveryOp, testing::ValuesIn(names_of_ops()),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace ndops::test
