#include "arguments.h"
#include "callback.h"

using namespace ndops::jni;

namespace {

ndops_graph* to_graph(jlong handle) {
  return from_handle<ndops_graph>(handle);
}

ndops_string view_of(std::string_view text) {
  return {text.data(), text.size()};
}

}  // namespace

extern "C" {

JNIEXPORT jlong JNICALL Java_org_ndops_NativeGraphs_create(JNIEnv* env, jclass self) {
  return guarded(env, self, [&] { return to_handle(result_of<ndops_graph*>(ndops_graph_create)); });
}

JNIEXPORT jlong JNICALL Java_org_ndops_NativeGraphs_load(JNIEnv* env, jclass self,
                                                         jbyteArray path) {
  return guarded(env, self, [&] {
    return to_handle(result_of<ndops_graph*>(ndops_graph_load, from_java(env, path).c_str()));
  });
}

JNIEXPORT jlong JNICALL Java_org_ndops_NativeGraphs_loadBytes(JNIEnv* env, jclass self,
                                                              jlong tensor) {
  return guarded(env, self, [&] {
    return to_handle(
        result_of<ndops_graph*>(ndops_graph_load_bytes, from_handle<ndops_tensor>(tensor)));
  });
}

JNIEXPORT void JNICALL Java_org_ndops_NativeGraphs_save(JNIEnv* env, jclass self, jlong graph,
                                                        jbyteArray path) {
  guarded(env, self,
          [&] { checked(ndops_graph_save, to_graph(graph), from_java(env, path).c_str()); });
}

JNIEXPORT void JNICALL Java_org_ndops_NativeGraphs_release(JNIEnv* /*env*/, jclass /*self*/,
                                                           jlong graph) {
  ndops_graph_release(to_graph(graph));
}

JNIEXPORT jlong JNICALL Java_org_ndops_NativeGraphs_placeholder(JNIEnv* env, jclass self,
                                                                jlong graph, jbyteArray names,
                                                                jlongArray type,
                                                                jlong default_value) {
  return guarded(env, self, [&] {
    const Names given(env, names);
    std::vector<ndops_string> axes;
    for (size_t k = 1; k < given.size(); ++k) axes.push_back(view_of(given.data()[k]));
    const ndops_placeholder placeholder{sizeof(ndops_placeholder),
                                        given.data()[0],
                                        to_types(env, type)[0],
                                        axes.data(),
                                        axes.size(),
                                        from_handle<ndops_tensor>(default_value)};
    return result_of<ndops_value>(ndops_graph_add_placeholder, to_graph(graph), &placeholder);
  });
}

JNIEXPORT jlong JNICALL Java_org_ndops_NativeGraphs_constant(JNIEnv* env, jclass self, jlong graph,
                                                             jlong tensor) {
  return guarded(env, self, [&] {
    return result_of<ndops_value>(ndops_graph_add_constant, to_graph(graph),
                                  from_handle<ndops_tensor>(tensor));
  });
}

JNIEXPORT jbyteArray JNICALL Java_org_ndops_NativeGraphs_addOp(JNIEnv* env, jclass self,
                                                               jlong graph, jbyteArray op,
                                                               jlongArray inputs,
                                                               jbyteArray attributes,
                                                               jint output_count) {
  return guarded(env, self, [&] {
    Attributes given(env, attributes, env->GetArrayLength(attributes));
    return packet_of<ndops_value>(env, ndops_graph_add_op, to_graph(graph),
                                  from_java(env, op).c_str(), Values(env, inputs).view(),
                                  given.data(), given.count(), output_count);
  });
}

JNIEXPORT jbyteArray JNICALL Java_org_ndops_NativeGraphs_include(JNIEnv* env, jclass self,
                                                                 jlong graph, jlong other,
                                                                 jbyteArray names,
                                                                 jlongArray inputs,
                                                                 jbyteArray prefix) {
  return guarded(env, self, [&] {
    return packet_of<ndops_value>(env, ndops_graph_include, to_graph(graph), to_graph(other),
                                  Names(env, names).data(), Values(env, inputs).view(),
                                  from_java(env, prefix).c_str());
  });
}

JNIEXPORT void JNICALL Java_org_ndops_NativeGraphs_addName(JNIEnv* env, jclass self, jlong graph,
                                                           jbyteArray name, jlong value,
                                                           jboolean is_output) {
  guarded(env, self, [&] {
    checked(ndops_graph_add_name, to_graph(graph), from_java(env, name).c_str(), value, is_output);
  });
}

JNIEXPORT void JNICALL Java_org_ndops_NativeGraphs_setLabel(JNIEnv* env, jclass self, jlong graph,
                                                            jbyteArray label) {
  guarded(env, self,
          [&] { checked(ndops_graph_set_label, to_graph(graph), from_java(env, label).c_str()); });
}

JNIEXPORT void JNICALL Java_org_ndops_NativeGraphs_setMetadata(JNIEnv* env, jclass self,
                                                               jlong graph, jbyteArray key,
                                                               jbyteArray text) {
  guarded(env, self, [&] {
    checked(ndops_graph_set_metadata, to_graph(graph), view_of(from_java(env, key)),
            view_of(from_java(env, text)));
  });
}

JNIEXPORT jbyteArray JNICALL Java_org_ndops_NativeGraphs_ifElse(JNIEnv* env, jclass self,
                                                                jlong graph, jlong condition,
                                                                jobject then_branch,
                                                                jobject else_branch) {
  return guarded(env, self, [&] {
    return packet_of<ndops_value>(env, ndops_graph_add_if, to_graph(graph), condition,
                                  Callback(env, then_branch).as_body(),
                                  Callback(env, else_branch).as_body());
  });
}

JNIEXPORT jbyteArray JNICALL Java_org_ndops_NativeGraphs_whileLoop(JNIEnv* env, jclass self,
                                                                   jlong graph, jlongArray initial,
                                                                   jobject condition,
                                                                   jobject step) {
  return guarded(env, self, [&] {
    return packet_of<ndops_value>(env, ndops_graph_add_while, to_graph(graph),
                                  Values(env, initial).view(), Callback(env, condition).as_body(),
                                  Callback(env, step).as_body());
  });
}

JNIEXPORT jbyteArray JNICALL Java_org_ndops_NativeGraphs_scan(JNIEnv* env, jclass self, jlong graph,
                                                              jlongArray initial,
                                                              jlongArray sequences, jobject step) {
  return guarded(env, self, [&] {
    return packet_of<ndops_value>(env, ndops_graph_add_scan, to_graph(graph),
                                  Values(env, initial).view(), Values(env, sequences).view(),
                                  Callback(env, step).as_body());
  });
}

JNIEXPORT jbyteArray JNICALL Java_org_ndops_NativeGraphs_strings(JNIEnv* env, jclass self,
                                                                 jlong graph, jint which) {
  return guarded(env, self, [&] {
    return packet_of<ndops_string>(env, ndops_graph_get_strings, to_graph(graph), which);
  });
}

JNIEXPORT jbyteArray JNICALL Java_org_ndops_NativeGraphs_placeholders(JNIEnv* env, jclass self,
                                                                      jlong graph) {
  return guarded(env, self, [&] {
    return packet_of<ndops_placeholder>(env, ndops_graph_get_placeholders, to_graph(graph));
  });
}

JNIEXPORT jlong JNICALL Java_org_ndops_NativeGraphs_findValue(JNIEnv* env, jclass self, jlong graph,
                                                              jbyteArray name) {
  return guarded(env, self, [&] {
    return result_of<ndops_value>(ndops_graph_find_value, to_graph(graph),
                                  from_java(env, name).c_str());
  });
}

JNIEXPORT jbyteArray JNICALL Java_org_ndops_NativeGraphs_type(JNIEnv* env, jclass self, jlong graph,
                                                              jlong value) {
  return guarded(env, self, [&] {
    return Packet::of(env,
                      result_of<ndops_value_type>(ndops_graph_get_type, to_graph(graph), value));
  });
}

JNIEXPORT jbyteArray JNICALL Java_org_ndops_NativeGraphs_node(JNIEnv* env, jclass self, jlong graph,
                                                              jlong value) {
  return guarded(env, self, [&] {
    return packet_of<ndops_node>(env, ndops_graph_get_node, to_graph(graph), value);
  });
}

JNIEXPORT jbyteArray JNICALL Java_org_ndops_NativeGraphs_attribute(JNIEnv* env, jclass self,
                                                                   jlong graph, jlong value,
                                                                   jbyteArray name) {
  return guarded(env, self, [&] {
    return packet_of<ndops_attribute>(env, ndops_graph_get_attribute, to_graph(graph), value,
                                      from_java(env, name).c_str());
  });
}

JNIEXPORT jlong JNICALL Java_org_ndops_NativeGraphs_evaluate(JNIEnv* env, jclass self, jlong graph,
                                                             jlong value) {
  return guarded(env, self, [&] {
    return to_handle(result_of<ndops_tensor*>(ndops_graph_evaluate, to_graph(graph), value));
  });
}

}  // extern "C"
