/* The C API, valid C99. docs/c-api.md has a worked example.
 *
 * A function that returns a status takes `error` last. On failure it stores there an error that
 * the caller releases (unless `error` is NULL) and writes no other result. NULL for any other
 * pointer is such a failure, except for an array of no elements. The release functions and the
 * accessors that return no status accept NULL. Every function is safe from any thread. */
#ifndef NDOPS_C_API_H
#define NDOPS_C_API_H

#include <stddef.h>
#include <stdint.h>

#include "ndops/export.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { NDOPS_MAX_RANK = 32 };

/* Errors */

typedef enum ndops_status {
  NDOPS_OK = 0,
  NDOPS_INVALID_ARGUMENT = 1, /* A wrong shape, dtype, attribute or value, or malformed data. */
  NDOPS_UNSUPPORTED = 2,      /* Well-formed, but beyond this build or device. */
  NDOPS_OUT_OF_MEMORY = 3,
  NDOPS_IO = 4,
  NDOPS_INTERNAL = 5,
  NDOPS_CANCELLED = 6,
  NDOPS_DEADLINE_EXCEEDED = 7,
  NDOPS_LIMIT_EXCEEDED = 8
} ndops_status;

typedef struct ndops_error ndops_error;

/* UTF-8, valid until the error is released. */
NDOPS_API const char* ndops_error_message(const ndops_error* error);
NDOPS_API void ndops_error_release(ndops_error* error);

/* Bytes that the library returns. A NUL follows them, so text is a C string. */

typedef struct ndops_bytes ndops_bytes;

NDOPS_API const char* ndops_bytes_data(const ndops_bytes* bytes);
NDOPS_API size_t ndops_bytes_size(const ndops_bytes* bytes);
NDOPS_API void ndops_bytes_release(ndops_bytes* bytes);

/* Stops the runs and calls whose context names it, before their next node, loop turn or op. They
 * fail with NDOPS_CANCELLED or NDOPS_DEADLINE_EXCEEDED. */

typedef struct ndops_cancellation ndops_cancellation;

#define NDOPS_NO_TIMEOUT INT64_MAX

/* With a deadline that long from now; one of zero or less has passed. */
NDOPS_API ndops_status ndops_cancellation_create(int64_t timeout_ns,
                                                 ndops_cancellation** cancellation,
                                                 ndops_error** error);
/* Does not wait for the runs to stop. */
NDOPS_API void ndops_cancellation_cancel(ndops_cancellation* cancellation);
NDOPS_API void ndops_cancellation_release(ndops_cancellation* cancellation);

/* Devices */

enum { NDOPS_DEVICE_CPU = 0, NDOPS_DEVICE_CUDA = 1 };

/* Where and how widely work runs. NULL means the CPU and the default number of threads.
 *
 * Structs that begin with struct_size may gain fields. Zero the struct and set that to its
 * sizeof: a program then works with libraries newer than its header. */
typedef struct ndops_context {
  size_t struct_size;
  int32_t device_type;
  int32_t device_index;
  int64_t threads;                        /* The most to use; 0 for the default. */
  const ndops_cancellation* cancellation; /* May be NULL. */
} ndops_context;

/* Fails with the reason, unless ops can run in `context`. */
NDOPS_API ndops_status ndops_context_check(const ndops_context* context, ndops_error** error);
/* Waits for the work queued on a card. Only timing needs it: reading a tensor waits too. */
NDOPS_API ndops_status ndops_context_synchronize(const ndops_context* context, ndops_error** error);

/* Tensors */

enum {
  NDOPS_BOOL = 0, /* One byte, 0 or 1. */
  NDOPS_INT8 = 1,
  NDOPS_INT16 = 2,
  NDOPS_INT32 = 3,
  NDOPS_INT64 = 4,
  NDOPS_UINT8 = 5,
  NDOPS_UINT16 = 6,
  NDOPS_UINT32 = 7,
  NDOPS_UINT64 = 8,
  NDOPS_FLOAT16 = 9,
  NDOPS_BFLOAT16 = 10,
  NDOPS_FLOAT32 = 11,
  NDOPS_FLOAT64 = 12,
  NDOPS_STRING = 13
};

/* A counted reference to a view. The elements live as long as any view of them does. */
typedef struct ndops_tensor ndops_tensor;

typedef struct ndops_tensor_spec {
  size_t struct_size;
  int32_t dtype;
  int32_t device_type;
  int32_t device_index;
  int32_t writable;
  size_t rank;
  const int64_t* shape;   /* Valid as long as the tensor. */
  const int64_t* strides; /* Likewise. In elements; may be zero or negative. */
  int64_t element_count;
} ndops_tensor_spec;

typedef struct ndops_string {
  const char* data; /* UTF-8; may hold NULs, and needs none at its end. */
  size_t size;
} ndops_string;

/* A contiguous tensor on the context's device. Its elements are not yet set. */
NDOPS_API ndops_status ndops_tensor_create(int32_t dtype, const int64_t* shape, size_t rank,
                                           const ndops_context* context, ndops_tensor** tensor,
                                           ndops_error** error);

