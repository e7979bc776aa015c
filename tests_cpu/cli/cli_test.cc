// Runs the real program.

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdio>

#include "ndops/call.h"
#include "ndops/graph_file.h"
#include "ndops/npy.h"
#include "ndops/runtime.h"
#include "test_paths.h"
#include "tests_cpu/formats/file_bytes.h"
#include "tests_cpu/formats/temporary_folder.h"
#include "tests_cpu/helpers/codecs/sample_files.h"

namespace ndops::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Cli : public ::testing::Test {
 protected:
  void SetUp() override {
    save_npy(folder / "numbers.npy", Tensor::of<int32_t>({1, -2, 3, 4}, {2, 2}));
    folder.write("grey.png", PngFile{1, 3, 0, 8, false, {9, 0, 9}}.bytes());
    folder.write("colour.png", PngFile{1, 2, 2, 8, false, {1, 2, 3, 4, 5, 6}}.bytes());
  }

  /// Runs `ndops` in the folder with the shell's `words`, and returns its standard output.
  std::string output_of(const std::string& words, int expected_status = 0) const {
    // NOLINTNEXTLINE(bugprone-command-processor): the tests use the shell's redirections.
    const int status = std::system(fmt::format("cd '{}' && '{}' >stdout 2>stderr {}",
                                               (folder / "").native(), NDOPS_CLI_PATH, words)
                                       .c_str());
    EXPECT_EQ(WIFEXITED(status) ? WEXITSTATUS(status) : -1, expected_status)
        << words << ": " << folder.read("stderr");
    return folder.read("stdout");
  }

  /// The message of a run that fails and prints nothing else.
  std::string error_of(const std::string& words, int expected_status = 1) const {
    EXPECT_EQ(output_of(words, expected_status), "");
    return folder.read("stderr");
  }

  /// The first output of `ndops op words`.
  Tensor result_of(const std::string& words) const {
    EXPECT_EQ(output_of("op " + words + " --output result.npy"), "");
    return load_npy(folder / "result.npy");
  }

  TemporaryFolder folder;
};

TEST_F(Cli, PrintsHelpAndVersion) {
  EXPECT_THAT(output_of("--help"), HasSubstr("doctor"));
  EXPECT_THAT(output_of("op --help"), HasSubstr("--attr KEY=VALUE"));
  EXPECT_EQ(output_of("--version"), fmt::format("ndops {}\n", version()));
}

TEST_F(Cli, AWrongCallExitsWith2) {
  EXPECT_THAT(error_of("", 2), HasSubstr("Usage"));
  EXPECT_THAT(error_of("opz", 2), HasSubstr("opz"));
  EXPECT_THAT(error_of("op", 2), HasSubstr("NAME"));
  for (const std::string flag :
       {"--fast", "--attr", "--attr key", "--threads 0", "--repeat x", "--device abacus"}) {
    EXPECT_THAT(error_of("op identity numbers.npy " + flag, 2),
                HasSubstr(flag.substr(0, flag.find(' '))));
  }
}

TEST_F(Cli, ARefusalExitsWith1) {
  EXPECT_THAT(error_of("op identiy numbers.npy"), HasSubstr("identity"));
  EXPECT_THAT(error_of("ops identiy"), HasSubstr("identity"));
  EXPECT_THAT(error_of("op decode_image grey.png --attr chanels=1"), HasSubstr("channels"));
  EXPECT_THAT(error_of("op identity"), HasSubstr("identity"));
  EXPECT_THAT(error_of("op identity grey.png grey.png"), HasSubstr("1 input, but got 2"));
  EXPECT_THAT(error_of("op identity grey.png --output a.npy --output b.npy"),
              HasSubstr("1 output, but got 2"));
  EXPECT_THAT(error_of("op identity grey.png --device cuda:99"), HasSubstr("cuda"));
}

