#include "cli/folder.h"

#include <algorithm>
#include <cstdio>
#include <map>

#include "cli/tensor_files.h"
#include "cli/text.h"

namespace ndops::cli {

namespace fs = std::filesystem;

std::vector<fs::path> pictures_in(const fs::path& folder) {
  std::vector<fs::path> pictures;
  int64_t others = 0;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const FileFormat format = format_of_extension(entry.path());
    // A broken link is kept, to be named among the failures.
    const bool is_file = fs::is_regular_file(entry, error) || !fs::exists(entry, error);
    error.clear();
    if (is_file && (format == FileFormat::png || format == FileFormat::jpeg)) {
      pictures.push_back(entry.path());
    } else {
      ++others;
    }
  }
  REQUIRE_TRUE(!error, "{}: {}", folder.native(), error.message());
  REQUIRE_TRUE(!pictures.empty(), "{}: the folder has no .png, .jpg or .jpeg file",
               folder.native());
  if (others > 0) {
    fmt::print(stderr, "ndops: leaving out {}, as only .png, .jpg and .jpeg files are read\n",
               counted(others, "other item"));
  }
  std::ranges::sort(pictures);
  return pictures;
}

std::string named_after(const fs::path& picture, std::string pattern) {
  const std::string name = picture.stem();
  for (size_t at = 0; (at = pattern.find("{}", at)) != std::string::npos; at += name.size()) {
    pattern.replace(at, 2, name);
  }
  return pattern;
}

void prepare_outputs(const std::vector<fs::path>& pictures,
                     const std::vector<std::string>& patterns) {
  const auto resolved = [](const fs::path& path) {
    std::error_code error;
    const fs::path whole = fs::weakly_canonical(fs::absolute(path), error);
    return error ? path : whole;
  };
  std::map<fs::path, std::string> taken;
  for (const fs::path& picture : pictures) taken.emplace(resolved(picture), "an input");
  std::vector<fs::path> folders;
  for (const std::string& pattern : patterns) {
    REQUIRE_TRUE(pattern.find("{}") != std::string::npos,
                 "{}: with a folder, an output's name needs {{}} for the picture's, as in "
                 "results/{{}}.npy",
                 pattern);
    for (const fs::path& picture : pictures) {
      const fs::path output = named_after(picture, pattern);
      const auto [earlier, is_new] =
          taken.emplace(resolved(output), "an output for " + printable(picture.native()));
      REQUIRE_TRUE(is_new, "{}, an output for {}, is also {}", printable(output.native()),
                   printable(picture.native()), earlier->second);
      if (output.has_parent_path()) folders.push_back(output.parent_path());
    }
  }
  for (const fs::path& folder : folders) {
    std::error_code error;
    fs::create_directories(folder, error);
    REQUIRE_TRUE(!error, "{}: {}", printable(folder.native()), error.message());
  }
}

void for_each_picture(const std::vector<fs::path>& pictures,
                      FunctionRef<void(const fs::path&)> process) {
  std::string failures;
  int64_t failed = 0;
  for (size_t i = 0; i < pictures.size(); ++i) {
    const std::string& path = pictures[i].native();
    std::fflush(stdout);
    fmt::print(stderr, "[{}/{}] {}\n", i + 1, pictures.size(), printable(path));
    try {
      process(pictures[i]);
    } catch (const Error& error) {
      const std::string_view cause = error.what();
      const std::string line =
          printable(cause.starts_with(path) ? cause : fmt::format("{}: {}", path, cause));
      fmt::print(stderr, "  failed: {}\n", line);
      failures += "\n  " + line;
      ++failed;
    }
  }
  REQUIRE_TRUE(failed == 0, "{} of {} failed:{}", failed, counted(std::ssize(pictures), "picture"),
               failures);
}

}  // namespace ndops::cli
