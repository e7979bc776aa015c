// Cancellations, and the memory of the whole process.

#include "bridge.h"

using namespace ndops::jni;

extern "C" {

JNIEXPORT jlong JNICALL Java_org_ndops_Native_createCancellation(JNIEnv* env, jclass self,
                                                                 jlong timeout_ns) {
  return guarded(env, self, [&] {
    return to_handle(result_of<ndops_cancellation*>(ndops_cancellation_create, timeout_ns));
  });
}

JNIEXPORT void JNICALL Java_org_ndops_Native_cancel(JNIEnv* /*env*/, jclass /*self*/,
                                                    jlong cancellation) {
  ndops_cancellation_cancel(from_handle<ndops_cancellation>(cancellation));
}

JNIEXPORT void JNICALL Java_org_ndops_Native_releaseCancellation(JNIEnv* /*env*/, jclass /*self*/,
                                                                 jlong cancellation) {
  ndops_cancellation_release(from_handle<ndops_cancellation>(cancellation));
}

JNIEXPORT jlongArray JNICALL Java_org_ndops_Native_memoryStats(JNIEnv* env, jclass self,
                                                               jint device_type,
                                                               jint device_index) {
  return guarded(env, self, [&] {
    const ndops_context context = make_context(device_type, device_index, 0);
    ndops_memory_stats stats{};
    stats.struct_size = sizeof(stats);
    checked(ndops_get_memory_stats, &context, &stats);
    const int64_t fields[] = {stats.live_bytes, stats.peak_bytes, stats.cached_bytes,
                              stats.budget_bytes};
    return to_java(env, fields);
  });
}

JNIEXPORT jlong JNICALL Java_org_ndops_Native_limit(JNIEnv* env, jclass self, jint limit) {
  return guarded(env, self, [&]() -> jlong {
    int64_t value = 0;
    checked(ndops_get_limit, limit, &value);
    return value;
  });
}

JNIEXPORT void JNICALL Java_org_ndops_Native_setLimit(JNIEnv* env, jclass self, jint limit,
                                                      jlong value) {
  guarded(env, self, [&] { checked(ndops_set_limit, limit, value); });
}

JNIEXPORT void JNICALL Java_org_ndops_Native_setMemoryBudget(JNIEnv* env, jclass self,
                                                             jint device_type, jint device_index,
                                                             jlong bytes) {
  guarded(env, self, [&] {
    const ndops_context context = make_context(device_type, device_index, 0);
    checked(ndops_set_memory_budget, &context, bytes);
  });
}

JNIEXPORT void JNICALL Java_org_ndops_Native_trimMemory(JNIEnv* env, jclass self, jint device_type,
                                                        jint device_index) {
  guarded(env, self, [&] {
    const ndops_context context = make_context(device_type, device_index, 0);
    checked(ndops_trim_memory, &context);
  });
}

}  // extern "C"
