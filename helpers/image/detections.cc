#include "core/slots/detections.h"

#include <algorithm>
#include <vector>

#include "core/integer_math.h"
#include "helpers/image/kept_boxes.h"
#include "helpers/image/ranking.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// The highest of the scores and `floor`, without NaNs.
float highest(const float* scores, int64_t count, float floor) {
  const hn::ScalableTag<float> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  auto best = hn::Set(d, floor);
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    const auto next = hn::LoadU(d, scores + i);
    best = hn::IfThenElse(hn::Gt(next, best), next, best);
  }
  floor = hn::GetLane(hn::MaxOfLanes(d, best));
  for (; i < count; ++i) floor = scores[i] > floor ? scores[i] : floor;
  return floor;
}

/// Gives `count` boxes from `first` their best class, or -1 if none scores above `threshold`.
/// Vectors run along the classes if those are adjacent, and else along the boxes.
void find_best_classes(const DetectorOutput& output, int64_t image, int64_t first, int64_t count,
                       float threshold, float* HWY_RESTRICT best, int32_t* HWY_RESTRICT labels) {
  const int64_t classes = output.classes;
  if (output.class_stride == 1 && classes > 1) {
    for (int64_t i = 0; i < count; ++i) {
      const float* const scores = &output.score(image, first + i, 0);
      best[i] = highest(scores, classes, threshold);
      labels[i] =
          best[i] > threshold ? std::find(scores, scores + classes - 1, best[i]) - scores : -1;
    }
    return;
  }
  std::fill_n(best, count, threshold);
  std::fill_n(labels, count, -1);
  for (int32_t label = 0; label < classes; ++label) {
    const float* const scores = &output.score(image, first, label);
    const auto compare = [&](int64_t stride) {
      for (int64_t i = 0; i < count; ++i) {
        const float score = scores[i * stride];
        labels[i] = score > best[i] ? label : labels[i];
        best[i] = score > best[i] ? score : best[i];
      }
    };
    if (output.box_stride == 1) {
      compare(1);
    } else {
      compare(output.box_stride);
    }
  }
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {
namespace {

HWY_EXPORT(find_best_classes);

/// An image's candidates, each numbered box * classes + class, the best first.
Ranking rank_candidates(const DetectorOutput& output, const DetectionRule& rule, int64_t image,
                        const float* best, const int32_t* labels) {
  const int64_t boxes = output.count - std::count(labels, labels + output.count, -1);
  Ranking ranking(rule.multi_label ? boxes * output.classes : boxes);
  for (int64_t box = 0; box < output.count; ++box) {
    if (labels[box] < 0) continue;
    if (!rule.multi_label) ranking.add_score(best[box], box * output.classes + labels[box]);
    for (int64_t label = 0; rule.multi_label && label < output.classes; ++label) {
      const float score = output.score(image, box, label);
      if (score > rule.suppression.score_threshold) {
        ranking.add_score(score, box * output.classes + label);
      }
    }
  }
  ranking.sort();
  return ranking;
}

void select_detections(const LaunchContext& context, const DetectorOutput& output,
                       const DetectionRule& rule, FunctionRef<Detections(int64_t)> allocate) {
  // A span's best scores and classes stay in L1.
  constexpr int64_t kSpanBoxes = 1024;
  constexpr int64_t kGrainScores = 64 << 10;
  const Scratch<float> best(output.images * output.count);
  const Scratch<int32_t> labels(best.size());
  const int64_t spans = ceil_divide(output.count, kSpanBoxes);
  const int64_t span_scores = std::min(kSpanBoxes, output.count) * output.classes;
  context.parallel_for(output.images * spans, ceil_divide(kGrainScores, span_scores),
                       [&](int64_t begin, int64_t end) {
                         for (int64_t span = begin; span < end; ++span) {
                           const int64_t first = span % spans * kSpanBoxes;
                           const int64_t at = span / spans * output.count + first;
                           HWY_DYNAMIC_DISPATCH(find_best_classes)(
                               output, span / spans, first,
                               std::min(kSpanBoxes, output.count - first),
                               rule.suppression.score_threshold, &best[at], &labels[at]);
                         }
                       });

  const auto classes = static_cast<int32_t>(output.classes);
  std::vector<std::vector<int32_t>> picks(output.images);
  context.parallel_tasks(output.images, [&](int64_t image, int /*worker*/) {
    const int64_t at = image * output.count;
    const Ranking ranking = rank_candidates(output, rule, image, &best[at], &labels[at]);
    const BoxReader boxes = output.boxes(image);
    KeptBoxes kept(std::min(rule.suppression.limit, ranking.size()),
                   rule.suppression.overlap_threshold);
    for (int64_t i = 0; i < ranking.size() && !kept.is_full(); ++i) {
      const int32_t tag = rule.across_classes ? 0 : ranking[i] % classes;
      if (kept.admit(boxes.extent(ranking[i] / classes), tag)) picks[image].push_back(ranking[i]);
    }
  });

  int64_t count = 0;
  for (const auto& of_image : picks) count += std::ssize(of_image);
  const Detections detections = allocate(count);
  for (int64_t image = 0, row = 0; image < output.images; ++image) {
    for (const int32_t pick : picks[image]) {
      detections.write(row++, output, image, pick / classes, pick % classes);
    }
  }
}

}  // namespace

REGISTER_HELPER(helpers::select_detections, cpu, select_detections);

}  // namespace ndops::cpu
#endif
