#pragma once

#include <optional>
#include <vector>

#include "ndops/launch_context.h"
#include "ndops/tensor.h"

namespace ndops::cli {

/// --device, --threads and --repeat.
struct Execution {
  LaunchContext context;
  /// How many calls to time; 0 for one call that is not timed.
  int repeat = 0;
};

struct Timing {
  double median_ms = 0;
  double min_ms = 0;
};

struct Outcome {
  std::vector<Tensor> outputs;
  std::optional<Timing> timing;
};

/// Runs `call` as --repeat asks, and brings its last outputs to the CPU. Times are those of
/// finished work, without transfers.
Outcome execute(const Execution& execution, FunctionRef<std::vector<Tensor>()> call);

/// Prints the line of JSON that ends the output under --repeat.
void print_timing(const Timing& timing);

}  // namespace ndops::cli
