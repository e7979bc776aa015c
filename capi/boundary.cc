#include "capi/boundary.h"

#include <algorithm>
#include <exception>
#include <new>
#include <stdexcept>

namespace ndops::capi {
namespace {

static_assert(NDOPS_MAX_RANK == kMaxRank);
static_assert(NDOPS_STRING + 1 == kDTypeCount);
static_assert(NDOPS_DEVICE_CUDA + 1 == kDeviceTypeCount);
static_assert(NDOPS_LIMIT_EXCEEDED == static_cast<int>(ErrorCode::limit_exceeded));

/// Stands in when there is no memory for a real error. Short enough to need no allocation itself.
ndops_error no_memory_error{"out of memory"};

ndops_status report(ndops_status status, const char* message, ndops_error** error) noexcept {
  if (error == nullptr) return status;
  try {
    *error = new ndops_error{message};
  } catch (const std::bad_alloc&) {
    *error = &no_memory_error;
  }
  return status;
}

}  // namespace

ndops_status report_current_exception(ndops_error** error) noexcept {
  try {
    throw;
  } catch (const Error& failure) {
    return report(static_cast<ndops_status>(failure.code()), failure.what(), error);
  } catch (const std::bad_alloc&) {
    return report(NDOPS_OUT_OF_MEMORY, no_memory_error.message.c_str(), error);
  } catch (const std::length_error&) {
    return report(NDOPS_OUT_OF_MEMORY, "a size is beyond any memory", error);
  } catch (const std::exception& failure) {
    return report(NDOPS_INTERNAL, failure.what(), error);
  } catch (...) {
    return report(NDOPS_INTERNAL, "an exception of unknown type was thrown", error);
  }
}

void check_struct_size(const void* data, size_t struct_size, size_t known_size,
                       std::string_view name) {
  constexpr size_t kLargestPlausible = 1024;
  REQUIRE_TRUE(struct_size >= known_size && struct_size <= kLargestPlausible,
               "{} has a struct_size of {}; set it to the struct's sizeof", name, struct_size);
  const auto* bytes = static_cast<const unsigned char*>(data);
  if (std::any_of(bytes + known_size, bytes + struct_size, [](auto byte) { return byte != 0; })) {
    fail(ErrorCode::unsupported, "{} sets a field that is newer than this library", name);
  }
}

DType to_dtype(int32_t dtype) {
  REQUIRE_TRUE(dtype >= 0 && dtype < kDTypeCount, "{} is not a dtype", dtype);
  return static_cast<DType>(dtype);
}

Shape to_shape(const int64_t* sizes, size_t rank) {
  REQUIRE_TRUE(rank <= NDOPS_MAX_RANK, "the rank {} is above the limit of {}", rank, kMaxRank);
  return Shape(to_span(sizes, rank, "the shape"));
}

LaunchContext to_launch_context(const ndops_context* context) {
  if (context == nullptr) return {};
  const ndops_context& given = sized_struct(context, "the context");
  REQUIRE_TRUE(given.device_type >= 0 && given.device_type < kDeviceTypeCount,
               "{} is not a device type", given.device_type);
  const Device device{static_cast<DeviceType>(given.device_type), given.device_index};
  REQUIRE_TRUE(device.is_cpu() ? device.index == 0 : device.index >= 0,
               "there is no {} device with the index {}", to_string(device.type), device.index);
  REQUIRE_TRUE(given.threads >= 0, "threads must not be negative, got {}", given.threads);
  return {
      .device = device,
      .threads = static_cast<int>(std::min<int64_t>(given.threads, kMaxThreads)),
      .cancellation = given.cancellation != nullptr ? given.cancellation->cancellation : nullptr};
}

}  // namespace ndops::capi

const char* ndops_error_message(const ndops_error* error) {
  return error != nullptr ? error->message.c_str() : "";
}

void ndops_error_release(ndops_error* error) {
  if (error != &ndops::capi::no_memory_error) delete error;
}

const char* ndops_bytes_data(const ndops_bytes* bytes) {
  return bytes != nullptr ? bytes->bytes.c_str() : "";
}

size_t ndops_bytes_size(const ndops_bytes* bytes) {
  return bytes != nullptr ? bytes->bytes.size() : 0;
}

void ndops_bytes_release(ndops_bytes* bytes) {
  delete bytes;
}
