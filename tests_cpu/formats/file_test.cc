#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "ndops/npy.h"
#include "tests_cpu/formats/file_bytes.h"
#include "tests_cpu/formats/temporary_folder.h"

namespace ndops::test {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;

class Files : public ::testing::Test {
 protected:
  /// Writes `content` to each of `names` in one call.
  void write(const std::vector<std::string>& names, std::string_view content) const {
    std::vector<FileContent> files;
    files.reserve(names.size());
    for (const std::string& name : names) files.push_back({folder / name, as_tensor(content)});
    write_files(files);
  }

  TemporaryFolder folder;
};

TEST_F(Files, ErrorsGiveTheNameAndTheCause) {
  fs::create_directory(folder / "folder");
  fs::create_symlink("loop", folder / "loop");
  EXPECT_REFUSED(read_file(folder / "absent"), "absent: cannot read the file: No such file",
                 ErrorCode::io);
  EXPECT_REFUSED(read_file(folder / "folder"), "folder: cannot read the file: Is a directory",
                 ErrorCode::io);
  EXPECT_REFUSED(write({"folder"}, "x"), "folder: cannot write the file: Is a directory",
                 ErrorCode::io);
  EXPECT_REFUSED(write({"loop"}, "x"), "loop: cannot write the file", ErrorCode::io);
  EXPECT_REFUSED(write({std::string("a\0b", 3)}, "x"), "NUL");
}

TEST_F(Files, NoneIsWrittenIfOneCannotBe) {
  folder.write("old", "before");
  EXPECT_REFUSED(write({"old", "new", "absent/file"}, "after"), "absent/file: cannot write",
                 ErrorCode::io);
  EXPECT_REFUSED(write({"old", "./old"}, "after"), "named twice");
  EXPECT_EQ(folder.read("old"), "before");
  EXPECT_THAT(folder.names(), ElementsAre("old"));
}

TEST_F(Files, AWriteThatFailsMidwayLeavesTheOldFile) {
  folder.write("old", "before");
  rlimit original{};
  ASSERT_EQ(::getrlimit(RLIMIT_FSIZE, &original), 0);
  const rlimit small{.rlim_cur = 1000, .rlim_max = original.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &small), 0);
  EXPECT_REFUSED(write({"old"}, std::string(2000, 'x')), "File too large", ErrorCode::io);
  ::setrlimit(RLIMIT_FSIZE, &original);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(folder.read("old"), "before");
  EXPECT_THAT(folder.names(), ElementsAre("old"));
}

TEST_F(Files, AProcessThatIsKilledWhileWritingLeavesTheOldFile) {
  folder.write("old", "before");
  const pid_t child = ::fork();
  if (child == 0) {
    // The system kills it at the thousandth byte.
    const rlimit small{.rlim_cur = 1000, .rlim_max = 1000};
    ::setrlimit(RLIMIT_FSIZE, &small);
    std::signal(SIGXFSZ, [](int /*signal*/) { std::raise(SIGKILL); });
    write({"old"}, std::string(2000, 'x'));
    ::_exit(0);
  }
  int status = 0;
  ASSERT_EQ(::waitpid(child, &status, 0), child);
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  EXPECT_EQ(folder.read("old"), "before");
}

TEST_F(Files, ReplacingKeepsLinksAndPermissions) {
  folder.write("target", "before");
  fs::permissions(folder / "target", fs::perms{0640});
  fs::create_symlink("target", folder / "link");
  fs::create_symlink("later", folder / "dangling");
  write({"link", "dangling"}, "after");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(folder.read("target"), "after");
  EXPECT_EQ(folder.read("later"), "after");
  EXPECT_EQ(fs::status(folder / "target").permissions(), fs::perms{0640});
}

TEST_F(Files, AReadOnlyFileIsNotReplaced) {
  if (::geteuid() == 0) GTEST_SKIP() << "root may write any file";
  folder.write("kept", "before");
  fs::permissions(folder / "kept", fs::perms::owner_read);
  EXPECT_REFUSED(write({"kept"}, "after"), "Permission denied", ErrorCode::io);
}

TEST_F(Files, PipesAreReadAndWrittenInPlace) {
  ASSERT_EQ(::mkfifo((folder / "pipe").c_str(), 0600), 0);
  std::string content;
  for (int k = 0; k < 50000; ++k) content += std::to_string(k);
  const std::jthread writer([&] { write({"pipe"}, content); });
  EXPECT_EQ(as_string(read_file(folder / "pipe")), content);
  EXPECT_TRUE(fs::is_fifo(folder / "pipe"));
}

TEST_F(Files, AnOpenDescriptorKeepsItsFile) {
  folder.write("log", "first ");
  const int descriptor = ::open((folder / "log").c_str(), O_WRONLY | O_APPEND);
  write({fmt::format("/dev/fd/{}", descriptor)}, "second");
  ::close(descriptor);
  EXPECT_EQ(folder.read("log"), "first second");
}

}  // namespace
}  // namespace ndops::test
