/* Graphs, patterns and models in the C API. The rules at the top of c_api.h hold, except that a
 * graph is for one thread at a time. graph.h, pattern.h and model.h say what each call means. */
#ifndef NDOPS_C_API_GRAPH_H
#define NDOPS_C_API_GRAPH_H

#include "ndops/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Items that the library returns; each function names their type. All that they point to lives as
 * long as the array. Values and strings lie one after another, but other structs may gain fields.
 */

typedef struct ndops_array ndops_array;

NDOPS_API size_t ndops_array_size(const ndops_array* array);
/* NULL past the end. */
NDOPS_API const void* ndops_array_at(const ndops_array* array, size_t index);
NDOPS_API void ndops_array_release(ndops_array* array);

/* Building graphs */

typedef struct ndops_graph ndops_graph;

/* Serves only the graph that made it, and needs no release. 0 leaves out an optional input. */
typedef uint64_t ndops_value;

typedef struct ndops_values {
  const ndops_value* data;
  size_t count;
} ndops_values;

enum { NDOPS_UNKNOWN = -1 };

/* The dtype, the rank and any size may be NDOPS_UNKNOWN. */
typedef struct ndops_value_type {
  int32_t dtype;
  int32_t is_list;
  int32_t rank;
  int64_t shape[NDOPS_MAX_RANK];
} ndops_value_type;

typedef struct ndops_placeholder {
  size_t struct_size;
  const char* name;
  ndops_value_type type;
  const ndops_string* axis_names;
  size_t axis_name_count;
  const ndops_tensor* default_value; /* May be NULL. */
} ndops_placeholder;

NDOPS_API ndops_status ndops_graph_create(ndops_graph** graph, ndops_error** error);
/* From a model file of any format that ndops reads, or from its bytes, uint8 [size]. */
NDOPS_API ndops_status ndops_graph_load(const char* path, ndops_graph** graph, ndops_error** error);
NDOPS_API ndops_status ndops_graph_load_bytes(const ndops_tensor* bytes, ndops_graph** graph,
                                              ndops_error** error);
/* As an .ndg file. */
NDOPS_API ndops_status ndops_graph_save(const ndops_graph* graph, const char* path,
                                        ndops_error** error);
/* Not from inside one of its callbacks. */
NDOPS_API void ndops_graph_release(ndops_graph* graph);

NDOPS_API ndops_status ndops_graph_add_placeholder(ndops_graph* graph,
                                                   const ndops_placeholder* placeholder,
                                                   ndops_value* value, ndops_error** error);
NDOPS_API ndops_status ndops_graph_add_constant(ndops_graph* graph, const ndops_tensor* tensor,
                                                ndops_value* value, ndops_error** error);
/* A registered op or a list op. `output_count` may be NDOPS_UNKNOWN, unless the op has a variadic
 * output and an input of unknown shape. `outputs`, like all `results` below, has items of the
 * type ndops_value. */
NDOPS_API ndops_status ndops_graph_add_op(ndops_graph* graph, const char* op, ndops_values inputs,
                                          const ndops_attribute* attributes, size_t attribute_count,
                                          int32_t output_count, ndops_array** outputs,
                                          ndops_error** error);
/* Copies `other` in, with the placeholder names[k] bound to inputs.data[k]. */
NDOPS_API ndops_status ndops_graph_include(ndops_graph* graph, const ndops_graph* other,
                                           const char* const* names, ndops_values inputs,
                                           const char* prefix, ndops_array** results,
                                           ndops_error** error);
NDOPS_API ndops_status ndops_graph_add_name(ndops_graph* graph, const char* name, ndops_value value,
                                            int32_t is_output, ndops_error** error);
NDOPS_API ndops_status ndops_graph_set_label(ndops_graph* graph, const char* label,
                                             ndops_error** error);
NDOPS_API ndops_status ndops_graph_set_metadata(ndops_graph* graph, ndops_string key,
                                                ndops_string text, ndops_error** error);

