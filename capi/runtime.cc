#include "ndops/runtime.h"

#include "capi/boundary.h"

using namespace ndops;
using namespace ndops::capi;

ndops_status ndops_context_check(const ndops_context* context, ndops_error** error) {
  return guarded(error, [&] { require_available(to_launch_context(context).device); });
}

ndops_status ndops_context_synchronize(const ndops_context* context, ndops_error** error) {
  return guarded(error, [&] { to_launch_context(context).synchronize(); });
}

const char* ndops_version() {
  static const std::string text(version());
  return text.c_str();
}

ndops_status ndops_get_memory_stats(ndops_memory_stats* stats, ndops_error** error) {
  return guarded(error, [&] {
    ndops_memory_stats& result = sized_struct(stats, "the stats");
    const MemoryStats now = memory_stats();
    result = {result.struct_size, now.live_bytes, now.peak_bytes, now.cached_bytes,
              now.budget_bytes};
  });
}
