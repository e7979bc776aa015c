/* The worked examples of docs/c-api.md, with their results checked. */
#include <stdio.h>
#include <string.h>

#include "ndops/c_api_graph.h"

static int failures = 0;

static void check(int holds, const char* condition) {
  if (holds) return;
  fprintf(stderr, "failed: %s\n", condition);
  ++failures;
}

#define CHECK(condition) check(condition, #condition)

static void run_a_graph(ndops_tensor* x) {
  ndops_graph* graph = NULL;
  ndops_graph_create(&graph, NULL);
  const ndops_placeholder input = {
      .struct_size = sizeof input, .name = "x", .type = {NDOPS_FLOAT32, 0, 1, {NDOPS_UNKNOWN}}};
  ndops_value value = 0;
  ndops_graph_add_placeholder(graph, &input, &value, NULL);
  ndops_array* outputs = NULL;
  ndops_graph_add_op(graph, "relu", (ndops_values){&value, 1}, NULL, 0, 1, &outputs, NULL);
  ndops_graph_add_name(graph, "y", *(const ndops_value*)ndops_array_at(outputs, 0), 1, NULL);
  ndops_array_release(outputs);

  ndops_model* model = NULL;
  ndops_model_create(graph, NULL, &model, NULL);
  ndops_graph_release(graph);

  const ndops_request request = {
      .struct_size = sizeof request, .input_names = &input.name, .input_count = 1};
  ndops_tensor_list* results = NULL;
  ndops_model_run(model, &request, &x, &results, NULL, NULL);
  ndops_model_release(model);

  float rectified[3] = {0};
  CHECK(ndops_tensor_read(ndops_tensor_list_at(results, 0), rectified, sizeof rectified, NULL,
                          NULL) == NDOPS_OK);
  CHECK(rectified[0] == 1.5F && rectified[1] == 0 && rectified[2] == 3);
  ndops_tensor_list_release(results);
}

int main(void) {
  float values[] = {1.5F, -2.5F, 3.0F};
  const int64_t shape[] = {3};
  ndops_tensor* x = NULL;
  CHECK(ndops_tensor_wrap(values, sizeof values, NDOPS_FLOAT32, shape, 1, NDOPS_WRAP_READ_ONLY,
                          NULL, NULL, &x, NULL) == NDOPS_OK);

  const ndops_op* cast = NULL;
  CHECK(ndops_find_op("cast", &cast, NULL) == NDOPS_OK);
  const ndops_attribute dtype = {"dtype", NDOPS_ATTR_TEXT, "int32", 5};
  ndops_arguments arguments = {.struct_size = sizeof arguments,
                               .inputs = &x,
                               .input_count = 1,
                               .attributes = &dtype,
                               .attribute_count = 1};
  ndops_tensor_list* results = NULL;
  CHECK(ndops_call(cast, &arguments, &results, NULL) == NDOPS_OK);

  int32_t truncated[3] = {0};
  CHECK(ndops_tensor_read(ndops_tensor_list_at(results, 0), truncated, sizeof truncated, NULL,
                          NULL) == NDOPS_OK);
  CHECK(truncated[0] == 1 && truncated[1] == -2 && truncated[2] == 3);
  ndops_tensor_list_release(results);

  ndops_error* error = NULL;
  arguments.attribute_count = 0;
  CHECK(ndops_call(cast, &arguments, &results, &error) == NDOPS_INVALID_ARGUMENT);
  CHECK(strstr(ndops_error_message(error), "dtype") != NULL);
  ndops_error_release(error);

  run_a_graph(x);
  ndops_tensor_release(x);
  return failures;
}
