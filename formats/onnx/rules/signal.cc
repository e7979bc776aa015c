// Features of sound and of text.

#include "formats/onnx/node.h"

namespace ndops::onnx {
namespace {

void dft(Node& node) {
  Attributes attributes{{"inverse", node.bool_attr("inverse", false)},
                        {"one_sided", node.bool_attr("onesided", false)}};
  if (node.opset() < 20) attributes.push_back({"axis", node.int_attr("axis", 1)});
  node.set_output(node.op("fft", node.inputs(), attributes));
}

void stft(Node& node) {
  node.set_output(node.op(
      "stft", {node.input(0), node.optional_input(2), node.input(1), node.optional_input(3)},
      {{"one_sided", node.bool_attr("onesided", true)}}));
}

Rules::Rule window(const char* op, const Attributes& fixed = {}) {
  return [op, fixed](Node& node) {
    Attributes attributes = fixed;
    attributes.push_back({"periodic", node.bool_attr("periodic", true)});
    attributes.push_back({"dtype", node.dtype_attr("output_datatype", DType::float32)});
    node.set_output(node.op(op, {node.input(0)}, attributes));
  };
}

void mel_weight_matrix(Node& node) {
  node.set_output(
      node.op("mel_weight_matrix",
              {node.input(0), node.input(1), node.input(2),
               node.cast(node.input(3), DType::float64), node.cast(node.input(4), DType::float64)},
              {{"dtype", node.dtype_attr("output_datatype", DType::float32)}}));
}

void tf_idf_vectorizer(Node& node) {
  const bool is_text = node.dtype(node.input(0)) == DType::string;
  const Value tokens = is_text ? node.input(0) : node.cast(node.input(0), DType::int64);
  const Tensor pool = is_text ? Tensor::of(node.strings_attr("pool_strings"))
                              : Tensor::of(node.ints_attr("pool_int64s"));
  const std::string mode = node.string_attr("mode");
  REQUIRE_TRUE(mode == "TF" || mode == "IDF" || mode == "TFIDF",
               "mode must be TF, IDF or TFIDF, got '{}'", mode);
  const FloatList weights = node.floats_attr("weights", {});
  node.set_output(node.op("tf_idf", {tokens, node.constant(pool)},
                          {{"starts", node.ints_attr("ngram_counts")},
                           {"columns", node.ints_attr("ngram_indexes")},
                           {"weights", mode == "TF" ? FloatList() : weights},
                           {"min_length", node.int_attr("min_gram_length")},
                           {"max_length", node.int_attr("max_gram_length")},
                           {"max_skip", node.int_attr("max_skip_count")},
                           {"binary", mode == "IDF"}}));
}

const Rules::Registration kSignalRules{
    {"BlackmanWindow", window("blackman_window")},
    {"DFT", dft},
    {"HammingWindow", window("hamming_window", {{"alpha", 25.0 / 46}})},
    {"HannWindow", window("hann_window")},
    {"MelWeightMatrix", mel_weight_matrix},
    {"STFT", stft},
    {"TfIdfVectorizer", tf_idf_vectorizer},
};

}  // namespace
}  // namespace ndops::onnx
