#include "helpers/window/plane_pass.h"

#include <algorithm>
#include <optional>

#include "core/integer_math.h"
#include "helpers/window/line_slider.h"
#include "helpers/window/row_slider.h"

namespace ndops::cpu {
namespace {

/// The output columns of a tile.
int64_t tile_columns(const PlanePass& pass) {
  // Long rows suit the prefetcher, but a window's worth of them must stay in L2.
  constexpr int64_t kLongestBytes = 8 << 10;
  constexpr int64_t kShortestBytes = 512;
  constexpr int64_t kWindowBytes = 256 << 10;
  const int64_t rows_held = RowSlider::shares_work(pass.rows) ? pass.rows.max_taps() : 1;
  const int64_t bytes = std::clamp(kWindowBytes / rows_held, kShortestBytes, kLongestBytes);
  // Neighbouring tiles both read the columns between them, which must remain a small share.
  const int64_t cells = std::max(bytes / pass.cell_bytes, 4 * pass.columns.reach());
  const int64_t outputs = pass.columns.output_size();
  const int64_t tiles = ceil_divide(outputs, ceil_divide(cells, pass.columns.dimension().stride));
  const int64_t even = ceil_divide(outputs, tiles);
  return even * pass.cell_bytes < kShortestBytes || pass.cell_bytes >= kAlignment
             ? even
             : round_up(even, kAlignment);
}

/// `lines` counts output rows through all planes.
void run_tile(const RowKernels& kernels, const PlanePass& pass, const std::byte* source,
              std::byte* target, IndexRange lines, IndexRange columns) {
  const int64_t source_pitch = pass.columns.input_size() * pass.cell_bytes;
  const int64_t target_pitch = pass.columns.output_size() * pass.cell_bytes;
  const IndexRange inputs = pass.columns.inputs_of(columns);
  source += inputs.begin * pass.cell_bytes;
  target += columns.begin * pass.cell_bytes;

  RowSlider down(kernels, pass.rows, inputs.size() * pass.cell_bytes, source_pitch);
  std::optional<LineSlider> along;
  if (!pass.columns.dimension().is_trivial()) {
    along.emplace(kernels, AxisWindow(pass.columns.restricted_to(columns), inputs.size()),
                  pass.cell_bytes, lines.size(), target_pitch);
  }
  const int64_t height = pass.rows.output_size();
  for (int64_t plane = lines.begin / height; plane * height < lines.end; ++plane) {
    const int64_t top = plane * height;
    down.run(source + plane * pass.rows.input_size() * source_pitch,
             {std::max<int64_t>(lines.begin - top, 0), std::min(lines.end - top, height)},
             [&](int64_t row, int64_t wanted) {
               std::byte* const line = target + (top + row) * target_pitch;
               return along ? along->take(line, wanted) : RowRoom{line, target_pitch, wanted};
             });
  }
  if (along) along->flush();
}

}  // namespace

void run_pass(const LaunchContext& context, const RowKernels& kernels, const PlanePass& pass,
              const std::byte* source, std::byte* target) {
  constexpr int64_t kGrainBytes = 64 << 10;
  constexpr int64_t kTasksPerThread = 4;
  const int64_t lines = pass.planes * pass.rows.output_size();
  const int64_t columns = pass.columns.output_size();
  const int64_t width = tile_columns(pass);
  const int64_t strips = ceil_divide(columns, width);

  const int64_t cells =
      std::max(pass.planes * pass.rows.input_size() * pass.columns.input_size(), lines * columns);
  const int64_t grains = std::max<int64_t>(cells * pass.cell_bytes / kGrainBytes, 1);
  const int threads = std::min<int64_t>(grains, context.thread_count());
  const int64_t tasks = threads == 1 ? 1 : std::min(grains, threads * kTasksPerThread);
  int64_t height = ceil_divide(lines, ceil_divide(tasks, strips));
  if (RowSlider::shares_work(pass.rows)) {
    // Each band starts its blocks afresh, which costs a window's worth of rows. The height is fixed
    // because blocks set the order of a sum, which must not depend on the number of threads.
    const int64_t window_rows = pass.rows.max_taps() * pass.rows.period();
    const int64_t line_bytes = std::min(width, columns) * pass.cell_bytes;
    height = ceil_divide(std::max(2 * window_rows, 4 * kGrainBytes / line_bytes), window_rows) *
             window_rows;
  }
  const LaunchContext limited{context.device, threads};
  limited.parallel_tasks(ceil_divide(lines, height) * strips, [&](int64_t task, int /*worker*/) {
    const int64_t top = task / strips * height;
    const int64_t left = task % strips * width;
    run_tile(kernels, pass, source, target, {top, std::min(top + height, lines)},
             {left, std::min(left + width, columns)});
  });
}

}  // namespace ndops::cpu
