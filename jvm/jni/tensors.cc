#include "bridge.h"

using namespace ndops::jni;

namespace {

using OwnedTensor = Owned<ndops_tensor, ndops_tensor_release>;

/// A primitive array's own memory, so that copying to or from it takes no second copy. No JNI
/// function may be called while this lives.
class ArrayMemory {
 public:
  ArrayMemory(JNIEnv* env, jarray array)
      : env_(env),
        array_(array),
        data_(allocated(env->GetPrimitiveArrayCritical(array, nullptr))) {}
  ArrayMemory(const ArrayMemory&) = delete;
  ArrayMemory& operator=(const ArrayMemory&) = delete;
  ~ArrayMemory() { env_->ReleasePrimitiveArrayCritical(array_, data_, 0); }

  void* data() const { return data_; }

 private:
  JNIEnv* env_;
  jarray array_;
  void* data_;
};

/// Keeps a direct buffer from being collected while a native view of it lives.
class BufferReference {
 public:
  BufferReference(JNIEnv* env, jobject buffer) : buffer_(allocated(env->NewGlobalRef(buffer))) {
    env->GetJavaVM(&vm_);
  }
  BufferReference(const BufferReference&) = delete;
  BufferReference& operator=(const BufferReference&) = delete;

  /// The last view may go on a thread that the JVM does not know.
  ~BufferReference() {
    void* env = nullptr;
    const bool known = vm_->GetEnv(&env, JNI_VERSION_1_8) == JNI_OK;
    if (!known && vm_->AttachCurrentThreadAsDaemon(&env, nullptr) != JNI_OK) return;
    static_cast<JNIEnv*>(env)->DeleteGlobalRef(buffer_);
    if (!known) vm_->DetachCurrentThread();
  }

  static void release(void* reference) { delete static_cast<BufferReference*>(reference); }

 private:
  jobject buffer_;
  JavaVM* vm_ = nullptr;
};

OwnedTensor create(JNIEnv* env, jint dtype, jlongArray shape, const ndops_context* context) {
  const std::vector<int64_t> sizes = from_java(env, shape);
  ndops_tensor* tensor = nullptr;
  checked(ndops_tensor_create, dtype, sizes.data(), sizes.size(), context, &tensor);
  return OwnedTensor(tensor);
}

}  // namespace

