#include "ndops/runtime.h"

#include "capi/boundary.h"
#include "core/limits.h"

using namespace ndops;
using namespace ndops::capi;

namespace {

Limit to_limit(int32_t limit) {
  static_assert(NDOPS_LIMIT_LOOP_TURNS + 1 == kLimitCount);
  REQUIRE_TRUE(limit >= 0 && limit < kLimitCount, "{} is not a limit", limit);
  return static_cast<Limit>(limit);
}

}  // namespace

ndops_status ndops_cancellation_create(int64_t timeout_ns, ndops_cancellation** cancellation,
                                       ndops_error** error) {
  return guarded(error, [&] {
    ndops_cancellation*& result = non_null(cancellation, "cancellation");
    result = new ndops_cancellation{
        std::make_shared<Cancellation>(std::chrono::nanoseconds(timeout_ns))};
  });
}

void ndops_cancellation_cancel(ndops_cancellation* cancellation) {
  if (cancellation != nullptr) cancellation->cancellation->cancel();
}

void ndops_cancellation_release(ndops_cancellation* cancellation) {
  delete cancellation;
}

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

ndops_status ndops_get_memory_stats(const ndops_context* context, ndops_memory_stats* stats,
                                    ndops_error** error) {
  return guarded(error, [&] {
    ndops_memory_stats& result = sized_struct(stats, "the stats");
    const MemoryStats now = memory_stats(to_launch_context(context).device);
    result = {result.struct_size, now.live_bytes, now.peak_bytes, now.cached_bytes,
              now.budget_bytes};
  });
}

ndops_status ndops_set_memory_budget(const ndops_context* context, int64_t bytes,
                                     ndops_error** error) {
  return guarded(error, [&] { set_memory_budget(bytes, to_launch_context(context).device); });
}

ndops_status ndops_get_limit(int32_t limit, int64_t* value, ndops_error** error) {
  return guarded(error, [&] { non_null(value, "value") = get_limit(to_limit(limit)); });
}

ndops_status ndops_set_limit(int32_t limit, int64_t value, ndops_error** error) {
  return guarded(error, [&] { set_limit(to_limit(limit), value); });
}

ndops_status ndops_trim_memory(const ndops_context* context, ndops_error** error) {
  return guarded(error, [&] { trim_memory(to_launch_context(context).device); });
}
