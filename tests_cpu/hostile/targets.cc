#include "tests_cpu/hostile/targets.h"

#include <array>
#include <cstring>

#include "core/attribute_set.h"
#include "formats/file.h"
#include "formats/ndg/header.h"
#include "formats/ndg/ndg.h"
#include "formats/onnx/onnx.h"
#include "formats/samediff/reader.h"
#include "formats/tensorflow/reader.h"
#include "helpers/codecs/orientation.h"
#include "ndops/graph_file.h"
#include "ndops/model.h"
#include "ndops/npy.h"
#include "ndops/printable.h"
#include "tests_cpu/formats/file_bytes.h"
#include "tests_cpu/hostile/refusals.h"

namespace ndops::test {
namespace {

/// Small enough for any work within them to be quick.
TightLimits file_limits() {
  return TightLimits({{Limit::pixels, 1 << 18}, {Limit::nodes, 5000}, {Limit::loop_turns, 50}},
                     16 << 20);
}

/// Small numbers, which often serve as sizes and indices too.
std::vector<NamedTensor> inputs_for(const Graph& graph) {
  constexpr int64_t kLargestInput = 1 << 16;
  Random random(1);
  std::vector<NamedTensor> inputs;
  for (const Placeholder& placeholder : graph.placeholders()) {
    if (placeholder.default_value.defined()) continue;
    Shape shape = placeholder.type.shape.value_or(Shape{2, 3});
    std::ranges::replace(shape, kUnknownSize, int64_t{2});
    const DType dtype = placeholder.type.dtype.value_or(DType::float32);
    REQUIRE_TRUE(element_count(shape) <= kLargestInput, "an input is too large to try");
    inputs.push_back({placeholder.name, random.tensor(dtype, shape, 0, 2)});
  }
  return inputs;
}

/// Loads a model, shows it, plans it for the shapes that it declares, and runs it in both ways.
template <Graph (*Read)(const importer::ModelFile&)>
void load_and_run(std::string_view bytes) {
  const TightLimits limits = file_limits();
  const Tensor file = as_read_only(as_tensor(bytes));
  Graph graph;
  if (!is_served([&] { graph = Read({file}); })) {
    // A file that its own reader refuses is yet to be recognised.
    is_served([&] { load_graph(file); });
    return;
  }
  is_served([&] { to_text(graph) + to_graphviz(graph); });
  is_served([&] { Model(graph).explain(); });
  for (const bool optimize : {true, false}) {
    is_served(
        [&] { Model(graph, {.optimize = optimize}).run(inputs_for(graph), {}, {.threads = 1}); });
  }
}

/// Makes the header agree with the rest, which mutations would never do.
void load_and_run_ndg(std::string_view bytes) {
  std::string file(bytes);
  ndg::Header header;
  if (file.size() >= sizeof header) {
    std::memcpy(&header, file.data(), sizeof header);
    if (header.description_size > 0 && header.description_size < std::ssize(file)) {
      header.description_checksum =
          ndg::checksum(bytes.substr(sizeof header, header.description_size));
      header.weights_size = std::ssize(file) - header.weights_offset();
    }
    std::memcpy(file.data(), &header, sizeof header);
  }
  load_and_run<ndg::read_graph>(file);
}

void require_same(bool is_same, std::string_view what) {
  if (!is_same) throw std::logic_error(fmt::format("{} changed on its way there and back", what));
}

void read_npy(std::string_view bytes) {
  const TightLimits limits = file_limits();
  is_served([&] {
    const Tensor array = decode_npy(as_tensor(bytes));
    const Tensor again = decode_npy(encode_npy(array));
    require_same(matches(again, array), "an array");
  });
}

/// PNG and JPEG, and the same bytes as a bare EXIF block.
void read_picture(std::string_view bytes) {
  const TightLimits limits = file_limits();
  codecs::exif_orientation(bytes);
  const auto choice = static_cast<int64_t>(bytes.size());
  is_served([&] {
    call("decode_image", {as_tensor(bytes)},
         {{"channels", choice % 5},
          {"dtype", choice % 2 == 0 ? DType::uint8 : DType::uint16},
          {"stored_gray", choice % 3 == 0}});
  });
}

/// Every text form: windows, paddings, the other attributes, devices and names.
void read_text(std::string_view text) {
  for (int type = 0; type < static_cast<int>(std::variant_size_v<AttrValue>); ++type) {
    is_served([&] {
      const auto parse = [&](std::string_view form) {
        return convert_attribute(std::string(form), static_cast<AttrType>(type));
      };
      const AttrValue value = parse(text);
      const std::string shown = to_string(value);
      require_same(to_string(parse(shown)) == shown, shown);
      if (const auto* window = std::get_if<Window>(&value)) {
        const Shape input = Shape::filled(window->rank(), std::ssize(text) % 9);
        window->has_overlap();
        is_served([&] { window->with_ceil_mode(input).output_shape(input); });
        window->with_same_padding(input).output_shape(input);
      } else if (const auto* padding = std::get_if<Padding>(&value)) {
        padding->output_shape(Shape::filled(padding->rank(), std::ssize(text) % 9));
      }
    });
  }
  is_served([&] { parse_device(text); });
  require_same(printable(printable(text)) == printable(text), "a name");
}

}  // namespace

std::span<const FuzzTarget> fuzz_targets() {
  static constexpr std::array<FuzzTarget, 8> kTargets{{
      {"onnx", load_and_run<onnx::read_model>},
      {"tensorflow", load_and_run<tensorflow::read>},
      {"samediff", load_and_run<samediff::read>},
      {"ndg", load_and_run_ndg},
      {"npy", read_npy},
      {"picture", read_picture},
      {"text", read_text},
      {"op", call_spoilt_op},
  }};
  return kTargets;
}

}  // namespace ndops::test
