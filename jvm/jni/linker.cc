// The methods of org.ndops.NativeLinker.

#include <dlfcn.h>

#include "bridge.h"
#include "ndops/c_api_plugin.h"

using namespace ndops::jni;

namespace {

jint register_method(JNIEnv* env, jclass owner, std::string name, std::string signature,
                     void* function) {
  const JNINativeMethod method{name.data(), signature.data(), function};
  return env->RegisterNatives(owner, &method, 1);
}

/// Makes this library's function `symbol`, if it has one, the code of a native method.
void bind(JNIEnv* env, jclass self, jclass owner, jbyteArray name, jbyteArray signature,
          jbyteArray symbol) {
  guarded(env, self, [&] {
    // The default search starts from the caller's own library, of which there may be other copies.
    void* const function = dlsym(RTLD_DEFAULT, from_java(env, symbol).c_str());
    if (function == nullptr) return;
    register_method(env, owner, from_java(env, name), from_java(env, signature), function);
  });
}

/// The class that the system property ndops.native.linker names, or null.
jclass find_linker(JNIEnv* env) {
  jclass system = allocated(env->FindClass("java/lang/System"));
  jmethodID get_property = allocated(
      env->GetStaticMethodID(system, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;"));
  jstring key = allocated(env->NewStringUTF("ndops.native.linker"));
  auto* const name = static_cast<jstring>(env->CallStaticObjectMethod(system, get_property, key));
  if (env->ExceptionCheck() == JNI_TRUE || name == nullptr) return nullptr;
  const char* const text = allocated(env->GetStringUTFChars(name, nullptr));
  jclass linker = env->FindClass(text);
  env->ReleaseStringUTFChars(name, text);
  return linker;
}

}  // namespace

extern "C" {

/// Shading may have moved the classes to another package, where the JVM finds no function for their
/// methods by name. So this binds one method, with which NativeLinker can bind the others.
JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  void* current = nullptr;
  if (vm->GetEnv(&current, JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
  auto* const env = static_cast<JNIEnv*>(current);
  try {
    if (jclass linker = find_linker(env)) {
      register_method(env, linker, "bind", "(Ljava/lang/Class;[B[B[B)V",
                      reinterpret_cast<void*>(&bind));
    }
    return JNI_VERSION_1_8;
  } catch (...) {
    return JNI_ERR;
  }
}

JNIEXPORT void JNICALL Java_org_ndops_NativeLinker_openLibrary(JNIEnv* env, jclass self,
                                                               jbyteArray path) {
  guarded(env, self, [&] {
    if (dlopen(from_java(env, path).c_str(), RTLD_NOW | RTLD_NODELETE) == nullptr) {
      throw Failure{NDOPS_UNSUPPORTED, dlerror()};
    }
  });
}

JNIEXPORT void JNICALL Java_org_ndops_NativeLinker_loadPlugin(JNIEnv* env, jclass self,
                                                              jbyteArray path) {
  guarded(env, self, [&] { checked(ndops_plugin_load, from_java(env, path).c_str(), nullptr); });
}
}