/* Callbacks
 *
 * A callback answers through `reply`, which copies what it is given, and returns NDOPS_OK. Any
 * other status fails the call that led to it, with the reply's text as the message. All that a
 * callback is handed is valid only until it returns. */

typedef struct ndops_reply ndops_reply;

NDOPS_API ndops_status ndops_reply_values(ndops_reply* reply, ndops_values values,
                                          ndops_error** error);
NDOPS_API ndops_status ndops_reply_text(ndops_reply* reply, const char* text, ndops_error** error);

/* Called once, at once, to add the nodes of a sub-graph. It replies with their results. */
typedef struct ndops_body {
  ndops_status (*build)(void* user, ndops_graph* graph, ndops_values state, ndops_reply* reply);
  void* user;
} ndops_body;

NDOPS_API ndops_status ndops_graph_add_if(ndops_graph* graph, ndops_value condition,
                                          ndops_body then_branch, ndops_body else_branch,
                                          ndops_array** results, ndops_error** error);
NDOPS_API ndops_status ndops_graph_add_while(ndops_graph* graph, ndops_values initial,
                                             ndops_body condition, ndops_body step,
                                             ndops_array** results, ndops_error** error);
NDOPS_API ndops_status ndops_graph_add_scan(ndops_graph* graph, ndops_values initial,
                                            ndops_values sequences, ndops_body step,
                                            ndops_array** results, ndops_error** error);

/* Reading graphs */

enum {
  NDOPS_GRAPH_NAMES = 0,
  NDOPS_GRAPH_OUTPUTS = 1,
  NDOPS_GRAPH_METADATA = 2, /* Each key and then its text. */
  NDOPS_GRAPH_TEXT = 3,     /* One string. */
  NDOPS_GRAPH_GRAPHVIZ = 4  /* One string. */
};

/* Attributes of a dtype, a choice, a window or a padding come as text. */
typedef struct ndops_node {
  ndops_string op;
  ndops_string label;
  ndops_values inputs;
  ndops_values outputs;
  const ndops_attribute* attributes; /* Those that differ from their defaults. */
  size_t attribute_count;
} ndops_node;

/* ndops_strings, each followed by a NUL. */
NDOPS_API ndops_status ndops_graph_get_strings(const ndops_graph* graph, int32_t which,
                                               ndops_array** strings, ndops_error** error);
/* ndops_placeholders. */
NDOPS_API ndops_status ndops_graph_get_placeholders(const ndops_graph* graph,
                                                    ndops_array** placeholders,
                                                    ndops_error** error);
NDOPS_API ndops_status ndops_graph_find_value(const ndops_graph* graph, const char* name,
                                              ndops_value* value, ndops_error** error);
NDOPS_API ndops_status ndops_graph_get_type(const ndops_graph* graph, ndops_value value,
                                            ndops_value_type* type, ndops_error** error);
/* One ndops_node: that which makes `value`. */
NDOPS_API ndops_status ndops_graph_get_node(const ndops_graph* graph, ndops_value value,
                                            ndops_array** node, ndops_error** error);
/* One ndops_attribute of that node, as given or by default. */
NDOPS_API ndops_status ndops_graph_get_attribute(const ndops_graph* graph, ndops_value value,
                                                 const char* name, ndops_array** attribute,
                                                 ndops_error** error);
/* Gives NULL unless the value follows from constants and known shapes alone. */
NDOPS_API ndops_status ndops_graph_evaluate(const ndops_graph* graph, ndops_value value,
                                            ndops_tensor** tensor, ndops_error** error);

/* Patterns */

typedef struct ndops_pattern ndops_pattern;

typedef struct ndops_wildcard {
  ndops_value node;
  const char* attribute; /* NULL for all. */
} ndops_wildcard;

/* in_pattern.data[k] matched in_graph.data[k]. */
typedef struct ndops_bindings {
  ndops_values in_pattern;
  ndops_values in_graph;
} ndops_bindings;

