#include <string>

#include "tests_cuda/cards.h"

namespace ndops::test {
namespace {

TEST(CudaSequences, RecurrentLayersAgreeWithTheCpu) {
  constexpr int64_t kHidden = 37;
  Random random(1);
  for (const DType dtype : {DType::float32, DType::float64}) {
    const auto some = [&](const Shape& shape) { return random.tensor(dtype, shape, -0.3, 0.3); };
    const auto layer = [&](int64_t gates) {
      return std::vector{some({9, 3, 5}),
                         some({2, 5, gates * kHidden}),
                         some({2, kHidden, gates * kHidden}),
                         some({2, gates * kHidden}),
                         some({2, gates * kHidden}),
                         random.tensor(DType::int32, {9}, 0, 3),
                         some({2, 9, kHidden})};
    };
    const auto with = [](const Attribute& more) {
      return Attributes{
          {"direction", std::string("both")}, {"batch_first", true}, {"clip", 0.5}, more};
    };
    EXPECT_TRUE(agrees_with_cpu("rnn_layer", layer(1),
                                with({"activations", std::string("elu,softplus")}), 1e-5));
    std::vector<Tensor> lstm = layer(4);
    lstm.insert(lstm.end(), {some({2, 9, kHidden}), some({2, 3 * kHidden})});
    for (const bool variant : {false, true}) {
      EXPECT_TRUE(agrees_with_cpu("gru_layer", layer(3), with({"reset_after", variant}), 1e-5));
      EXPECT_TRUE(agrees_with_cpu("lstm_layer", lstm, with({"coupled", variant}), 1e-5));
    }
  }
}

TEST(CudaSequences, FourierTransformsAgreeWithTheCpu) {
  Random random(2);
  for (const int64_t length : {1, 8, 13, 420}) {
    const Tensor x = random.tensor(DType::float64, {2, length, 3, 2});
    for (const bool inverse : {false, true}) {
      EXPECT_TRUE(agrees_with_cpu("fft", {x}, {{"axis", 1}, {"inverse", inverse}}, 1e-12));
    }
  }
  EXPECT_TRUE(agrees_with_cpu(
      "stft", {random.tensor(DType::float32, {2, 90, 1}), random.tensor(DType::float32, {22})},
      {{"frame_step", 7}}, 1e-6));
}

}  // namespace
}  // namespace ndops::test
