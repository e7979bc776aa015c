#pragma once

#include <span>

#include "graph/run/datum.h"
#include "graph/run/plan.h"
#include "graph/run/profiler.h"

// Running `if` and `while`. Both take over `inputs`, in which captured constants are left unset.

namespace ndops::graph {

void run_branch(const Step& step, std::span<Datum> inputs, const LaunchContext& context,
                std::span<Datum> results, Profiler* profiler);
void run_loop(const Step& step, std::span<Datum> inputs, const LaunchContext& context,
              std::span<Datum> results, Profiler* profiler);

}  // namespace ndops::graph
