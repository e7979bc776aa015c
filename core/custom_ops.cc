#include <dlfcn.h>
#include <fmt/format.h>

#include <map>
#include <mutex>

#include "core/registry.h"
#include "ndops/plugin.h"
#include "ndops/runtime.h"

namespace ndops {

std::vector<const OpDef*> load_plugin(const std::filesystem::path& library) {
  static std::mutex mutex;
  // A library registers its ops only the first time that it is opened.
  static auto& by_handle = *new std::map<void*, Registrations>;

  // Without a slash, dlopen would search the system's folders.
  const std::string path = (library.has_parent_path() ? library : "." / library).string();
  const std::lock_guard lock(mutex);
  void* handle = nullptr;
  Registrations added =
      registrations_during([&] { handle = dlopen(path.c_str(), RTLD_NOW | RTLD_NODELETE); });
  if (handle == nullptr) {
    fail(ErrorCode::io, "cannot load the plug-in {} into ndops {}: {}", path, version(), dlerror());
  }
  const auto& [ops, faults] = by_handle.try_emplace(handle, std::move(added)).first->second;
  REQUIRE_TRUE(faults.empty(), "the plug-in {} has wrongly declared ops: {}", path,
               fmt::join(faults, "; "));
  REQUIRE_TRUE(!ops.empty(), "{} declares no op, or was already loaded by other means", path);
  return ops;
}

}  // namespace ndops