extern "C" {

JNIEXPORT jlong JNICALL Java_org_ndops_Native_create(JNIEnv* env, jclass self, jint dtype,
                                                     jlongArray shape, jarray values, jlong bytes,
                                                     jint device_type, jint device_index,
                                                     jint threads) {
  return guarded(env, self, [&] {
    const ndops_context context = make_context(device_type, device_index, threads);
    OwnedTensor tensor = create(env, dtype, shape, &context);
    if (values != nullptr) {
      const ArrayMemory memory(env, values);
      checked(ndops_tensor_write, tensor.get(), memory.data(), bytes, &context);
    }
    return to_handle(tensor.release());
  });
}

JNIEXPORT jlong JNICALL Java_org_ndops_Native_createStrings(JNIEnv* env, jclass self,
                                                            jlongArray shape, jobjectArray values) {
  return guarded(env, self, [&] {
    const jsize count = env->GetArrayLength(values);
    std::vector<std::string> copies(count);
    std::vector<ndops_string> strings(count);
    for (jsize index = 0; index < count; ++index) {
      auto* value = static_cast<jbyteArray>(env->GetObjectArrayElement(values, index));
      copies[index] = from_java(env, value);
      strings[index] = {copies[index].data(), copies[index].size()};
      env->DeleteLocalRef(value);
    }
    OwnedTensor tensor = create(env, NDOPS_STRING, shape, nullptr);
    checked(ndops_tensor_write_strings, tensor.get(), strings.data(), strings.size());
    return to_handle(tensor.release());
  });
}

JNIEXPORT jlong JNICALL Java_org_ndops_Native_wrap(JNIEnv* env, jclass self, jobject buffer,
                                                   jboolean read_only, jint dtype,
                                                   jlongArray shape) {
  return guarded(env, self, [&] {
    const std::vector<int64_t> sizes = from_java(env, shape);
    const uint32_t flags = read_only == JNI_TRUE ? NDOPS_WRAP_READ_ONLY : 0;
    auto reference = std::make_unique<BufferReference>(env, buffer);
    ndops_tensor* tensor = nullptr;
    checked(ndops_tensor_wrap, env->GetDirectBufferAddress(buffer),
            env->GetDirectBufferCapacity(buffer), dtype, sizes.data(), sizes.size(), flags,
            BufferReference::release, reference.get(), &tensor);
    [[maybe_unused]] const BufferReference* owned_by_tensor = reference.release();
    return to_handle(tensor);
  });
}

JNIEXPORT jlong JNICALL Java_org_ndops_Native_transfer(JNIEnv* env, jclass self, jlong tensor,
                                                       jint device_type, jint device_index,
                                                       jint threads) {
  return guarded(env, self, [&] {
    const ndops_context context = make_context(device_type, device_index, threads);
    ndops_tensor* transferred = nullptr;
    checked(ndops_tensor_transfer, from_handle<ndops_tensor>(tensor), &context, &transferred);
    return to_handle(transferred);
  });
}

JNIEXPORT void JNICALL Java_org_ndops_Native_synchronize(JNIEnv* env, jclass self, jint device_type,
                                                         jint device_index) {
  guarded(env, self, [&] {
    const ndops_context context = make_context(device_type, device_index, 0);
    checked(ndops_context_synchronize, &context);
  });
}

JNIEXPORT void JNICALL Java_org_ndops_Native_release(JNIEnv* /*env*/, jclass /*self*/,
                                                     jlong tensor) {
  ndops_tensor_release(from_handle<ndops_tensor>(tensor));
}

JNIEXPORT jlongArray JNICALL Java_org_ndops_Native_spec(JNIEnv* env, jclass self, jlong tensor) {
  return guarded(env, self, [&] {
    ndops_tensor_spec spec{};
    spec.struct_size = sizeof(spec);
    checked(ndops_tensor_get_spec, from_handle<ndops_tensor>(tensor), &spec);
    std::vector<int64_t> fields{spec.dtype, spec.device_type, spec.device_index, spec.writable,
                                spec.element_count};
    fields.insert(fields.end(), spec.shape, spec.shape + spec.rank);
    return to_java(env, fields);
  });
}

JNIEXPORT void JNICALL Java_org_ndops_Native_read(JNIEnv* env, jclass self, jlong tensor,
                                                  jarray values, jlong bytes, jint device_type,
                                                  jint device_index, jint threads) {
  guarded(env, self, [&] {
    const ndops_context context = make_context(device_type, device_index, threads);
    // Holding the array holds up the garbage collector, so a card finishes its work first.
    checked(ndops_context_synchronize, &context);
    const ArrayMemory memory(env, values);
    checked(ndops_tensor_read, from_handle<ndops_tensor>(tensor), memory.data(), bytes, &context);
  });
}

JNIEXPORT void JNICALL Java_org_ndops_Native_readStrings(JNIEnv* env, jclass self, jlong tensor,
                                                         jobjectArray values) {
  guarded(env, self, [&] {
    std::vector<ndops_string> strings(env->GetArrayLength(values));
    checked(ndops_tensor_read_strings, from_handle<ndops_tensor>(tensor), strings.data(),
            strings.size());
    jsize index = 0;
    for (const ndops_string& string : strings) {
      jbyteArray value = to_java(env, std::string_view(string.data, string.size));
      env->SetObjectArrayElement(values, index++, value);
      env->DeleteLocalRef(value);
    }
  });
}

JNIEXPORT jshort JNICALL Java_org_ndops_Native_roundToHalf(JNIEnv* env, jclass self, jint dtype,
                                                           jdouble value) {
  return guarded(env, self, [&] {
    uint16_t bits = 0;
    checked(ndops_round_to_half, dtype, value, &bits);
    return static_cast<jshort>(bits);
  });
}

}  // extern "C"
