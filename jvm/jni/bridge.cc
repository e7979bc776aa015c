#include "bridge.h"

#include <exception>
#include <limits>
#include <new>

namespace ndops::jni {
namespace {

void throw_ndops_exception(JNIEnv* env, jclass native_class, ndops_status status,
                           std::string_view message) noexcept {
  jmethodID fail = env->GetStaticMethodID(native_class, "fail", "(I[B)V");
  if (fail == nullptr) return;
  try {
    env->CallStaticVoidMethod(native_class, fail, status, to_java(env, message));
  } catch (...) {  // NOLINT(bugprone-empty-catch): the JVM has an OutOfMemoryError on its way.
  }
}

jsize to_length(size_t size) {
  if (size > std::numeric_limits<jsize>::max()) {
    throw Failure{NDOPS_UNSUPPORTED, std::to_string(size) + " elements do not fit a Java array"};
  }
  return static_cast<jsize>(size);
}

}  // namespace

void throw_in_java(JNIEnv* env, jclass native_class) noexcept {
  if (env->ExceptionCheck() == JNI_TRUE) return;
  try {
    throw;
  } catch (const Failure& failure) {
    throw_ndops_exception(env, native_class, failure.status, failure.message);
  } catch (const std::bad_alloc&) {
    throw_ndops_exception(env, native_class, NDOPS_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& failure) {
    throw_ndops_exception(env, native_class, NDOPS_INTERNAL, failure.what());
  } catch (...) {
    throw_ndops_exception(env, native_class, NDOPS_OUT_OF_MEMORY, "the JVM refused an allocation");
  }
}

std::vector<int64_t> from_java(JNIEnv* env, jlongArray array) {
  if (array == nullptr) return {};
  std::vector<int64_t> values(env->GetArrayLength(array));
  env->GetLongArrayRegion(array, 0, to_length(values.size()), values.data());
  return values;
}

std::string from_java(JNIEnv* env, jbyteArray array) {
  if (array == nullptr) return {};
  std::string bytes(env->GetArrayLength(array), '\0');
  env->GetByteArrayRegion(array, 0, to_length(bytes.size()),
                          reinterpret_cast<jbyte*>(bytes.data()));
  return bytes;
}

jlongArray to_java(JNIEnv* env, std::span<const int64_t> values) {
  const jsize length = to_length(values.size());
  jlongArray array = allocated(env->NewLongArray(length));
  env->SetLongArrayRegion(array, 0, length, values.data());
  return array;
}

jbyteArray to_java(JNIEnv* env, std::string_view bytes) {
  const jsize length = to_length(bytes.size());
  jbyteArray array = allocated(env->NewByteArray(length));
  env->SetByteArrayRegion(array, 0, length, reinterpret_cast<const jbyte*>(bytes.data()));
  return array;
}

jbyteArray take_to_java(JNIEnv* env, ndops_bytes* bytes) {
  const Owned<ndops_bytes, ndops_bytes_release> owned(bytes);
  return to_java(env, std::string_view(ndops_bytes_data(bytes), ndops_bytes_size(bytes)));
}

}  // namespace ndops::jni