enum { NDOPS_WRAP_READ_ONLY = 1 };

/* A contiguous CPU tensor over exactly `size` bytes of the caller's, aligned to the element size.
 * release(owner), unless NULL, runs once the last view is gone, on whichever thread drops it. It
 * does not run if this call fails. */
NDOPS_API ndops_status ndops_tensor_wrap(void* data, size_t size, int32_t dtype,
                                         const int64_t* shape, size_t rank, uint32_t flags,
                                         void (*release)(void* owner), void* owner,
                                         ndops_tensor** tensor, ndops_error** error);

/* A new reference to the elements on the context's device: a copy, unless they are there. */
NDOPS_API ndops_status ndops_tensor_transfer(const ndops_tensor* tensor,
                                             const ndops_context* context,
                                             ndops_tensor** transferred, ndops_error** error);

NDOPS_API void ndops_tensor_retain(ndops_tensor* tensor);
NDOPS_API void ndops_tensor_release(ndops_tensor* tensor);

NDOPS_API ndops_status ndops_tensor_get_spec(const ndops_tensor* tensor, ndops_tensor_spec* spec,
                                             ndops_error** error);

/* Copy all elements of any view in or out, in row-major order. `data` is aligned to the element
 * size, and `size` is exactly the bytes that the elements take. */
NDOPS_API ndops_status ndops_tensor_write(ndops_tensor* tensor, const void* data, size_t size,
                                          const ndops_context* context, ndops_error** error);
NDOPS_API ndops_status ndops_tensor_read(const ndops_tensor* tensor, void* data, size_t size,
                                         const ndops_context* context, ndops_error** error);

/* The same for `count` strings. Those read point into the tensor, and are valid until it is
 * written to or released. */
NDOPS_API ndops_status ndops_tensor_write_strings(ndops_tensor* tensor, const ndops_string* strings,
                                                  size_t count, ndops_error** error);
NDOPS_API ndops_status ndops_tensor_read_strings(const ndops_tensor* tensor, ndops_string* strings,
                                                 size_t count, ndops_error** error);

/* The bits of the NDOPS_FLOAT16 or NDOPS_BFLOAT16 that is nearest to `value`. */
NDOPS_API ndops_status ndops_round_to_half(int32_t dtype, double value, uint16_t* bits,
                                           ndops_error** error);

/* The outputs of a call. */
typedef struct ndops_tensor_list ndops_tensor_list;

NDOPS_API size_t ndops_tensor_list_size(const ndops_tensor_list* list);
/* Borrowed: retain it to keep it longer than the list. NULL past the end. */
NDOPS_API ndops_tensor* ndops_tensor_list_at(const ndops_tensor_list* list, size_t index);
NDOPS_API void ndops_tensor_list_release(ndops_tensor_list* list);

/* Ops */

/* Lives as long as the process. */
typedef struct ndops_op ndops_op;

/* By name or alias. For an unknown name, the error suggests the nearest. */
NDOPS_API ndops_status ndops_find_op(const char* name, const ndops_op** op, ndops_error** error);

/* Every op's descriptor, as the FlatBuffer that schemas/op_catalog.fbs describes. */
NDOPS_API ndops_status ndops_op_catalog(ndops_bytes** catalog, ndops_error** error);

enum {
  NDOPS_ATTR_TEXT = 0,  /* `count` chars: a string, or the text form of a value of any type. */
  NDOPS_ATTR_BOOL = 1,  /* One int64_t, zero for false. */
  NDOPS_ATTR_INT = 2,   /* One int64_t. */
  NDOPS_ATTR_FLOAT = 3, /* One double. */
  NDOPS_ATTR_INTS = 4,  /* `count` int64_ts. */
  NDOPS_ATTR_FLOATS = 5 /* `count` doubles. */
};

/* Never gains a field: a new kind of value gets a new NDOPS_ATTR_ constant. */
typedef struct ndops_attribute {
  const char* name;
  int32_t kind;
  const void* data;
  size_t count;
} ndops_attribute;

typedef struct ndops_arguments {
  size_t struct_size;
  /* In declared order. NULL leaves out an optional input, and a variadic one takes the rest. */
  ndops_tensor* const* inputs;
  size_t input_count;
  const ndops_attribute* attributes;
  size_t attribute_count;
  /* outputs[k], unless NULL, receives output k: any writable view of its dtype and shape. */
  ndops_tensor* const* outputs;
  size_t output_count;
  const ndops_context* context;
} ndops_arguments;

/* Validates and runs an op. `results` holds all its outputs, those supplied too. */
NDOPS_API ndops_status ndops_call(const ndops_op* op, const ndops_arguments* arguments,
                                  ndops_tensor_list** results, ndops_error** error);

/* An op with its attributes and constant inputs fixed, which keeps what it derives from them. */
typedef struct ndops_prepared_op ndops_prepared_op;

/* Copies the inputs as constants; a NULL input is left open. Takes no outputs. */
NDOPS_API ndops_status ndops_prepare(const ndops_op* op, const ndops_arguments* arguments,
                                     ndops_prepared_op** prepared, ndops_error** error);
