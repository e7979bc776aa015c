#include <deque>

#include "arguments.h"
#include "callback.h"

using namespace ndops::jni;

namespace {

/// What a Model's handle stands for.
struct JavaModel {
  /// They outlive the model that calls them.
  std::deque<Callback> rewrites;
  Owned<ndops_model, ndops_model_release> model;
};

const ndops_model* to_model(jlong handle) {
  return from_handle<JavaModel>(handle)->model.get();
}

/// `names` has those of the inputs and then those of the outputs.
ndops_request make_request(const Names& names, size_t input_count, const ndops_context& context) {
  return {sizeof(ndops_request),      names.data(), input_count, names.data() + input_count,
          names.size() - input_count, &context};
}

}  // namespace

extern "C" {

JNIEXPORT jlong JNICALL Java_org_ndops_NativeGraphs_createPattern(JNIEnv* env, jclass self,
                                                                  jlong graph, jlongArray nodes,
                                                                  jbyteArray attributes) {
  return guarded(env, self, [&] {
    const Names names(env, attributes);
    std::vector<ndops_wildcard> wildcards;
    for (const jlong node : from_java(env, nodes)) {
      wildcards.push_back({static_cast<ndops_value>(node), names.data()[wildcards.size()]});
    }
    return to_handle(result_of<ndops_pattern*>(
        ndops_pattern_create, from_handle<ndops_graph>(graph), wildcards.data(), wildcards.size()));
  });
}

JNIEXPORT void JNICALL Java_org_ndops_NativeGraphs_releasePattern(JNIEnv* /*env*/, jclass /*self*/,
                                                                  jlong pattern) {
  ndops_pattern_release(from_handle<ndops_pattern>(pattern));
}

JNIEXPORT jbyteArray JNICALL Java_org_ndops_NativeGraphs_findMatches(JNIEnv* env, jclass self,
                                                                     jlong graph, jlong pattern) {
  return guarded(env, self, [&] {
    return packet_of<ndops_match>(env, ndops_find_matches, from_handle<ndops_graph>(graph),
                                  from_handle<ndops_pattern>(pattern));
  });
}

JNIEXPORT jbyteArray JNICALL Java_org_ndops_NativeGraphs_builtInRewrites(JNIEnv* env, jclass self) {
  return guarded(env, self, [&] { return packet_of<ndops_string>(env, ndops_built_in_rewrites); });
}

JNIEXPORT jlong JNICALL Java_org_ndops_NativeGraphs_createModel(
    JNIEnv* env, jclass self, jlong graph, jboolean optimize, jint max_plans, jbyteArray disabled,
    jbyteArray rewrite_names, jlongArray patterns, jobjectArray callbacks) {
  return guarded(env, self, [&] {
    auto result = std::make_unique<JavaModel>();
    const Names names(env, rewrite_names);
    std::vector<ndops_rewrite> rewrites;
    for (const jlong pattern : from_java(env, patterns)) {
      const auto index = static_cast<jsize>(rewrites.size());
      jobject callback = env->GetObjectArrayElement(callbacks, index);
      rewrites.push_back(result->rewrites.emplace_back(env, callback)
                             .as_rewrite(names.data()[index], from_handle<ndops_pattern>(pattern)));
      env->DeleteLocalRef(callback);
    }
    const Names left_out(env, disabled);
    const ndops_model_options options{.struct_size = sizeof(ndops_model_options),
                                      .no_optimize = optimize == JNI_FALSE ? 1 : 0,
                                      .max_plans = max_plans,
                                      .disabled = left_out.data(),
                                      .disabled_count = left_out.size(),
                                      .rewrites = rewrites.data(),
                                      .rewrite_count = rewrites.size()};
    result->model.reset(
        result_of<ndops_model*>(ndops_model_create, from_handle<ndops_graph>(graph), &options));
    return to_handle(result.release());
  });
}

JNIEXPORT void JNICALL Java_org_ndops_NativeGraphs_releaseModel(JNIEnv* /*env*/, jclass /*self*/,
                                                                jlong model) {
  delete from_handle<JavaModel>(model);
}

JNIEXPORT jlongArray JNICALL Java_org_ndops_NativeGraphs_run(JNIEnv* env, jclass self, jlong model,
                                                             jbyteArray names, jlongArray inputs,
                                                             jint device_type, jint device_index,
                                                             jint threads, jlong cancellation,
                                                             jobjectArray profile) {
  return guarded(env, self, [&] {
    const ndops_context context = make_context(device_type, device_index, threads, cancellation);
    const Names given(env, names);
    const jsize count = env->GetArrayLength(inputs);
    Buffer<ndops_tensor*, 16> tensors(count);
    env->GetLongArrayRegion(inputs, 0, count, reinterpret_cast<jlong*>(tensors.data()));
    const ndops_request request = make_request(given, count, context);
    ndops_tensor_list* results = nullptr;
    Array nodes;
    checked(ndops_model_run, to_model(model), &request, tensors.data(), &results,
            profile != nullptr ? nodes.out() : nullptr);
    const OwnedList owned(results);
    if (profile != nullptr) {
      env->SetObjectArrayElement(profile, 0, Packet::of(env, nodes.items<ndops_node_profile>()));
    }
    return retain_all(env, owned);
  });
}

JNIEXPORT jbyteArray JNICALL Java_org_ndops_NativeGraphs_explain(JNIEnv* env, jclass self,
                                                                 jlong model, jbyteArray names,
                                                                 jlongArray input_types,
                                                                 jint device_type,
                                                                 jint device_index) {
  return guarded(env, self, [&] {
    const ndops_context context = make_context(device_type, device_index, 0);
    const Names given(env, names);
    const std::vector<ndops_value_type> types = to_types(env, input_types);
    const ndops_request request = make_request(given, types.size(), context);
    return packet_of<ndops_plan_report>(env, ndops_model_explain, to_model(model), &request,
                                        types.data());
  });
}

}  // extern "C"
