#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ndops/function_ref.h"

// Running over a folder of pictures.

namespace ndops::cli {

/// The files right in `folder` whose names end as a picture's do, sorted. Refuses to find none.
std::vector<std::filesystem::path> pictures_in(const std::filesystem::path& folder);

/// `pattern` with the picture's name, less its extension, for each {}.
std::string named_after(const std::filesystem::path& picture, std::string pattern);

/// Refuses patterns that would have one output replace another or a picture, and makes the folders
/// that the outputs go in.
void prepare_outputs(const std::vector<std::filesystem::path>& pictures,
                     const std::vector<std::string>& patterns);

/// Calls `process` for each picture, with progress on standard error. It goes on past those that
/// fail, and then throws an Error that lists them.
void for_each_picture(const std::vector<std::filesystem::path>& pictures,
                      FunctionRef<void(const std::filesystem::path&)> process);

}  // namespace ndops::cli
