#pragma once

#include <jni.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ndops/c_api.h"

// What the native methods of org.ndops.Native and NativeGraphs share. Text crosses as UTF-8 in byte
// arrays, since JNI's own strings are in a modified form.

namespace ndops::jni {

static_assert(std::is_same_v<jlong, int64_t>);

template <class T, void (*Release)(T*)>
struct Releaser {
  void operator()(T* handle) const { Release(handle); }
};
template <class T, void (*Release)(T*)>
using Owned = std::unique_ptr<T, Releaser<T, Release>>;

/// Thrown when the C API has failed.
struct Failure {
  ndops_status status;
  std::string message;
};

/// Thrown when the JVM already has an exception on its way.
struct JavaExceptionPending {};

/// Calls a C API function, supplying its last parameter, and throws a Failure if it fails.
template <class Function, class... Args>
void checked(Function function, Args... args) {
  ndops_error* error = nullptr;
  const ndops_status status = function(args..., &error);
  if (status == NDOPS_OK) return;
  const Owned<ndops_error, ndops_error_release> owned(error);
  throw Failure{status, ndops_error_message(error)};
}

/// The same, supplying the place for a result too, and returning that.
template <class Result, class Function, class... Args>
Result result_of(Function function, Args... args) {
  Result result{};
  checked(function, args..., &result);
  return result;
}

/// Hands the C++ exception being handled to Java.
void throw_in_java(JNIEnv* env, jclass native_class) noexcept;

/// Runs the body of a native method.
template <class Body>
auto guarded(JNIEnv* env, jclass native_class, const Body& body) noexcept {
  try {
    return body();
  } catch (...) {
    throw_in_java(env, native_class);
    return decltype(body())();
  }
}

/// For the JNI functions that return null when they have thrown.
template <class T>
T* allocated(T* result) {
  if (result == nullptr) throw JavaExceptionPending();
  return result;
}

template <class T>
T* from_handle(jlong handle) {
  return reinterpret_cast<T*>(handle);  // NOLINT(performance-no-int-to-ptr): Java holds it so.
}

inline jlong to_handle(const void* pointer) {
  return reinterpret_cast<jlong>(pointer);
}

inline ndops_context make_context(jint device_type, jint device_index, jint threads,
                                  jlong cancellation = 0) {
  return {sizeof(ndops_context), device_type, device_index, threads,
          from_handle<ndops_cancellation>(cancellation)};
}

/// A null array counts as empty.
std::vector<int64_t> from_java(JNIEnv* env, jlongArray array);
std::string from_java(JNIEnv* env, jbyteArray array);

jlongArray to_java(JNIEnv* env, std::span<const int64_t> values);
jbyteArray to_java(JNIEnv* env, std::string_view bytes);
/// Releases `bytes`.
jbyteArray take_to_java(JNIEnv* env, ndops_bytes* bytes);

}  // namespace ndops::jni
