// Border following, after Suzuki and Abe, "Topological structural analysis of digitized binary
// images by border following".

#include "core/slots/contours.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/allocator.h"

namespace ndops::cpu {
namespace {

enum State : uint8_t {
  kBackground,
  kUntraced,
  kTraced,
  /// And its border has passed the background to its right, where no hole can then start.
  kClosed,
};

/// Anticlockwise on the screen, from the right.
constexpr std::array<PlanePoint<int32_t>, 8> kSteps{
    {{1, 0}, {1, -1}, {0, -1}, {-1, -1}, {-1, 0}, {-1, 1}, {0, 1}, {1, 1}}};
constexpr int kRight = 0;
constexpr int kLeft = 4;

/// Borders form a tree, whose root 0 is the image's frame.
struct Border {
  bool is_hole = true;
  int32_t parent = 0;
  int32_t last_child = 0;
  int32_t previous_sibling = 0;
  int64_t first_point = 0;
  int64_t end_point = 0;
};

class Tracer {
 public:
  Tracer(const uint8_t* mask, int64_t height, int64_t width, bool simplify)
      : pitch_(width + 2),
        simplify_(simplify),
        states_((height + 2) * pitch_ + sizeof(uint64_t)),
        owners_(states_.size()) {
    std::fill_n(states_.data(), states_.size(), kBackground);
    for (int64_t y = 0; y < height; ++y) {
      std::transform(mask + y * width, mask + (y + 1) * width, &states_[place_of(0, y)],
                     [](uint8_t pixel) { return pixel != 0 ? kUntraced : kBackground; });
    }
    for (int d = 0; d < 8; ++d) jumps_[d] = kSteps[d].y * pitch_ + kSteps[d].x;
    for (int64_t y = 0; y < height; ++y) scan_row(y, width);
  }

  /// Depth first, with later siblings before earlier ones.
  Contours collect(bool outer_only) const {
    Contours result;
    result.points.reserve(points_.size());
    // Borders yet to be listed, each with its parent's place in the result.
    std::vector<std::pair<int32_t, int32_t>> pending{{borders_[0].last_child, -1}};
    while (!pending.empty()) {
      const auto [number, parent] = pending.back();
      pending.pop_back();
      if (number == 0) continue;
      const Border& border = borders_[number];
      pending.emplace_back(border.previous_sibling, parent);
      if (!outer_only) pending.emplace_back(border.last_child, result.ends.size());
      result.points.insert(result.points.end(), points_.begin() + border.first_point,
                           points_.begin() + border.end_point);
      result.ends.push_back(std::ssize(result.points));
      result.parents.push_back(parent);
      result.holes.push_back(border.is_hole);
    }
    return result;
  }

 private:
  int64_t place_of(int64_t x, int64_t y) const { return (y + 1) * pitch_ + x + 1; }

  /// The first place after `at` with another state, or one at or past `end`.
  int64_t next_change(int64_t at, int64_t end) const {
    static_assert(std::endian::native == std::endian::little);
    const uint64_t same = states_[at] * uint64_t{0x0101010101010101};
    for (; at < end; at += sizeof(uint64_t)) {
      uint64_t eight = 0;
      std::memcpy(&eight, &states_[at], sizeof eight);
      if (eight != same) return at + std::countr_zero(eight ^ same) / 8;
    }
    return at;
  }

  /// Borders start only at the ends of runs of one state.
  void scan_row(int64_t y, int64_t width) {
    const int64_t first = place_of(0, y);
    const int64_t end = first + width;
    int32_t last_met = 0;
    for (int64_t at = first; at < end;) {
      if (states_[at] == kBackground) {
        at = next_change(at, end);
        continue;
      }
      if (states_[at] == kUntraced && states_[at - 1] == kBackground) {
        trace(at - first, y, false, last_met);
      }
      at = std::min(next_change(at, end), end);
      const int64_t last = at - 1;
      if (states_[last] != kUntraced) last_met = owners_[last];
      if (states_[last] != kClosed && states_[at] == kBackground) {
        trace(last - first, y, true, last_met);
        last_met = owners_[last];
      }
    }
  }

  void trace(int64_t x, int64_t y, bool is_hole, int32_t last_met) {
    const auto number = static_cast<int32_t>(borders_.size());
    const int32_t parent =
        borders_[last_met].is_hole == is_hole ? borders_[last_met].parent : last_met;
    const int32_t sibling = std::exchange(borders_[parent].last_child, number);
    const int64_t first_point = std::ssize(points_);
    follow({static_cast<int32_t>(x), static_cast<int32_t>(y)}, is_hole ? kRight : kLeft, number);
    borders_.push_back({is_hole, parent, 0, sibling, first_point, std::ssize(points_)});
  }

  /// `outside` is the direction of the background next to the first point.
  void follow(PlanePoint<int32_t> point, int outside, int32_t number) {
    const int64_t start = place_of(point.x, point.y);
    const auto mark = [&](int64_t at, bool closes) {
      if (!closes && states_[at] != kUntraced) return;
      states_[at] = closes ? kClosed : kTraced;
      owners_[at] = number;
    };
    int back = outside;
    do {
      back = (back + 7) % 8;
    } while (back != outside && states_[start + jumps_[back]] == kBackground);
    if (back == outside) {
      mark(start, true);
      points_.push_back(point);
      return;
    }
    const int64_t last = start + jumps_[back];
    for (int64_t at = start;;) {
      int turn = back + 1;
      while (states_[at + jumps_[turn % 8]] == kBackground) ++turn;
      mark(at, turn > 8);
      const int step = turn % 8;
      if (!simplify_ || step != (back + 4) % 8) points_.push_back(point);
      if (at == last && at + jumps_[step] == start) return;
      at += jumps_[step];
      point = {point.x + kSteps[step].x, point.y + kSteps[step].y};
      back = (step + 4) % 8;
    }
  }

  int64_t pitch_;
  bool simplify_;
  /// With a frame of background.
  Scratch<uint8_t> states_;
  /// The border of each traced pixel. The rest is never touched.
  Scratch<int32_t> owners_;
  std::array<int64_t, 8> jumps_{};
  std::vector<Border> borders_{Border{}};
  std::vector<PlanePoint<int32_t>> points_;
};

std::vector<Contours> find_contours(const LaunchContext& context, const Tensor& masks,
                                    ContourOptions options) {
  std::vector<Contours> found(masks.dim(0));
  context.parallel_tasks(masks.dim(0), [&](int64_t image, int /*worker*/) {
    const auto* const mask = reinterpret_cast<const uint8_t*>(masks.select(0, image).bytes());
    found[image] =
        Tracer(mask, masks.dim(1), masks.dim(2), options.simplify).collect(options.outer_only);
  });
  return found;
}

}  // namespace

REGISTER_HELPER(helpers::find_contours, cpu, find_contours);

}  // namespace ndops::cpu