TEST_F(Cli, ListsAndDescribesOps) {
  const std::string list = output_of("ops");
  const std::string json = output_of("ops --json");
  for (const OpDef* op : all_ops()) {
    if (op->family == "test") continue;  // Declared in this program only.
    EXPECT_THAT(list, HasSubstr("  " + op->name + " "));
    EXPECT_THAT(json, HasSubstr(fmt::format("\n{{\"name\": \"{}\", \"aliases\": [", op->name)));
  }
  EXPECT_THAT(output_of("ops encode_image"), HasSubstr("format: png | jpeg (default: png)"));
  EXPECT_THAT(
      output_of("ops decode_image --json"),
      AllOf(StartsWith("[\n{\"name\": \"decode_image\""), HasSubstr(R"("devices": ["cpu")"),
            HasSubstr(R"("default": 3, "choices": [0, 1, 2, 3, 4])"), HasSubstr(R"(.\n\n)")));
}

TEST_F(Cli, DoctorDescribesTheMachine) {
  EXPECT_THAT(output_of("doctor"),
              AllOf(HasSubstr(std::string(simd_target())), HasSubstr("memory budget"),
                    ::testing::ContainsRegex("cpu +available"), HasSubstr("\ncuda ")));
}

TEST_F(Cli, SummarisesOutputsThatHaveNoFile) {
  EXPECT_EQ(output_of("op identity numbers.npy"),
            find_op("identity").outputs[0].name + ": int32[2, 2]\n  [1, -2]\n  [3, 4]\n");
  EXPECT_EQ(output_of("op image_info colour.png"),
            "shape: int64[3]\n  [1, 2, 3]\nbit_depth: int64[] = 8\n");

  std::vector<float> values(1001, 2);
  values[0] = std::numeric_limits<float>::quiet_NaN();
  values[1] = 1002;
  save_npy(folder / "large.npy", Tensor::of(values));
  EXPECT_THAT(output_of("op identity large.npy"), HasSubstr("min 2, max 1002, mean 3, 1 NaN"));
  save_npy(folder / "text.npy", Tensor::scalar<std::string>("\x1B[2J"));
  EXPECT_THAT(output_of("op identity text.npy"), HasSubstr(R"("\x1b[2J")"));
}

TEST_F(Cli, RepeatEndsWithTheTimesAndStillWrites) {
  EXPECT_THAT(
      output_of("op identity numbers.npy --repeat 3 --threads 1 --output copy.npy"),
      ::testing::MatchesRegex("\\{\"median_ms\": [0-9]+\\.[0-9]+, \"min_ms\": [0-9.]+\\}\n"));
  EXPECT_EQ(folder.read("copy.npy"), folder.read("numbers.npy"));
}

TEST_F(Cli, FlagsMayComeBeforeFiles) {
  output_of("op decode_image --attr channels=2 --output out.npy grey.png");
  EXPECT_EQ(load_npy(folder / "out.npy").shape(), (Shape{1, 3, 2}));
}

TEST_F(Cli, ReadsFilesByContent) {
  folder.write("picture.npy", folder.read("grey.png"));
  folder.write("array.jpg", folder.read("numbers.npy"));
  EXPECT_THAT(result_of("identity picture.npy").to_vector<uint8_t>(), ElementsAre(9, 0, 9));
  EXPECT_EQ(result_of("identity array.jpg").dtype(), DType::int32);

  folder.write("cut.png", folder.read("grey.png").substr(0, 50));
  folder.write("page.png", "<html>");
  EXPECT_EQ(error_of("op identity cut.png"), "ndops: cut.png: the PNG is truncated\n");
  EXPECT_THAT(error_of("op identity page.png"), AllOf(HasSubstr("page.png"), HasSubstr("HTML")));
}

TEST_F(Cli, LoadsPicturesAsStored) {
  folder.write("alpha.png", PngFile{1, 1, 4, 16, false, {300, 7}}.bytes());
  EXPECT_EQ(result_of("identity grey.png").spec(), (TensorSpec{DType::uint8, {1, 3}}));
  EXPECT_EQ(result_of("identity colour.png").shape(), (Shape{1, 2, 3}));
  EXPECT_THAT(result_of("identity alpha.png").to_vector<uint16_t>(), ElementsAre(300, 300, 300, 7));
}

TEST_F(Cli, FitsPicturesToTheOpsLayout) {
  EXPECT_EQ(result_of("connected_components grey.png").shape(), (Shape{1, 3}));
  EXPECT_THAT(error_of("op connected_components colour.png"), HasSubstr("has colour"));

  save_npy(folder / "boxes.npy", Tensor::empty(DType::float32, {1, 0, 4}));
  EXPECT_EQ(result_of("draw_bounding_boxes grey.png boxes.npy").shape(), (Shape{1, 1, 3, 1}));
  output_of("op draw_bounding_boxes colour.png boxes.npy --output drawn.png");
  EXPECT_THAT(decode_image(folder.read("drawn.png")).to_vector<uint8_t>(),
              ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST_F(Cli, WritesByExtension) {
  output_of("op identity colour.png --output out.JPEG");
  EXPECT_THAT(folder.read("out.JPEG"), StartsWith("\xFF\xD8"));
  save_npy(folder / "mask.npy", Tensor::of<bool>({true, false}, {1, 2}));
  output_of("op identity mask.npy --output mask.png");
  EXPECT_THAT(decode_image(folder.read("mask.png")).to_vector<uint8_t>(), ElementsAre(255, 0));
  // The name is checked before the input is read.
  EXPECT_THAT(error_of("op identity absent.npy --output out.gif"), HasSubstr("out.gif"));
}

TEST_F(Cli, RefusesAPictureThatWouldLoseData) {
  folder.write("alpha.png", PngFile{1, 1, 6, 8, false, {1, 2, 3, 4}}.bytes());
  EXPECT_THAT(error_of("op identity numbers.npy --output out.png"), HasSubstr("write it as .npy"));
  EXPECT_THAT(error_of("op identity alpha.png --output out.jpg"), HasSubstr("no alpha"));
}

TEST_F(Cli, PassesEncodedFilesThrough) {
  output_of("op encode_image colour.png --attr format=jpeg --output out.jpg");
  const Tensor bytes = result_of("encode_image colour.png --attr format=jpeg");
  EXPECT_EQ(folder.read("out.jpg"), as_string(bytes));
  EXPECT_THAT(result_of("image_info result.npy").to_vector<int64_t>(), ElementsAre(1, 2, 3));
  EXPECT_THAT(error_of("op encode_image colour.png --output out.jpg"), HasSubstr("not a JPEG"));
}

TEST_F(Cli, WritesNoOutputUnlessItCanWriteAll) {
  for (const std::string second : {"depth.png", "absent/depth.npy"}) {
    EXPECT_THAT(error_of("op image_info grey.png --output shape.npy --output " + second),
                HasSubstr(second));
    EXPECT_THAT(folder.names(),
                ElementsAre("colour.png", "grey.png", "numbers.npy", "stderr", "stdout"));
  }
}

TEST_F(Cli, ReadsAndWritesStandardStreams) {
  EXPECT_EQ(output_of("op identity /dev/stdin --output /dev/stdout <numbers.npy"),
            folder.read("numbers.npy"));
}

TEST_F(Cli, RunsInspectsAndConvertsModels) {
  Graph graph;
  const Value x = graph.placeholder("x", DType::int32, {kUnknownSize, 2});
  graph.set_label("layer\x1b");
  const Value weights = graph.constant(Tensor::of<float>({1, 10}, {2, 1}));
  graph.add_name("sums",
                 graph.op("matmul", {graph.op("cast", {x}, {{"dtype", "float32"}}), weights}));
  graph.add_output("y", graph.op("relu", {graph.value("sums")}));
  save_graph(graph, folder / "first.ndg");
  EXPECT_EQ(output_of("convert first.ndg model.ndg"), "");

  const std::string run = "run model.ndg --input x=numbers.npy ";
  EXPECT_THAT(output_of(run), StartsWith("y: float32[2, 1]"));
  EXPECT_EQ(output_of(run + "--no-optimize --output sums=sums.npy --output y=y.npy"), "");
  EXPECT_THAT(load_npy(folder / "sums.npy").to_vector<float>(), ElementsAre(-19, 43));
  EXPECT_THAT(load_npy(folder / "y.npy").to_vector<float>(), ElementsAre(0, 43));
  EXPECT_THAT(output_of(run + "--profile --trace trace.json --repeat 2"),
              AllOf(HasSubstr("dense"), HasSubstr("layer\\x1b"), HasSubstr("{\"median_ms\"")));
  EXPECT_THAT(folder.read("trace.json"), HasSubstr(R"("node": "layer\\x1b")"));

  EXPECT_THAT(output_of("inspect model.ndg --shape x=5,2 --nodes"),
              AllOf(HasSubstr("x: int32[?, 2]"), HasSubstr("fuse_activation: fired 1"),
                    HasSubstr("activation=relu) : float32[5, 1]")));
  EXPECT_THAT(output_of("inspect model.ndg --disable fuse_activation"), HasSubstr("relu: 1"));
  EXPECT_THAT(output_of("inspect model.ndg --graphviz"), StartsWith("digraph"));

  EXPECT_THAT(error_of("run model.ndg"), HasSubstr("'x' is needed"));
  EXPECT_THAT(error_of(run + "--output z=z.npy"), HasSubstr("no value is called 'z'"));
  output_of("inspect model.ndg --shape x=5,b", 1);
  EXPECT_THAT(folder.read("stderr"), HasSubstr("sizes with commas"));
  EXPECT_THAT(error_of("convert model.ndg model.onnx"), HasSubstr("must end in .ndg"));
  EXPECT_THAT(error_of("run model.ndg --input x", 2), HasSubstr("NAME=FILE"));
}

class CliPictures : public Cli {
 protected:
  /// The start of a call that runs a model which gives its input back.
  std::string echo(DType dtype, const Shape& shape) const {
    Graph graph;
    graph.add_output("y", graph.op("identity", {graph.placeholder("x", dtype, shape)}));
    save_graph(graph, folder / "echo.ndg");
    return "run echo.ndg --input x=";
  }

  Tensor fed(DType dtype, const Shape& shape, const std::string& words) const {
    EXPECT_EQ(output_of(echo(dtype, shape) + words + " --output y=y.npy"), "");
    return load_npy(folder / "y.npy");
  }

  static constexpr int64_t kAny = kUnknownSize;
};

TEST_F(CliPictures, TakeTheInputsLayoutAndChannels) {
  const Tensor planar = fed(DType::uint8, {kAny, 3, kAny, kAny}, "colour.png");
  EXPECT_EQ(planar.shape(), (Shape{1, 3, 1, 2}));
  EXPECT_THAT(planar.to_vector<uint8_t>(), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(fed(DType::uint8, {kAny, kAny, 3}, "grey.png").to_vector<uint8_t>(),
              ElementsAre(9, 9, 9, 0, 0, 0, 9, 9, 9));
  EXPECT_EQ(fed(DType::uint8, {kAny, kAny}, "colour.png").shape(), (Shape{1, 2}));
  EXPECT_EQ(fed(DType::uint8, {1, kAny, kAny, kAny}, "grey.png").shape(), (Shape{1, 1, 3, 1}));
  EXPECT_EQ(fed(DType::uint8, {kAny}, "grey.png").size(), std::ssize(folder.read("grey.png")));
}

TEST_F(CliPictures, AreResizedAndNormalised) {
  // The rows are the same, and the columns lie a quarter and three quarters between the pixels.
  EXPECT_THAT(fed(DType::uint8, {2, 6}, "grey.png").to_vector<uint8_t>(),
              ElementsAre(9, 7, 2, 2, 7, 9, 9, 7, 2, 2, 7, 9));
  EXPECT_EQ(fed(DType::float16, {3, kAny, kAny}, "grey.png --size 5,7").spec(),
            (TensorSpec{DType::float16, {3, 5, 7}}));
  EXPECT_EQ(fed(DType::float32, {kAny, kAny, 3}, "grey.png --size 5").shape(), (Shape{5, 5, 3}));

  const auto are_near = [](const std::vector<float>& expected) {
    return ::testing::Pointwise(::testing::FloatNear(1e-6F), expected);
  };
  EXPECT_THAT(fed(DType::float32, {kAny, kAny}, "grey.png").to_vector<float>(),
              are_near({9 / 255.0F, 0, 9 / 255.0F}));
  EXPECT_THAT(
      fed(DType::float32, {3, kAny, kAny}, "colour.png --mean 0,1,-1 --std 0.5").to_vector<float>(),
      are_near({2 / 255.0F, 8 / 255.0F, 4 / 255.0F - 2, 10 / 255.0F - 2, 6 / 255.0F + 2,
                12 / 255.0F + 2}));
  save_npy(folder / "deep.npy", Tensor::of<uint16_t>({65535, 13107}, {1, 2}));
  output_of("op identity deep.npy --output deep.png");
  EXPECT_THAT(fed(DType::float32, {kAny, kAny}, "deep.png").to_vector<float>(),
              are_near({1, 0.2F}));
}

TEST_F(CliPictures, RefuseFlagsThatCannotApply) {
  const std::string run = echo(DType::float32, {1, 3, 8, 8});
  EXPECT_THAT(error_of(run + "grey.png --size 9"), HasSubstr("--size is 9,9, but"));
  EXPECT_THAT(error_of(run + "grey.png --mean 1,2"), HasSubstr("got 2 for 3 channels"));
  EXPECT_THAT(error_of(run + "grey.png --std 0"), HasSubstr("cannot be 0"));
  EXPECT_THAT(error_of(run + "numbers.npy --size 8"), HasSubstr("no input is one"));
  EXPECT_THAT(error_of("run echo.ndg --input z=grey.png"), HasSubstr("no input 'z'"));
  for (const std::string flag :
       {"--size 0", "--size 1,2,3", "--size 8x8", "--mean 1,", "--std a"}) {
    EXPECT_THAT(error_of(fmt::format("{}grey.png {}", run, flag), 2), HasSubstr("expected"));
  }
  EXPECT_THAT(error_of(echo(DType::uint8, {kAny, kAny}) + "grey.png --mean 1"),
              HasSubstr("are for floats"));
  EXPECT_THAT(error_of(echo(DType::float32, {1, 8, 8, 8}) + "grey.png"),
              HasSubstr("1, 3 or 4 channels"));
}

TEST_F(CliPictures, AFolderGoesOnPastABadFile) {
  std::filesystem::create_directory(folder / "in");
  folder.write("in/a.png", folder.read("grey.png"));
  folder.write("in/b.JPG", "\xFF\xD8 cut short");
  folder.write("in/c.d.png", folder.read("colour.png"));
  folder.write("in/notes.txt", "");
  const std::string run = echo(DType::uint8, {kAny, kAny, 3}) + "in ";
  EXPECT_THAT(error_of(run + "--output 'y=out/{}.npy'"),
              AllOf(HasSubstr("leaving out 1 other item"), HasSubstr("[3/3] in/c.d.png\n"),
                    HasSubstr("ndops: 1 of 3 pictures failed:\n  in/b.JPG: ")));
  EXPECT_EQ(load_npy(folder / "out/a.npy").shape(), (Shape{1, 3, 3}));
  EXPECT_EQ(load_npy(folder / "out/c.d.npy").shape(), (Shape{1, 2, 3}));
  EXPECT_FALSE(std::filesystem::exists(folder / "out/b.npy"));

  std::filesystem::remove(folder / "in/b.JPG");
  EXPECT_THAT(output_of(run), AllOf(StartsWith("in/a.png: y: uint8[1, 3, 3]"),
                                    HasSubstr("in/c.d.png: y: uint8[1, 2, 3]")));
  EXPECT_THAT(error_of(run + "--output y=y.npy"), HasSubstr("needs {}"));
  EXPECT_THAT(error_of(run + "--output 'z={}.npy'"), HasSubstr("no value is called 'z'"));
  EXPECT_THAT(error_of(run + "--output 'y=./in/{}.png'"), HasSubstr("is also an input"));
  EXPECT_THAT(error_of(run + "--profile"), HasSubstr("is a folder"));
  folder.write("in/a.jpg", "");
  EXPECT_THAT(error_of(run + "--output 'y={}.npy'"), HasSubstr("is also an output for in/a.jpg"));
  EXPECT_THAT(error_of("run echo.ndg --input x=out"), HasSubstr("has no .png"));
}

}  // namespace
}  // namespace ndops::test