typedef struct ndops_match {
  ndops_bindings inputs;
  ndops_bindings outputs;
  ndops_bindings first_nodes;
  ndops_bindings last_nodes;
  ndops_bindings inner_nodes;
  ndops_bindings values;
} ndops_match;

NDOPS_API ndops_status ndops_pattern_create(const ndops_graph* graph,
                                            const ndops_wildcard* wildcards, size_t wildcard_count,
                                            ndops_pattern** pattern, ndops_error** error);
NDOPS_API void ndops_pattern_release(ndops_pattern* pattern);
/* ndops_matches. */
NDOPS_API ndops_status ndops_find_matches(const ndops_graph* graph, const ndops_pattern* pattern,
                                          ndops_array** matches, ndops_error** error);

/* The functions are called on whichever thread runs or explains the model, and must not use that
 * model. Their graph serves to read values and, in `replace`, to add ops and constants. */
typedef struct ndops_rewrite {
  const char* name;
  const ndops_pattern* pattern; /* Copied. */
  /* May be NULL. It replies with a reason to leave the match alone, or not at all. */
  ndops_status (*guard)(void* user, const ndops_graph* graph, const ndops_match* match,
                        ndops_reply* reply);
  /* It replies with a value for each output of the match. */
  ndops_status (*replace)(void* user, ndops_graph* graph, const ndops_match* match,
                          ndops_reply* reply);
  void* user; /* Must outlive the model. */
} ndops_rewrite;

/* ndops_strings. */
NDOPS_API ndops_status ndops_built_in_rewrites(ndops_array** names, ndops_error** error);

/* Models */

typedef struct ndops_model ndops_model;

typedef struct ndops_model_options {
  size_t struct_size;
  int32_t no_optimize;
  int32_t max_plans; /* 0 for the default. */
  const char* const* disabled;
  size_t disabled_count;
  const ndops_rewrite* rewrites;
  size_t rewrite_count;
} ndops_model_options;

/* What to compute, from what, and where. */
typedef struct ndops_request {
  size_t struct_size;
  const char* const* input_names;
  size_t input_count;
  const char* const* output_names; /* With none, the graph's outputs. */
  size_t output_count;
  const ndops_context* context;
} ndops_request;

typedef struct ndops_node_profile {
  ndops_string label;
  ndops_string op;
  ndops_string algorithm;
  ndops_value_type result;
  int32_t device_type;
  int32_t device_index;
  double start_ms;
  double duration_ms;
  int64_t flops;
  int64_t bytes;
} ndops_node_profile;

/* How often an op occurs, or a rewrite fired and why it refused other matches. */
typedef struct ndops_tally {
  ndops_string name;
  int64_t count;
  const ndops_string* refusals;
  size_t refusal_count;
} ndops_tally;

typedef struct ndops_plan_report {
  const ndops_graph* graph; /* After the rewrites. */
  const ndops_tally* ops;
  size_t op_count;
  const ndops_tally* rewrites;
  size_t rewrite_count;
  const ndops_string* cpu_nodes;
  size_t cpu_node_count;
  int64_t arena_bytes;
} ndops_plan_report;

/* `options` may be NULL. The graph may be changed or released afterwards. */
NDOPS_API ndops_status ndops_model_create(const ndops_graph* graph,
                                          const ndops_model_options* options, ndops_model** model,
                                          ndops_error** error);
NDOPS_API void ndops_model_release(ndops_model* model);
/* Takes a tensor for each input name. `profile`, unless NULL, receives ndops_node_profiles. */
NDOPS_API ndops_status ndops_model_run(const ndops_model* model, const ndops_request* request,
                                       ndops_tensor* const* inputs, ndops_tensor_list** results,
                                       ndops_array** profile, ndops_error** error);
/* Takes a wholly known type for each input name, and gives one ndops_plan_report. */
NDOPS_API ndops_status ndops_model_explain(const ndops_model* model, const ndops_request* request,
                                           const ndops_value_type* inputs, ndops_array** report,
                                           ndops_error** error);

#ifdef __cplusplus
}
#endif

#endif /* NDOPS_C_API_GRAPH_H */
