#pragma once

#include <array>
#include <cstring>

#include "bridge.h"

// What calls of ops, graphs and models share: attributes that come in, and tensors that go out.

namespace ndops::jni {

/// An uninitialised array that is on the stack unless it is unusually long.
template <class T, size_t Inline>
class Buffer {
 public:
  explicit Buffer(size_t size) : heap_(size > Inline ? new T[size] : nullptr) {}

  T* data() { return heap_ != nullptr ? heap_.get() : inline_.data(); }

 private:
  alignas(int64_t) std::array<T, Inline> inline_;
  std::unique_ptr<T[]> heap_;
};

/// What AttributeEncoder.java has packed, copied out of the JVM.
class Attributes {
 public:
  Attributes(JNIEnv* env, jbyteArray encoded, jint size)
      : encoded_(size), attributes_(size / sizeof(Header)), count_(read(env, encoded, size)) {}

  const ndops_attribute* data() { return attributes_.data(); }
  size_t count() const { return count_; }

 private:
  /// What comes before each name and value. Both are padded to whole words.
  struct Header {
    int32_t kind;
    int32_t count;
    int32_t name_bytes;
    int32_t value_bytes;
  };

  /// Returns how many there are.
  size_t read(JNIEnv* env, jbyteArray encoded, jint size) {
    if (size == 0) return 0;
    env->GetByteArrayRegion(encoded, 0, size, reinterpret_cast<jbyte*>(encoded_.data()));
    size_t count = 0;
    for (const char* at = encoded_.data(); at < encoded_.data() + size;) {
      Header header{};
      std::memcpy(&header, at, sizeof(header));
      const char* name = at + sizeof(header);
      const char* value = name + header.name_bytes;
      attributes_.data()[count++] = {name, header.kind, value, static_cast<size_t>(header.count)};
      at = value + header.value_bytes;
    }
    return count;
  }

  Buffer<char, 512> encoded_;
  Buffer<ndops_attribute, 32> attributes_;
  size_t count_;
};

using OwnedList = Owned<ndops_tensor_list, ndops_tensor_list_release>;

/// A reference for Java to own.
inline jlong retain_at(const OwnedList& list, size_t index) {
  ndops_tensor* tensor = ndops_tensor_list_at(list.get(), index);
  ndops_tensor_retain(tensor);
  return to_handle(tensor);
}

inline jlongArray retain_all(JNIEnv* env, const OwnedList& list) {
  const auto count = static_cast<jsize>(ndops_tensor_list_size(list.get()));
  jlongArray handles = allocated(env->NewLongArray(count));
  for (jsize index = 0; index < count; ++index) {
    const jlong handle = retain_at(list, index);
    env->SetLongArrayRegion(handles, index, 1, &handle);
  }
  return handles;
}

}  // namespace ndops::jni
