#include "ndops/c_api.h"

#include <gmock/gmock.h>

#include <array>
#include <string>

#include "fixture.h"

namespace ndops {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(CApi, CopiesInAndOutOfViews) {
  ndops_tensor* matrix = ints({1, 2, 3, 4, 5, 6}, {2, 3});
  ndops_tensor* transposed = run("permute", taking(&matrix, 1))[0];
  const ndops_tensor_spec spec = spec_of(transposed);
  EXPECT_THAT(IntList(spec.shape, spec.shape + spec.rank), ElementsAre(3, 2));
  EXPECT_THAT(IntList(spec.strides, spec.strides + spec.rank), ElementsAre(1, 3));
  EXPECT_THAT(read(transposed), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_EQ(write(transposed, {1, 2, 3, 4, 5, 6}), NDOPS_OK);
  EXPECT_THAT(read(matrix), ElementsAre(1, 3, 5, 2, 4, 6));
  EXPECT_EQ(write(matrix, {1}), NDOPS_INVALID_ARGUMENT);
}

TEST_F(CApi, StringsMayBeWrittenBackIntoAViewOfTheirOwnTensor) {
  ndops_tensor* square = create(NDOPS_STRING, {2, 2});
  std::array<ndops_string, 4> strings{{{nullptr, 0}, {"a\0b", 3}, {"c", 1}, {"d", 1}}};
  ASSERT_EQ(ndops_tensor_write_strings(square, strings.data(), 4, nullptr), NDOPS_OK);
  ndops_tensor* transposed = run("permute", taking(&square, 1))[0];
  ASSERT_EQ(ndops_tensor_read_strings(square, strings.data(), 4, nullptr), NDOPS_OK);
  ASSERT_EQ(ndops_tensor_write_strings(transposed, strings.data(), 4, nullptr), NDOPS_OK);
  ASSERT_EQ(ndops_tensor_read_strings(square, strings.data(), 4, nullptr), NDOPS_OK);
  std::string joined;
  for (const ndops_string& string : strings) joined.append(string.data, string.size) += '|';
  EXPECT_EQ(joined, std::string("|c|a\0b|d|", 9));

  std::array<std::string, 4> raw;
  EXPECT_THAT(refusal(ndops_tensor_read, square, &raw, sizeof(raw), nullptr), HasSubstr("strings"));
  EXPECT_THAT(refusal(ndops_tensor_read_strings, ints({1}, {}), strings.data(), 1),
              HasSubstr("int32"));
}

TEST_F(CApi, WrappedMemoryIsReleasedOnceByTheLastViewAndNotOnFailure) {
  int32_t value = 7;
  int releases = 0;
  const auto count = [](void* counter) { ++*static_cast<int*>(counter); };
  ndops_tensor* tensor = nullptr;
  EXPECT_THAT(
      refusal(ndops_tensor_wrap, &value, 2, NDOPS_INT32, nullptr, 0, 0, +count, &releases, &tensor),
      HasSubstr("takes 4 bytes"));
  ASSERT_EQ(ndops_tensor_wrap(&value, 4, NDOPS_INT32, nullptr, 0, NDOPS_WRAP_READ_ONLY, count,
                              &releases, &tensor, nullptr),
            NDOPS_OK);
  EXPECT_EQ(write(tensor, {8}), NDOPS_INVALID_ARGUMENT);

  const ndops_arguments arguments = taking(&tensor, 1);
  ndops_tensor_list* views = nullptr;
  ASSERT_EQ(ndops_call(op("squeeze"), &arguments, &views, nullptr), NDOPS_OK);
  ndops_tensor_release(tensor);
  EXPECT_EQ(releases, 0);
  ndops_tensor_list_release(views);
  EXPECT_EQ(releases, 1);
}

TEST_F(CApi, CallsWithAttributesAndVariadicSuppliedOutputs) {
  ndops_tensor* matrix = ints({1, 2, 3, 4, 5, 6}, {2, 3});
  const int64_t one = 1;
  const ndops_attribute axis{"axis", NDOPS_ATTR_INT, &one, 1};
  const std::array<ndops_tensor*, 2> outputs{nullptr, create(NDOPS_INT32, {2})};
  ndops_arguments arguments = taking(&matrix, 1, &axis);
  arguments.outputs = outputs.data();
  arguments.output_count = outputs.size();
  const auto columns = run("unstack", arguments);
  ASSERT_EQ(columns.size(), 3U);
  EXPECT_THAT(read(outputs[1]), ElementsAre(2, 5));
  EXPECT_THAT(read(columns[2]), ElementsAre(3, 6));
}

TEST_F(CApi, PreparedOpFillsOpenPlaces) {
  const std::array<ndops_tensor*, 2> constants{nullptr, ints({10}, {})};
  ndops_arguments arguments = taking(constants.data(), 2);
  ndops_prepared_op* prepared = nullptr;
  ASSERT_EQ(ndops_prepare(op("subtract"), &arguments, &prepared, nullptr), NDOPS_OK);

  ndops_tensor* x = ints({1, 2}, {2});
  arguments = taking(&x, 1);
  ndops_tensor_list* results = nullptr;
  ASSERT_EQ(ndops_prepared_call(prepared, &arguments, &results, nullptr), NDOPS_OK);
  EXPECT_THAT(read(keep(results)[0]), ElementsAre(-9, -8));

  const ndops_attribute late{"a", NDOPS_ATTR_TEXT, "", 0};
  arguments = taking(&x, 1, &late);
  EXPECT_THAT(refusal(ndops_prepared_call, prepared, &arguments, &results), HasSubstr("fixed"));
  ndops_prepared_release(prepared);
}

TEST_F(CApi, NullsAreErrors) {
  ndops_tensor* x = ints({1}, {});
  ndops_tensor_list* list = nullptr;
  const ndops_op* found = nullptr;
  const ndops_arguments good = taking(&x, 1);
  const ndops_arguments no_array = taking(nullptr, 1);
  const ndops_attribute nameless{nullptr, NDOPS_ATTR_TEXT, "", 0};
  const ndops_arguments no_name = taking(&x, 1, &nameless);
  for (const std::string& message : {
           refusal(ndops_find_op, nullptr, &found),
           refusal(ndops_find_op, "neg", nullptr),
           refusal(ndops_call, nullptr, &good, &list),
           refusal(ndops_call, op("neg"), nullptr, &list),
           refusal(ndops_call, op("neg"), &good, nullptr),
           refusal(ndops_call, op("neg"), &no_array, &list),
           refusal(ndops_call, op("neg"), &no_name, &list),
           refusal(ndops_prepare, op("neg"), &good, nullptr),
           refusal(ndops_prepared_call, nullptr, &good, &list),
           refusal(ndops_tensor_create, NDOPS_INT8, nullptr, 1, nullptr, &x),
           refusal(ndops_tensor_get_spec, x, nullptr),
           refusal(ndops_tensor_read, nullptr, nullptr, 0, nullptr),
           refusal(ndops_tensor_write, x, nullptr, 4, nullptr),
           refusal(ndops_geometry_output_shape, NDOPS_WINDOW, nullptr, nullptr, 0, nullptr),
           refusal(ndops_op_catalog, nullptr),
           refusal(ndops_get_memory_stats, nullptr, nullptr),
           refusal(ndops_cancellation_create, 0, nullptr),
       }) {
    EXPECT_THAT(message, HasSubstr("is null"));
  }
  EXPECT_EQ(list, nullptr);
  ndops_tensor_retain(nullptr);
  ndops_tensor_release(nullptr);
  EXPECT_EQ(ndops_tensor_list_at(nullptr, 0), nullptr);
  EXPECT_STREQ(ndops_bytes_data(nullptr), "");
}

TEST_F(CApi, ValuesOutOfRangeAreErrors) {
  ndops_tensor* x = ints({1}, {});
  ndops_tensor_list* list = nullptr;
  const int64_t huge = int64_t{1} << 60;
  const auto with = [&](const ndops_attribute& attribute) {
    const ndops_arguments arguments = taking(&x, 1, &attribute);
    return refusal(ndops_call, op("concat"), &arguments, &list);
  };
  EXPECT_THAT(with({"axis", 99, &huge, 1}), HasSubstr("unknown kind"));
  EXPECT_THAT(with({"axis", NDOPS_ATTR_INT, &huge, 0}), HasSubstr("count of 1"));
  EXPECT_THAT(refusal(ndops_tensor_create, 14, nullptr, 0, nullptr, &x), HasSubstr("not a dtype"));
  refusal<NDOPS_OUT_OF_MEMORY>(ndops_tensor_create, NDOPS_INT8, &huge, 1, nullptr, &x);
  const ndops_context context{sizeof(ndops_context), 7, 0, 0, nullptr};
  EXPECT_THAT(refusal(ndops_context_check, &context), HasSubstr("device type"));
}

TEST_F(CApi, ACancellationStopsTheCallsOfItsContext) {
  ndops_tensor* x = ints({1}, {});
  ndops_cancellation* open_ended = nullptr;
  ndops_cancellation* late = nullptr;
  ASSERT_EQ(ndops_cancellation_create(NDOPS_NO_TIMEOUT, &open_ended, nullptr), NDOPS_OK);
  ASSERT_EQ(ndops_cancellation_create(INT64_MIN, &late, nullptr), NDOPS_OK);
  ndops_context context{sizeof(ndops_context), NDOPS_DEVICE_CPU, 0, 0, open_ended};
  ndops_arguments arguments = taking(&x, 1);
  arguments.context = &context;
  EXPECT_EQ(read(run("neg", arguments)[0]), std::vector{-1});

  ndops_tensor_list* list = nullptr;
  ndops_cancellation_cancel(open_ended);
  EXPECT_THAT(refusal<NDOPS_CANCELLED>(ndops_call, op("neg"), &arguments, &list),
              HasSubstr("cancelled"));
  context.cancellation = late;
  EXPECT_THAT(refusal<NDOPS_DEADLINE_EXCEEDED>(ndops_call, op("neg"), &arguments, &list),
              HasSubstr("deadline"));
  ndops_cancellation_release(open_ended);
  ndops_cancellation_release(late);
  ndops_cancellation_cancel(nullptr);
}

TEST_F(CApi, SetsTheBudgetAndTrims) {
  const MemoryStats before = memory_stats();
  const int64_t size = 1000;
  ndops_tensor* x = nullptr;
  ASSERT_EQ(ndops_set_memory_budget(nullptr, before.live_bytes + size - 1, nullptr), NDOPS_OK);
  refusal<NDOPS_OUT_OF_MEMORY>(ndops_tensor_create, NDOPS_INT8, &size, 1, nullptr, &x);
  ASSERT_EQ(ndops_set_memory_budget(nullptr, before.budget_bytes, nullptr), NDOPS_OK);
  ASSERT_EQ(ndops_tensor_create(NDOPS_INT8, &size, 1, nullptr, &x, nullptr), NDOPS_OK);
  ndops_tensor_release(x);
  EXPECT_THAT(refusal(ndops_set_memory_budget, nullptr, -1), HasSubstr("negative"));

  ndops_memory_stats stats{sizeof(stats), -1, -1, -1, -1};
  ASSERT_EQ(ndops_trim_memory(nullptr, nullptr), NDOPS_OK);
  ASSERT_EQ(ndops_get_memory_stats(nullptr, &stats, nullptr), NDOPS_OK);
  EXPECT_EQ(stats.cached_bytes, 0);
  EXPECT_EQ(stats.budget_bytes, before.budget_bytes);
}

TEST_F(CApi, StructsFromANewerHeaderWorkUnlessTheyUseNewFields) {
  struct {
    ndops_context known;
    int64_t added;
  } newer{};
  EXPECT_THAT(refusal(ndops_context_check, &newer.known), HasSubstr("struct_size"));
  newer.known.struct_size = sizeof(newer);
  EXPECT_EQ(ndops_context_check(&newer.known, nullptr), NDOPS_OK);
  newer.added = 1;
  EXPECT_THAT(refusal<NDOPS_UNSUPPORTED>(ndops_context_check, &newer.known), HasSubstr("newer"));
}

TEST_F(CApi, ConstantsMatchTheDTypes) {
  const std::array<std::pair<int, std::string_view>, kDTypeCount> names{
      {{NDOPS_BOOL, "bool"},
       {NDOPS_INT8, "int8"},
       {NDOPS_INT16, "int16"},
       {NDOPS_INT32, "int32"},
       {NDOPS_INT64, "int64"},
       {NDOPS_UINT8, "uint8"},
       {NDOPS_UINT16, "uint16"},
       {NDOPS_UINT32, "uint32"},
       {NDOPS_UINT64, "uint64"},
       {NDOPS_FLOAT16, "float16"},
       {NDOPS_BFLOAT16, "bfloat16"},
       {NDOPS_FLOAT32, "float32"},
       {NDOPS_FLOAT64, "float64"},
       {NDOPS_STRING, "string"}}};
  for (const auto& [code, name] : names) EXPECT_EQ(to_string(static_cast<DType>(code)), name);
}

}  // namespace
}  // namespace ndops
