#include <cstring>

#include "bridge.h"

using namespace ndops::jni;

namespace {

/// A call's tensors and attributes, copied out of the JVM.
class Arguments {
 public:
  Arguments(JNIEnv* env, jlongArray inputs, jbyteArray attributes, jlongArray outputs)
      : inputs_(read_tensors(env, inputs)), outputs_(read_tensors(env, outputs)) {
    if (attributes != nullptr) read_attributes(env, attributes);
  }

  ndops_arguments view(const ndops_context* context) const {
    return {sizeof(ndops_arguments), inputs_.data(),  inputs_.size(),  attributes_.data(),
            attributes_.size(),      outputs_.data(), outputs_.size(), context};
  }

 private:
  /// What AttributeEncoder.java puts before each name and value. Both are padded to whole words.
  struct Header {
    int32_t kind;
    int32_t count;
    int32_t name_bytes;
    int32_t value_bytes;
  };

  static std::vector<ndops_tensor*> read_tensors(JNIEnv* env, jlongArray handles) {
    static_assert(sizeof(ndops_tensor*) == sizeof(jlong));
    if (handles == nullptr) return {};
    const jsize count = env->GetArrayLength(handles);
    std::vector<ndops_tensor*> tensors(count);
    env->GetLongArrayRegion(handles, 0, count, reinterpret_cast<jlong*>(tensors.data()));
    return tensors;
  }

  void read_attributes(JNIEnv* env, jbyteArray encoded) {
    const jsize size = env->GetArrayLength(encoded);
    encoded_.resize(size);
    env->GetByteArrayRegion(encoded, 0, size, reinterpret_cast<jbyte*>(encoded_.data()));
    attributes_.reserve(size / (2 * sizeof(Header)) + 1);
    for (const char* at = encoded_.data(); at < encoded_.data() + size;) {
      Header header{};
      std::memcpy(&header, at, sizeof(header));
      const char* name = at + sizeof(header);
      const char* value = name + header.name_bytes;
      attributes_.push_back({name, header.kind, value, static_cast<size_t>(header.count)});
      at = value + header.value_bytes;
    }
  }

  std::vector<ndops_tensor*> inputs_;
  std::vector<ndops_tensor*> outputs_;
  std::vector<char> encoded_;  // From operator new, so aligned for the numbers in it.
  std::vector<ndops_attribute> attributes_;
};

/// Gives Java a reference to each tensor, and releases the list.
jlongArray take_results(JNIEnv* env, ndops_tensor_list* list) {
  const Owned<ndops_tensor_list, ndops_tensor_list_release> owned(list);
  const auto count = static_cast<jsize>(ndops_tensor_list_size(list));
  jlongArray handles = allocated(env->NewLongArray(count));
  for (jsize index = 0; index < count; ++index) {
    ndops_tensor* tensor = ndops_tensor_list_at(list, index);
    ndops_tensor_retain(tensor);
    const jlong handle = to_handle(tensor);
    env->SetLongArrayRegion(handles, index, 1, &handle);
  }
  return handles;
}

}  // namespace

extern "C" {

JNIEXPORT jlong JNICALL Java_org_ndops_Native_findOp(JNIEnv* env, jclass self, jbyteArray name) {
  return guarded(env, self, [&] {
    const ndops_op* op = nullptr;
    checked(ndops_find_op, from_java(env, name).c_str(), &op);
    return to_handle(op);
  });
}

JNIEXPORT jlongArray JNICALL Java_org_ndops_Native_call(JNIEnv* env, jclass self, jlong op,
                                                        jboolean is_prepared, jlongArray inputs,
                                                        jbyteArray attributes, jlongArray outputs,
                                                        jint device_type, jint device_index,
                                                        jint threads) {
  return guarded(env, self, [&] {
    const ndops_context context = make_context(device_type, device_index, threads);
    const Arguments arguments(env, inputs, attributes, outputs);
    const ndops_arguments view = arguments.view(&context);
    ndops_tensor_list* results = nullptr;
    if (is_prepared == JNI_TRUE) {
      checked(ndops_prepared_call, from_handle<ndops_prepared_op>(op), &view, &results);
    } else {
      checked(ndops_call, from_handle<ndops_op>(op), &view, &results);
    }
    return take_results(env, results);
  });
}

JNIEXPORT jlong JNICALL Java_org_ndops_Native_prepare(JNIEnv* env, jclass self, jlong op,
                                                      jlongArray constants, jbyteArray attributes) {
  return guarded(env, self, [&] {
    const Arguments arguments(env, constants, attributes, nullptr);
    const ndops_arguments view = arguments.view(nullptr);
    ndops_prepared_op* prepared = nullptr;
    checked(ndops_prepare, from_handle<ndops_op>(op), &view, &prepared);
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

JNIEXPORT jlongArray JNICALL Java_org_ndops_Native_memoryStats(JNIEnv* env, jclass self) {
  return guarded(env, self, [&] {
    ndops_memory_stats stats{};
    stats.struct_size = sizeof(stats);
    checked(ndops_get_memory_stats, &stats);
    const int64_t fields[] = {stats.live_bytes, stats.peak_bytes, stats.cached_bytes,
                              stats.budget_bytes};
    return to_java(env, fields);
  });
}

}  // extern "C"
