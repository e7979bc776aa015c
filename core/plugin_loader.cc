#include "core/plugin_loader.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "ndops/runtime.h"

namespace ndops {
namespace {

/// The file that NDOPS_CUDA_LIBRARY names, else the one beside this library, else a bare name for
/// the system to search for.
std::string plugin_path() {
  const char* named = std::getenv("NDOPS_CUDA_LIBRARY");
  if (named != nullptr && *named != '\0') return named;
  std::string name = "libndops_cuda.so";
  Dl_info self{};
  if (dladdr(reinterpret_cast<void*>(&plugin_path), &self) == 0) return name;
  const std::string_view own_path = self.dli_fname;
  const size_t slash = own_path.rfind('/');
  if (slash == std::string_view::npos) return name;
  std::string beside = std::string(own_path.substr(0, slash + 1)) + name;
  return access(beside.c_str(), F_OK) == 0 ? beside : name;
}

}  // namespace

const Plugin& load_cuda_plugin() {
  const std::string path = plugin_path();
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    fail(ErrorCode::unsupported,
         "the CUDA plug-in could not be loaded ({}); add the ndops-natives-cuda jar, build it "
         "with `./dev cuda`, or name it in NDOPS_CUDA_LIBRARY",
         dlerror());
  }
  const auto entry = reinterpret_cast<const Plugin* (*)()>(dlsym(library, kPluginEntryPoint));
  if (entry == nullptr) {
    fail(ErrorCode::unsupported, "{} is not a CUDA plug-in for ndops {}: it lacks {}", path,
         version(), kPluginEntryPoint);
  }
  const Plugin& plugin = *entry();
  if (plugin.version != version()) {
    fail(ErrorCode::unsupported, "the CUDA plug-in {} is for ndops {}, but this is {}", path,
         plugin.version, version());
  }
  if (plugin.library != &version) {
    fail(ErrorCode::unsupported, "the CUDA plug-in {} is bound to another copy of libndops", path);
  }
  return plugin;
}

}  // namespace ndops