/* As ndops_call, with the inputs filling the open places in order. Takes no attributes. */
NDOPS_API ndops_status ndops_prepared_call(const ndops_prepared_op* prepared,
                                           const ndops_arguments* arguments,
                                           ndops_tensor_list** results, ndops_error** error);
NDOPS_API void ndops_prepared_release(ndops_prepared_op* prepared);

/* Windows and paddings. Attributes take them as text; these functions give other languages the
 * rules of window.h and padding.h. A result array has room for NDOPS_MAX_RANK axes. */

enum {
  /* An axis is size, stride, low padding, high padding, base dilation, window dilation, reversed.
   */
  NDOPS_WINDOW_FIELDS = 7,
  /* An axis is low, high, interior. */
  NDOPS_PADDING_FIELDS = 3
};

enum { NDOPS_WINDOW = 0, NDOPS_PADDING = 1 };

/* Converts between the fields and the text form of an NDOPS_WINDOW or NDOPS_PADDING. */
NDOPS_API ndops_status ndops_geometry_format(int32_t kind, const int64_t* fields, size_t rank,
                                             ndops_bytes** text, ndops_error** error);
NDOPS_API ndops_status ndops_geometry_parse(int32_t kind, const char* text, int64_t* fields,
                                            size_t* rank, ndops_error** error);
/* `output` gets `rank` sizes. */
NDOPS_API ndops_status ndops_geometry_output_shape(int32_t kind, const char* text,
                                                   const int64_t* input, size_t rank,
                                                   int64_t* output, ndops_error** error);

enum {
  NDOPS_HAS_SYMMETRIC_PADDING = 1 << 0, /* Either kind. */
  NDOPS_HAS_INTERIOR = 1 << 1,          /* A padding; the rest are a window's. */
  NDOPS_HAS_STRIDE = 1 << 2,
  NDOPS_HAS_PADDING = 1 << 3,
  NDOPS_HAS_NEGATIVE_PADDING = 1 << 4,
  NDOPS_HAS_BASE_DILATION = 1 << 5,
  NDOPS_HAS_WINDOW_DILATION = 1 << 6,
  NDOPS_HAS_REVERSAL = 1 << 7,
  NDOPS_ALL_OR_NONE_REVERSED = 1 << 8,
  NDOPS_HAS_OVERLAP = 1 << 9,
  NDOPS_IS_TRIVIAL = 1 << 10 /* Every axis passes through unchanged. */
};

NDOPS_API ndops_status ndops_geometry_properties(int32_t kind, const char* text,
                                                 uint32_t* properties, ndops_error** error);

enum { NDOPS_PAD_SAME_UPPER = 0, NDOPS_PAD_SAME_LOWER = 1, NDOPS_PAD_CEIL_MODE = 2 };

/* `window` with the padding that `rule` gives for this input shape. */
NDOPS_API ndops_status ndops_window_pad(const char* window, int32_t rule, const int64_t* input,
                                        size_t rank, ndops_bytes** padded, ndops_error** error);
NDOPS_API ndops_status ndops_dilated_bound(int64_t bound, int64_t dilation, int64_t* result,
                                           ndops_error** error);
NDOPS_API ndops_status ndops_strided_bound(int64_t bound, int64_t size, int64_t stride,
                                           int64_t* result, ndops_error** error);

/* The library */

/* "major.minor.patch". */
NDOPS_API const char* ndops_version(void);

/* The memory that ndops holds on one device for tensors and scratch. */
typedef struct ndops_memory_stats {
  size_t struct_size;
  int64_t live_bytes;
  int64_t peak_bytes;
  int64_t cached_bytes; /* Freed and kept for reuse. */
  int64_t budget_bytes; /* An allocation that would take live_bytes past this fails. */
} ndops_memory_stats;

/* These three concern the context's device, for the whole process. */
NDOPS_API ndops_status ndops_get_memory_stats(const ndops_context* context,
                                              ndops_memory_stats* stats, ndops_error** error);
NDOPS_API ndops_status ndops_set_memory_budget(const ndops_context* context, int64_t bytes,
                                               ndops_error** error);
/* Returns the cached bytes, and the arenas that models keep between runs, to the system. */
NDOPS_API ndops_status ndops_trim_memory(const ndops_context* context, ndops_error** error);

/* What one input may ask for, in the whole process; see docs/limits.md. */
enum {
  NDOPS_LIMIT_RANK = 0,
  NDOPS_LIMIT_PIXELS = 1,
  NDOPS_LIMIT_NODES = 2,
  NDOPS_LIMIT_NESTING = 3,
  NDOPS_LIMIT_LOOP_TURNS = 4
};

NDOPS_API ndops_status ndops_get_limit(int32_t limit, int64_t* value, ndops_error** error);
NDOPS_API ndops_status ndops_set_limit(int32_t limit, int64_t value, ndops_error** error);

#ifdef __cplusplus
}
#endif

#endif /* NDOPS_C_API_H */
