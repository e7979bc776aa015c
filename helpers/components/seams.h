#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "helpers/components/strip.h"

namespace ndops::cpu {

/// A component that is part of one which began earlier.
struct Merged {
  uint32_t component;
  int64_t label;
};

/// How a strip's components become labels.
struct Numbering {
  /// The components that touch a seam, in ascending order.
  std::vector<uint32_t> at_seams;
  /// Those of them that take another's label, in ascending order.
  std::vector<Merged> merged;
  /// The label of the first component that is not merged; the others follow.
  int64_t first_label = 0;
};

/// Fills Numbering::at_seams, and rewrites the components in the strip's `contacts_above` and
/// `last_row` as places in that list. Strips can do this in parallel.
void index_seam_components(Strip& strip, Numbering& numbering);

/// Joins components across all seams and completes the numberings. The work grows with the seams'
/// length, not with the number of components. Returns the highest label.
int64_t merge_seams(std::span<const Strip> strips, bool per_image, std::span<Numbering> numberings);

/// Writes the label of each of a strip's `count` components.
template <class Label>
void list_labels(const Numbering& numbering, uint32_t count, Label* labels) {
  int64_t next = numbering.first_label;
  uint32_t component = 0;
  for (const Merged& merged : numbering.merged) {
    while (component < merged.component) labels[component++] = static_cast<Label>(next++);
    labels[component++] = static_cast<Label>(merged.label);
  }
  while (component < count) labels[component++] = static_cast<Label>(next++);
}

}  // namespace ndops::cpu
