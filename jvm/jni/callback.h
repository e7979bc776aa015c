#pragma once

#include "packet.h"

namespace ndops::jni {

/// An org.ndops.Callback behind the C API's function pointers. An exception that it throws stays
/// pending while the native frames unwind, and so leaves the native method as itself.
class Callback {
 public:
  Callback(JNIEnv* env, jobject callback);
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;
  /// Only on a Java thread.
  ~Callback();

  ndops_body as_body() { return {build, this}; }
  ndops_rewrite as_rewrite(const char* name, const ndops_pattern* pattern) {
    return {name, pattern, guard, replace, this};
  }

 private:
  static ndops_status build(void* self, ndops_graph* graph, ndops_values state, ndops_reply* reply);
  static ndops_status guard(void* self, const ndops_graph* graph, const ndops_match* match,
                            ndops_reply* reply);
  static ndops_status replace(void* self, ndops_graph* graph, const ndops_match* match,
                              ndops_reply* reply);

  /// Null unless this is a Java thread.
  JNIEnv* current_env() const;
  template <class Argument>
  ndops_status call(bool is_guard, const ndops_graph* graph, const Argument& argument,
                    ndops_reply* reply) const noexcept;

  JavaVM* vm_ = nullptr;
  jobject callback_ = nullptr;
  jmethodID method_ = nullptr;
};

}  // namespace ndops::jni
