#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "ndops/launch_context.h"

// What the library asks of the CUDA plug-in, beyond filling helper slots. Everything is safe from
// any number of threads, and nothing that a plug-in makes is ever destroyed.

namespace ndops {

/// A queue of work on one card, which runs in order and apart from the host.
class NDOPS_API Stream {
 public:
  explicit Stream(Device device) : device_(device) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  Device device() const { return device_; }

  /// Memory for the work queued from now on, aligned to 16 bytes or more.
  virtual void* allocate(int64_t bytes) = 0;
  /// Takes effect after the work queued so far.
  virtual void free(void* block) noexcept = 0;
  /// Returns once `source` may be overwritten.
  virtual void upload(const void* source, void* target, int64_t bytes) = 0;
  /// Returns once `target` is filled.
  virtual void download(const void* source, void* target, int64_t bytes) = 0;
  /// Holds later work back until what `other`, on the same card, has queued so far is done.
  virtual void wait_for(Stream& other) = 0;
  /// Returns once all queued work is done.
  virtual void synchronize() = 0;

 private:
  Device device_;
};

class NDOPS_API Card {
 public:
  virtual ~Card() = default;

  virtual std::string describe() const = 0;
  virtual std::unique_ptr<Stream> new_stream() = 0;
  virtual int64_t total_bytes() const = 0;
  /// What the pool holds, whether in use or not.
  virtual int64_t reserved_bytes() const = 0;
  /// Gives what is not in use back to the driver.
  virtual void trim() = 0;
};

/// What the plug-in's one entry point returns. The name of that carries the version of this struct;
/// all else that the two share may change with each release.
struct Plugin {
  /// The release that it was built with.
  const char* version;
  /// ndops::version, as the plug-in sees it: a process may hold several copies of the library.
  std::string_view (*library)();
  /// Fills the helper slots and counts the cards, or throws the reason that there are none.
  int (*start)();
  std::unique_ptr<Card> (*open_card)(int index);
};

inline constexpr const char* kPluginEntryPoint = "ndops_cuda_plugin_v1";

/// Where work for `device`, a card, goes: the context's stream if it is on that card, else that of
/// the op which this thread is running, else the card's own.
NDOPS_API Stream& stream_for(Device device, const LaunchContext& context = {});

}  // namespace ndops
