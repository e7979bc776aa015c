#include "callback.h"

namespace ndops::jni {

Callback::Callback(JNIEnv* env, jobject callback) {
  env->GetJavaVM(&vm_);
  jclass type = env->GetObjectClass(callback);
  method_ = allocated(env->GetMethodID(type, "call", "(ZJ[B)Ljava/lang/Object;"));
  env->DeleteLocalRef(type);
  callback_ = allocated(env->NewGlobalRef(callback));
}

Callback::~Callback() {
  current_env()->DeleteGlobalRef(callback_);
}

JNIEnv* Callback::current_env() const {
  void* env = nullptr;
  vm_->GetEnv(&env, JNI_VERSION_1_8);
  return static_cast<JNIEnv*>(env);
}

template <class Argument>
ndops_status Callback::call(bool is_guard, const ndops_graph* graph, const Argument& argument,
                            ndops_reply* reply) const noexcept {
  constexpr jint kLocalReferences = 4;
  JNIEnv* env = current_env();
  if (env == nullptr || env->ExceptionCheck() == JNI_TRUE) return NDOPS_INTERNAL;
  // One native method may call back any number of times.
  if (env->PushLocalFrame(kLocalReferences) != JNI_OK) return NDOPS_OUT_OF_MEMORY;
  ndops_status status = NDOPS_OK;
  try {
    jobject answer = env->CallObjectMethod(callback_, method_, is_guard ? JNI_TRUE : JNI_FALSE,
                                           to_handle(graph), Packet::of(env, argument));
    if (env->ExceptionCheck() == JNI_TRUE) {
      status = NDOPS_INTERNAL;
    } else if (!is_guard) {
      checked(ndops_reply_values, reply, Values(env, static_cast<jlongArray>(answer)).view());
    } else if (answer != nullptr) {
      checked(ndops_reply_text, reply, from_java(env, static_cast<jbyteArray>(answer)).c_str());
    }
  } catch (const Failure& failure) {
    status = failure.status;
  } catch (...) {
    status = NDOPS_OUT_OF_MEMORY;
  }
  env->PopLocalFrame(nullptr);
  return status;
}

ndops_status Callback::build(void* self, ndops_graph* graph, ndops_values state,
                             ndops_reply* reply) {
  return static_cast<Callback*>(self)->call(false, graph, state, reply);
}

ndops_status Callback::guard(void* self, const ndops_graph* graph, const ndops_match* match,
                             ndops_reply* reply) {
  return static_cast<Callback*>(self)->call(true, graph, *match, reply);
}

ndops_status Callback::replace(void* self, ndops_graph* graph, const ndops_match* match,
                               ndops_reply* reply) {
  return static_cast<Callback*>(self)->call(false, graph, *match, reply);
}

}  // namespace ndops::jni
