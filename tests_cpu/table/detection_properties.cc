// Suppression against a plain greedy loop, on whichever device is tested.

#include <algorithm>

#include "tests_cpu/table/on_tested_device.h"

namespace ndops::test {
namespace {

/// With whole, ordered corners.
std::vector<double> random_boxes(Random& random, int64_t count, int64_t field) {
  std::vector<double> boxes(4 * count);
  for (size_t i = 0; i < boxes.size(); ++i) {
    boxes[i] = i % 4 < 2 ? static_cast<double>(random.integer(0, field))
                         : boxes[i - 2] + static_cast<double>(random.integer(0, 12));
  }
  return boxes;
}

double plain_iou(const double* a, const double* b) {
  const double shared = std::max(0.0, std::min(a[2], b[2]) - std::max(a[0], b[0])) *
                        std::max(0.0, std::min(a[3], b[3]) - std::max(a[1], b[1]));
  const double areas = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]);
  return shared == 0 ? 0 : shared / (areas - shared);
}

struct Entrant {
  int64_t box;
  double score;
  double label;
  double group;
};

/// With the threshold 0.25, which is exact in either precision.
std::vector<Entrant> plain_greedy(std::vector<Entrant> entrants, const double* boxes,
                                  int64_t limit) {
  std::vector<size_t> order(entrants.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(-entrants[i].score, i); });
  std::vector<Entrant> kept;
  for (const size_t i : order) {
    const Entrant& next = entrants[i];
    const auto hides = [&](const Entrant& other) {
      return other.group == next.group &&
             plain_iou(boxes + 4 * other.box, boxes + 4 * next.box) > 0.25;
    };
    if (std::ssize(kept) < limit && std::ranges::none_of(kept, hides)) kept.push_back(next);
  }
  return kept;
}

TEST(Detections, OverlapsAreThoseOfAPlainLoop) {
  Random random(1);
  for (const int64_t m : {1, 37, 500}) {
    const std::vector<double> boxes = random_boxes(random, 2 * 70, 20);
    const std::vector<double> others = random_boxes(random, 2 * m, 20);
    std::vector<double> overlaps;
    overlaps.reserve(2 * 70 * m);
    for (int64_t i = 0; i < 2 * 70 * m; ++i) {
      overlaps.push_back(plain_iou(&boxes[i / m * 4], &others[(i / m / 70 * m + i % m) * 4]));
    }
    expect_everywhere(
        "box_iou",
        {{f32({2, 70, 4}, boxes), f32({2, m, 4}, others)}, {}, {f32({2, 70, m}, overlaps)}, 1e-7});
  }
}

TEST(Detections, GroupsAreThinnedAsByAPlainLoop) {
  Random random(2);
  for (int turn = 0; turn < 16; ++turn) {
    SCOPED_TRACE(turn);
    const int64_t count = random.pick({1, 40, 300, 2500});
    const int64_t limit = random.pick({1, 140, 10000, 10000});
    const std::vector<double> boxes = random_boxes(random, count, random.pick({5, 60, 400}));
    // Whole scores, so that many tie.
    const Tensor scores = random.tensor(DType::int32, {count}, -300, 300);
    const Tensor images = random.tensor(DType::int32, {count}, 0, random.pick({0, 1}));
    std::vector<double> classes =
        values_of(random.tensor(DType::int32, {count}, -1, random.pick({-1, 1, 9})));
    const double spread = random.pick({1.0, 0x1p32});
    std::vector<Entrant> entrants;
    for (int64_t i = 0; i < count; ++i) {
      classes[i] *= spread;
      const double score = scores.data<int32_t>()[i];
      if (score > -200)
        entrants.push_back({i, score, 0, 2 * classes[i] + images.data<int32_t>()[i]});
    }
    std::vector<double> kept;
    for (const Entrant& entrant : plain_greedy(entrants, boxes.data(), limit)) {
      kept.push_back(static_cast<double>(entrant.box));
    }
    expect_everywhere(
        "batched_nms",
        {{f32({count, 4}, boxes), f32({count}, values_of(scores)), i64({count}, classes), images},
         {{"iou_threshold", 0.25}, {"score_threshold", -200}, {"max_output_size", limit}},
         {vector_of(DType::int32, kept)}});
  }
}

TEST(Detections, AreThoseOfAPlainLoopInAnyLayout) {
  Random random(3);
  for (int turn = 0; turn < 16; ++turn) {
    SCOPED_TRACE(turn);
    const int64_t count = random.pick({1, 33, 1100});
    const int64_t classes = random.pick({1, 3, 21});
    const int64_t limit = random.pick({2, 200});
    const bool multi_label = random.chance(0.5);
    const bool across = random.chance(0.5);
    const std::vector<double> boxes = random_boxes(random, 2 * count, random.pick({10, 80}));
    const std::vector<double> scores =
        values_of(random.tensor(DType::int32, {2, count, classes}, 0, 50));
    std::array<std::vector<double>, 5> wanted;
    for (int64_t image = 0; image < 2; ++image) {
      std::vector<Entrant> entrants;
      for (int64_t box = 0; box < count; ++box) {
        const double* const own = &scores[(image * count + box) * classes];
        for (int64_t c = 0; c < classes; ++c) {
          if (own[c] <= 40 || (!multi_label && std::max_element(own, own + classes) != own + c))
            continue;
          const auto label = static_cast<double>(c);
          entrants.push_back({box, own[c], label, across ? 0 : label});
        }
      }
      const double* const first = &boxes[image * count * 4];
      for (const Entrant& kept : plain_greedy(entrants, first, limit)) {
        wanted[0].insert(wanted[0].end(), first + 4 * kept.box, first + 4 * kept.box + 4);
        wanted[1].push_back(kept.score);
        wanted[2].push_back(kept.label);
        wanted[3].push_back(static_cast<double>(image));
        wanted[4].push_back(static_cast<double>(kept.box));
      }
    }
    std::vector<Tensor> inputs{f32({2, count, 4}, boxes), f32({2, count, classes}, scores)};
    for (Tensor& input : inputs) {
      input = input.to(tested_device());
      if (turn % 2 == 1) input = input.permute({0, 2, 1}).clone().permute({0, 2, 1});
    }
    expect_everywhere("select_detections",
                      {inputs,
                       {{"score_threshold", 40},
                        {"iou_threshold", 0.25},
                        {"max_detections", limit},
                        {"multi_label", multi_label},
                        {"across_classes", across}},
                       {f32({std::ssize(wanted[1]), 4}, wanted[0]),
                        vector_of(DType::float32, wanted[1]), vector_of(DType::int32, wanted[2]),
                        vector_of(DType::int32, wanted[3]), vector_of(DType::int32, wanted[4])}});
  }
}

}  // namespace
}  // namespace ndops::test
