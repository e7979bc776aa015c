#include "formats/import/foreign_files.h"

#include <array>

#include "core/file_signature.h"
#include "ndops/error.h"

namespace ndops::importer {
namespace {

constexpr std::string_view kKeras =
    "an HDF5 or Keras file; load it with Keras and write it as ONNX with "
    "`model.export('model.onnx', format='onnx')`";
constexpr std::string_view kPyTorch =
    "a PyTorch archive; load it with PyTorch and write it as ONNX with "
    "`torch.onnx.export(model, example_inputs, 'model.onnx')`";
constexpr std::string_view kPickle =
    "a Python pickle, as older PyTorch and scikit-learn save; load it in Python and write it as "
    "ONNX, for PyTorch with `torch.onnx.export(model, example_inputs, 'model.onnx')`";
constexpr std::string_view kGguf =
    "a GGUF file, which holds weights but no graph; export the model that it was made from with "
    "`optimum-cli export onnx --model NAME FOLDER`";
constexpr std::string_view kSafetensors =
    "a safetensors file, which holds weights but no graph; export its model with "
    "`optimum-cli export onnx --model NAME FOLDER` or `torch.onnx.export`";

constexpr auto kOtherModels = std::to_array<FileSignature>({
    {0, "\x89HDF\r\n", kKeras},
    {0, "GGUF", kGguf},
    {8, "{\"", kSafetensors},
    {4, "ORTM", "in ONNX Runtime's own .ort format; use the .onnx file that it was made from"},
    {0, "\x80\x02", kPickle},
    {0, "\x80\x03", kPickle},
    {0, "\x80\x04", kPickle},
    {0, "\x80\x05", kPickle},
});

/// Empty unless `file` is a model of a kind that we know of.
std::string_view other_model(std::string_view file) {
  if (file.starts_with("PK\x03\x04")) {
    // A zip archive spells the name of its first member just after the signature.
    const std::string_view start = file.substr(0, 512);
    const auto holds = [&](std::string_view name) { return start.find(name) != start.npos; };
    if (holds("/data.pkl") || holds("/data/") || holds("/archive_format")) return kPyTorch;
    if (holds("metadata.json") || holds("config.json")) return kKeras;
    return "";
  }
  return match_signature(kOtherModels, file);
}

}  // namespace

void refuse_foreign_file(std::string_view file) {
  REQUIRE_TRUE(!file.empty(), "the file is empty");
  if (const std::string_view model = other_model(file); !model.empty()) {
    fail(ErrorCode::unsupported, "the model is {}", model);
  }
  const std::string_view picture = picture_format_name(file);
  fail(ErrorCode::invalid_argument, "not an ONNX, TensorFlow, SameDiff or .ndg model: {}",
       picture.empty() ? describe_file(file) : fmt::format("it is a {} picture", picture));
}

}  // namespace ndops::importer
