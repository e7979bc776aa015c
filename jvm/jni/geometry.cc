#include "bridge.h"

using namespace ndops::jni;

namespace {

size_t fields_per_axis(jint kind) {
  return kind == NDOPS_WINDOW ? NDOPS_WINDOW_FIELDS : NDOPS_PADDING_FIELDS;
}

}  // namespace

extern "C" {

JNIEXPORT jbyteArray JNICALL Java_org_ndops_Native_formatGeometry(JNIEnv* env, jclass self,
                                                                  jint kind, jlongArray fields) {
  return guarded(env, self, [&] {
    const std::vector<int64_t> values = from_java(env, fields);
    ndops_bytes* text = nullptr;
    checked(ndops_geometry_format, kind, values.data(), values.size() / fields_per_axis(kind),
            &text);
    return take_to_java(env, text);
  });
}

JNIEXPORT jlongArray JNICALL Java_org_ndops_Native_parseGeometry(JNIEnv* env, jclass self,
                                                                 jint kind, jbyteArray text) {
  return guarded(env, self, [&] {
    std::vector<int64_t> fields(NDOPS_MAX_RANK * fields_per_axis(kind));
    size_t rank = 0;
    checked(ndops_geometry_parse, kind, from_java(env, text).c_str(), fields.data(), &rank);
    fields.resize(rank * fields_per_axis(kind));
    return to_java(env, fields);
  });
}

JNIEXPORT jlongArray JNICALL Java_org_ndops_Native_outputShape(JNIEnv* env, jclass self, jint kind,
                                                               jbyteArray text, jlongArray input) {
  return guarded(env, self, [&] {
    const std::vector<int64_t> sizes = from_java(env, input);
    std::vector<int64_t> output(sizes.size());
    checked(ndops_geometry_output_shape, kind, from_java(env, text).c_str(), sizes.data(),
            sizes.size(), output.data());
    return to_java(env, output);
  });
}

JNIEXPORT jint JNICALL Java_org_ndops_Native_geometryProperties(JNIEnv* env, jclass self, jint kind,
                                                                jbyteArray text) {
  return guarded(env, self, [&] {
    uint32_t properties = 0;
    checked(ndops_geometry_properties, kind, from_java(env, text).c_str(), &properties);
    return static_cast<jint>(properties);
  });
}

JNIEXPORT jbyteArray JNICALL Java_org_ndops_Native_padWindow(JNIEnv* env, jclass self,
                                                             jbyteArray window, jint rule,
                                                             jlongArray input) {
  return guarded(env, self, [&] {
    const std::vector<int64_t> sizes = from_java(env, input);
    ndops_bytes* padded = nullptr;
    checked(ndops_window_pad, from_java(env, window).c_str(), rule, sizes.data(), sizes.size(),
            &padded);
    return take_to_java(env, padded);
  });
}

JNIEXPORT jlong JNICALL Java_org_ndops_Native_dilatedBound(JNIEnv* env, jclass self, jlong bound,
                                                           jlong dilation) {
  return guarded(env, self, [&] {
    int64_t result = 0;
    checked(ndops_dilated_bound, bound, dilation, &result);
    return result;
  });
}

JNIEXPORT jlong JNICALL Java_org_ndops_Native_stridedBound(JNIEnv* env, jclass self, jlong bound,
                                                           jlong size, jlong stride) {
  return guarded(env, self, [&] {
    int64_t result = 0;
    checked(ndops_strided_bound, bound, size, stride, &result);
    return result;
  });
}

}  // extern "C"
