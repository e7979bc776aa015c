#include "arguments.h"

// A small op takes about as long as a dozen calls back into the JVM or malloc, so this file makes
// few of either: array lengths come as parameters, and a lone result is returned without an array.

using namespace ndops::jni;

namespace {

/// A call's tensors and attributes, copied out of the JVM.
class Arguments {
 public:
  Arguments(JNIEnv* env, jlongArray tensors, jint input_count, jint output_count,
            jbyteArray attributes, jint attribute_bytes, const ndops_context* context)
      : tensors_(input_count + output_count), attributes_(env, attributes, attribute_bytes) {
    static_assert(sizeof(ndops_tensor*) == sizeof(jlong));
    env->GetLongArrayRegion(tensors, 0, input_count + output_count,
                            reinterpret_cast<jlong*>(tensors_.data()));
    view_ = {.struct_size = sizeof(ndops_arguments),
             .inputs = tensors_.data(),
             .input_count = static_cast<size_t>(input_count),
             .attributes = attributes_.data(),
             .attribute_count = attributes_.count(),
             .outputs = tensors_.data() + input_count,
             .output_count = static_cast<size_t>(output_count),
             .context = context};
  }

  const ndops_arguments* view() const { return &view_; }

 private:
  Buffer<ndops_tensor*, 16> tensors_;
  Attributes attributes_;
  ndops_arguments view_;
};

/// Native.LIST_TAG: set in a list's handle, and free in any handle thanks to alignment.
constexpr jlong kListTag = 1;

}  // namespace

extern "C" {

JNIEXPORT jlong JNICALL Java_org_ndops_Native_findOp(JNIEnv* env, jclass self, jbyteArray name) {
  return guarded(env, self, [&] {
    const ndops_op* op = nullptr;
    checked(ndops_find_op, from_java(env, name).c_str(), &op);
    return to_handle(op);
  });
}

JNIEXPORT jlong JNICALL Java_org_ndops_Native_call(JNIEnv* env, jclass self, jlong op,
                                                   jboolean is_prepared, jlongArray tensors,
                                                   jint input_count, jint output_count,
                                                   jbyteArray attributes, jint attribute_bytes,
                                                   jint device_type, jint device_index,
                                                   jint threads) {
  return guarded(env, self, [&] {
    const ndops_context context = make_context(device_type, device_index, threads);
    const Arguments arguments(env, tensors, input_count, output_count, attributes, attribute_bytes,
                              &context);
    ndops_tensor_list* results = nullptr;
    if (is_prepared == JNI_TRUE) {
      checked(ndops_prepared_call, from_handle<ndops_prepared_op>(op), arguments.view(), &results);
    } else {
      checked(ndops_call, from_handle<ndops_op>(op), arguments.view(), &results);
    }
    if (ndops_tensor_list_size(results) != 1) return to_handle(results) | kListTag;
    return retain_at(OwnedList(results), 0);
  });
}

JNIEXPORT jlongArray JNICALL Java_org_ndops_Native_takeList(JNIEnv* env, jclass self,
                                                            jlong tagged) {
  return guarded(env, self, [&] {
    return retain_all(env, OwnedList(from_handle<ndops_tensor_list>(tagged & ~kListTag)));
  });
}

JNIEXPORT jlong JNICALL Java_org_ndops_Native_prepare(JNIEnv* env, jclass self, jlong op,
                                                      jlongArray constants, jint count,
                                                      jbyteArray attributes, jint attribute_bytes) {
  return guarded(env, self, [&] {
    const Arguments arguments(env, constants, count, 0, attributes, attribute_bytes, nullptr);
    ndops_prepared_op* prepared = nullptr;
    checked(ndops_prepare, from_handle<ndops_op>(op), arguments.view(), &prepared);
    return to_handle(prepared);
  });
}

JNIEXPORT void JNICALL Java_org_ndops_Native_releasePrepared(JNIEnv* /*env*/, jclass /*self*/,
                                                             jlong prepared) {
  ndops_prepared_release(from_handle<ndops_prepared_op>(prepared));
}

JNIEXPORT void JNICALL Java_org_ndops_Native_checkContext(JNIEnv* env, jclass self,
                                                          jint device_type, jint device_index,
                                                          jint threads) {
  guarded(env, self, [&] {
    const ndops_context context = make_context(device_type, device_index, threads);
    checked(ndops_context_check, &context);
  });
}

JNIEXPORT jbyteArray JNICALL Java_org_ndops_Native_version(JNIEnv* env, jclass self) {
  return guarded(env, self, [&] { return to_java(env, ndops_version()); });
}

}  // extern "C"
