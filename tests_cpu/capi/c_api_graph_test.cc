#include "ndops/c_api_graph.h"

#include <filesystem>
#include <memory>

#include "fixture.h"
#include "tests_cpu/formats/temporary_folder.h"

namespace ndops {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr ndops_value_type kVector{NDOPS_INT32, 0, 1, {NDOPS_UNKNOWN}};
constexpr const char* kInputName = "x";
constexpr ndops_request kRequest{sizeof(ndops_request), &kInputName, 1, nullptr, 0, nullptr};

/// What a function that must succeed gives through its last parameter before the error.
template <class Result, class Function, class... Args>
Result result_of(Function function, Args... args) {
  Result result{};
  ndops_error* error = nullptr;
  EXPECT_EQ(function(args..., &result, &error), NDOPS_OK) << ndops_error_message(error);
  ndops_error_release(error);
  return result;
}

ndops_value add(ndops_graph* graph, const char* op, const std::vector<ndops_value>& inputs) {
  auto* outputs = result_of<ndops_array*>(ndops_graph_add_op, graph, op,
                                          ndops_values{inputs.data(), inputs.size()}, nullptr, 0,
                                          NDOPS_UNKNOWN);
  const auto* first = static_cast<const ndops_value*>(ndops_array_at(outputs, 0));
  const ndops_value value = first != nullptr ? *first : 0;
  ndops_array_release(outputs);
  return value;
}

ndops_status reply_with(ndops_reply* reply, ndops_value value) {
  return ndops_reply_values(reply, {&value, 1}, nullptr);
}

/// A body that applies the op whose name is `op` to the first value of its state.
ndops_body applying(const char* op) {
  return {[](void* user, ndops_graph* graph, ndops_values state, ndops_reply* reply) {
            return reply_with(reply, add(graph, static_cast<char*>(user), {state.data[0]}));
          },
          const_cast<char*>(op)};
}

/// Starts with a graph whose input "x" is an int32 vector.
class CApiGraph : public CApi {
 protected:
  void TearDown() override {
    owned_.clear();
    CApi::TearDown();
  }

  template <class Handle, class Function, class... Args>
  Handle* own(void (*release)(Handle*), Function function, Args... args) {
    auto* handle = result_of<Handle*>(function, args...);
    owned_.emplace_back(handle, release);
    return handle;
  }

  template <class Item, class Function, class... Args>
  std::vector<Item> items(Function function, Args... args) {
    const ndops_array* array = own(ndops_array_release, function, args...);
    std::vector<Item> all;
    while (const void* item = ndops_array_at(array, all.size())) {
      all.push_back(*static_cast<const Item*>(item));
    }
    return all;
  }

  static ndops_value input_of(ndops_graph* graph) {
    const ndops_placeholder input{sizeof(input), kInputName, kVector, nullptr, 0, nullptr};
    return result_of<ndops_value>(ndops_graph_add_placeholder, graph, &input);
  }

  /// Makes `value` the output.
  ndops_model* model_of(ndops_value value, const ndops_model_options* options = nullptr) {
    EXPECT_EQ(ndops_graph_add_name(graph(), "y", value, 1, nullptr), NDOPS_OK);
    return own(ndops_model_release, ndops_model_create, graph(), options);
  }

  std::vector<int32_t> compute(const ndops_model* model, const std::vector<int32_t>& values,
                               ndops_array** profile = nullptr) {
    ndops_tensor* input = ints(values, {std::ssize(values)});
    ndops_tensor_list* results = nullptr;
    EXPECT_EQ(ndops_model_run(model, &kRequest, &input, &results, profile, nullptr), NDOPS_OK);
    return read(keep(results).at(0));
  }

  /// Finds neg(x).
  ndops_pattern* negation() {
    ndops_graph* sketch = own(ndops_graph_release, ndops_graph_create);
    ndops_graph_add_name(sketch, "y", add(sketch, "neg", {input_of(sketch)}), 1, nullptr);
    return own(ndops_pattern_release, ndops_pattern_create, sketch, nullptr, 0);
  }

  ndops_graph* graph() const { return graph_; }
  ndops_value x() const { return x_; }

