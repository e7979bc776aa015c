#pragma once

#include "bridge.h"
#include "ndops/c_api_graph.h"

// How the structs of c_api_graph.h cross between the languages.

namespace ndops::jni {

/// Receives the array that a C API function returns.
class Array {
 public:
  Array() = default;
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { ndops_array_release(array_); }

  ndops_array** out() { return &array_; }

  /// The JNI library is always built with the libndops that it loads, so their structs agree.
  template <class T>
  std::span<const T> items() const {
    return {static_cast<const T*>(ndops_array_at(array_, 0)), ndops_array_size(array_)};
  }

 private:
  ndops_array* array_ = nullptr;
};

/// Writes what Packet.java reads: numbers of eight bytes, and texts and lists after their lengths.
class Packet {
 public:
  template <class... Items>
  static jbyteArray of(JNIEnv* env, const Items&... items) {
    Packet packet;
    packet.put_all(items...);
    return to_java(env, packet.bytes_);
  }

 private:
  template <class... Items>
  void put_all(const Items&... items) {
    (put(items), ...);
  }

  template <class Number>
    requires std::is_arithmetic_v<Number>
  void put(Number number) {
    const std::conditional_t<std::is_integral_v<Number>, int64_t, double> wide = number;
    bytes_.append(reinterpret_cast<const char*>(&wide), sizeof(wide));
  }

  template <class T>
  void put(std::span<const T> items) {
    put(items.size());
    for (const T& item : items) put(item);
  }

  void put(std::string_view text);
  void put(ndops_string text);
  void put(ndops_values values);
  void put(const ndops_value_type& type);
  void put(const ndops_placeholder& placeholder);
  void put(const ndops_attribute& attribute);
  void put(const ndops_node& node);
  void put(const ndops_match& match);
  void put(const ndops_node_profile& node);
  void put(const ndops_tally& tally);
  void put(const ndops_plan_report& report);

  std::string bytes_;
};

/// Calls a C API function that returns an array of Items, and packs those for Java.
template <class Item, class Function, class... Args>
jbyteArray packet_of(JNIEnv* env, Function function, Args... args) {
  Array array;
  checked(function, args..., array.out());
  return Packet::of(env, array.items<Item>());
}

/// The names that Utf8.encodeAll() has packed, each before a NUL.
class Names {
 public:
  Names(JNIEnv* env, jbyteArray packed);
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;

  const char* const* data() const { return names_.data(); }
  size_t size() const { return names_.size(); }

 private:
  std::string text_;
  std::vector<const char*> names_;
};

/// Java's long[] of values.
class Values {
 public:
  Values(JNIEnv* env, jlongArray values) : values_(from_java(env, values)) {}

  ndops_values view() const {
    return {reinterpret_cast<const ndops_value*>(values_.data()), values_.size()};
  }

 private:
  std::vector<int64_t> values_;
};

/// The types whose ValueType.fields() lie one after another.
std::vector<ndops_value_type> to_types(JNIEnv* env, jlongArray fields);

}  // namespace ndops::jni