 private:
  std::vector<std::shared_ptr<void>> owned_;
  ndops_graph* graph_ = own(ndops_graph_release, ndops_graph_create);
  ndops_value x_ = input_of(graph_);
};

TEST_F(CApiGraph, BuildsSavesLoadsAndProfiles) {
  const auto offset = result_of<ndops_value>(ndops_graph_add_constant, graph(), ints({10}, {}));
  EXPECT_THAT(compute(model_of(add(graph(), "add", {x(), offset})), {1, 2}), ElementsAre(11, 12));
  ASSERT_EQ(ndops_graph_set_metadata(graph(), {"key", 3}, {"text", 4}, nullptr), NDOPS_OK);
  const test::TemporaryFolder folder;
  const std::filesystem::path path = folder / "model.ndg";
  ASSERT_EQ(ndops_graph_save(graph(), path.c_str(), nullptr), NDOPS_OK);

  const ndops_graph* loaded = own(ndops_graph_release, ndops_graph_load, path.c_str());
  EXPECT_STREQ(
      items<ndops_string>(ndops_graph_get_strings, loaded, NDOPS_GRAPH_METADATA).at(1).data,
      "text");
  ndops_array* profile = nullptr;
  EXPECT_THAT(compute(own(ndops_model_release, ndops_model_create, loaded, nullptr), {3}, &profile),
              ElementsAre(13));
  ASSERT_EQ(ndops_array_size(profile), 1);
  EXPECT_STREQ(static_cast<const ndops_node_profile*>(ndops_array_at(profile, 0))->op.data, "add");
  ndops_array_release(profile);
}

TEST_F(CApiGraph, DescribesNodesAndPlaceholders) {
  const ndops_attribute dtype{"dtype", NDOPS_ATTR_TEXT, "int8", 4};
  const ndops_value input = x();
  const ndops_value cast = items<ndops_value>(ndops_graph_add_op, graph(), "cast",
                                              ndops_values{&input, 1}, &dtype, 1, NDOPS_UNKNOWN)
                               .at(0);
  EXPECT_EQ(result_of<ndops_value_type>(ndops_graph_get_type, graph(), cast).dtype, NDOPS_INT8);
  EXPECT_EQ(result_of<ndops_tensor*>(ndops_graph_evaluate, graph(), cast), nullptr);
  const ndops_node node = items<ndops_node>(ndops_graph_get_node, graph(), cast).at(0);
  EXPECT_STREQ(node.op.data, "cast");
  EXPECT_EQ(node.inputs.data[0], result_of<ndops_value>(ndops_graph_find_value, graph(), "x"));
  ASSERT_EQ(node.attribute_count, 1);
  EXPECT_STREQ(static_cast<const char*>(node.attributes[0].data), "int8");
  const auto placeholder = items<ndops_placeholder>(ndops_graph_get_placeholders, graph()).at(0);
  EXPECT_STREQ(placeholder.name, "x");
  EXPECT_EQ(placeholder.type.shape[0], NDOPS_UNKNOWN);
}

TEST_F(CApiGraph, BuildsLoopsThroughCallbacks) {
  auto limit = result_of<ndops_value>(ndops_graph_add_constant, graph(), ints({100}, {}));
  const ndops_body is_small{
      [](void* user, ndops_graph* graph, ndops_values state, ndops_reply* reply) {
        return reply_with(reply,
                          add(graph, "less", {state.data[0], *static_cast<ndops_value*>(user)}));
      },
      &limit};
  const ndops_value start = x();
  const ndops_values state{&start, 1};
  const ndops_value last =
      items<ndops_value>(ndops_graph_add_while, graph(), state, is_small, applying("square")).at(0);
  const ndops_value each = items<ndops_value>(ndops_graph_add_scan, graph(), ndops_values{},
                                              ndops_values{&last, 1}, applying("neg"))
                               .at(0);
  EXPECT_THAT(compute(model_of(each), {3}), ElementsAre(-6561));
}

TEST_F(CApiGraph, ACallbackFailsItsCallWithItsOwnStatusAndText) {
  const ndops_body failing{
      [](void* /*user*/, ndops_graph* graph, ndops_values /*state*/, ndops_reply* reply) {
        EXPECT_THAT(refusal(ndops_graph_save, graph, "unused.ndg"), HasSubstr("inside a branch"));
        ndops_reply_text(reply, "no disk", nullptr);
        return NDOPS_IO;
      },
      nullptr};
  ndops_array* results = nullptr;
  EXPECT_EQ(refusal<NDOPS_IO>(ndops_graph_add_if, graph(), x(), failing, failing, &results),
            "no disk");
  EXPECT_EQ(results, nullptr);
  EXPECT_THAT(compute(model_of(add(graph(), "neg", {x()})), {3}), ElementsAre(-3));
}

TEST_F(CApiGraph, MatchesAndRewrites) {
  const ndops_value negated = add(graph(), "neg", {x()});
  const ndops_rewrite rewrite{
      "square_instead", negation(),
      [](void* /*user*/, const ndops_graph* graph, const ndops_match* match, ndops_reply* reply) {
        const auto type = result_of<ndops_value_type>(ndops_graph_get_type, graph,
                                                      match->inputs.in_graph.data[0]);
        return type.shape[0] == 1 ? ndops_reply_text(reply, "too short", nullptr) : NDOPS_OK;
      },
      [](void* /*user*/, ndops_graph* graph, const ndops_match* match, ndops_reply* reply) {
        const ndops_value input = match->inputs.in_graph.data[0];
        EXPECT_THAT(refusal(ndops_graph_add_name, graph, "z", input, 1), HasSubstr("rewrite"));
        return reply_with(reply, add(graph, "square", {input}));
      },
      nullptr};
  const ndops_model_options options{sizeof(options), 0, 0, nullptr, 0, &rewrite, 1};
  const ndops_model* model = model_of(negated, &options);
  EXPECT_THAT(compute(model, {3, 4}), ElementsAre(9, 16));
  EXPECT_THAT(compute(model, {3}), ElementsAre(-3));

  const ndops_match match = items<ndops_match>(ndops_find_matches, graph(), rewrite.pattern).at(0);
  EXPECT_EQ(match.outputs.in_graph.data[0], negated);
  const ndops_value_type single{NDOPS_INT32, 0, 1, {1}};
  const auto report =
      items<ndops_plan_report>(ndops_model_explain, model, &kRequest, &single).at(0);
  ASSERT_EQ(report.rewrite_count, 1);
  EXPECT_THAT(report.rewrites[0].refusals[0].data, HasSubstr("too short"));
  EXPECT_THAT(items<ndops_string>(ndops_graph_get_strings, report.graph, NDOPS_GRAPH_TEXT)[0].data,
              HasSubstr("neg"));
}

TEST_F(CApiGraph, RefusesNullsAndStrayValues) {
  ndops_array* array = nullptr;
  ndops_value_type type{};
  for (const ndops_value stray : {ndops_value{0}, ndops_value{7}, x() + 99, ~ndops_value{0}}) {
    EXPECT_THAT(refusal(ndops_graph_get_type, graph(), stray, &type), HasSubstr("value"));
  }
  EXPECT_THAT(refusal(ndops_graph_get_type, nullptr, x(), &type), HasSubstr("graph is null"));
  EXPECT_THAT(refusal(ndops_graph_get_strings, graph(), 9, &array), HasSubstr("9"));
  EXPECT_THAT(refusal(ndops_graph_add_if, graph(), x(), ndops_body{}, ndops_body{}, &array),
              HasSubstr("null"));
  EXPECT_THAT(
      refusal(ndops_graph_add_op, graph(), "neg", ndops_values{nullptr, 1}, nullptr, 0, 1, &array),
      HasSubstr("null"));
  const ndops_model* model = model_of(x());
  ndops_tensor* none = nullptr;
  ndops_tensor_list* results = nullptr;
  EXPECT_THAT(refusal(ndops_model_run, model, &kRequest, &none, &results, nullptr),
              HasSubstr("'x' is null"));
  EXPECT_THAT(refusal(ndops_model_explain, model, &kRequest, &kVector, &array),
              HasSubstr("wholly known"));
  EXPECT_EQ(ndops_array_at(nullptr, 0), nullptr);
}

}  // namespace
}  // namespace ndops
