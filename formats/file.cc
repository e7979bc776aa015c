#include "formats/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <list>
#include <system_error>

#include "ndops/file.h"

namespace ndops {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to(std::string_view action, int error_number = errno) {
  fail(ErrorCode::io, "cannot {} the file: {}", action,
       std::generic_category().message(error_number));
}

/// The system would take the name to end at a NUL, and so reach another file.
void require_plain_name(const fs::path& path) {
  REQUIRE_TRUE(!path.empty(), "the file's name is empty");
  REQUIRE_TRUE(path.native().find('\0') == std::string::npos, "a file's name cannot hold a NUL");
}

/// Owns a file descriptor, or the -1 of a failed open().
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (is_open()) ::close(number_);
  }

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }

 private:
  int number_;
};

Tensor read_to_end(const Descriptor& file) {
  constexpr int64_t kPipeCapacity = 1 << 16;
  struct stat status{};
  if (::fstat(file.number(), &status) != 0) fail_to("read");
  // The spare byte lets a regular file's end be seen without growing the buffer.
  Tensor buffer = Tensor::empty(
      DType::uint8, {status.st_size > 0 ? checked_add(status.st_size, 1) : kPipeCapacity});
  for (int64_t size = 0;;) {
    if (size == buffer.size()) {
      const Tensor larger = Tensor::empty(DType::uint8, {checked_multiply(size, 2)});
      std::memcpy(larger.mutable_bytes(), buffer.bytes(), size);
      buffer = larger;
    }
    const ssize_t count =
        ::read(file.number(), buffer.mutable_bytes() + size, buffer.size() - size);
    if (count == 0) return buffer.slice(0, 0, size);
    if (count > 0) {
      size += count;
    } else if (errno != EINTR) {
      fail_to("read");
    }
  }
}

void write_all(const Descriptor& file, std::span<const std::byte> bytes) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = ::write(file.number(), bytes.data() + done, bytes.size() - done);
    if (count >= 0) {
      done += count;
    } else if (errno != EINTR) {
      fail_to("write");
    }
  }
}

/// The regular file, which need not exist yet, that `path` leads to. Empty when it leads to
/// something that a rename must not replace: a device, a pipe, or an open descriptor such as
/// /dev/stdout, whose owner would be left holding the old file.
fs::path replaceable_file(fs::path path) {
  constexpr int kMaxLinks = 40;  // As the kernel.
  std::error_code error;
  for (int links = 0; links <= kMaxLinks; ++links) {
    const fs::path folder = fs::canonical(path.has_parent_path() ? path.parent_path() : ".", error);
    if (error) fail_to("write", error.value());
    if (folder.native().starts_with("/proc/")) return {};
    path = folder / path.filename();
    const fs::file_status status = fs::symlink_status(path, error);
    if (status.type() == fs::file_type::not_found || fs::is_regular_file(status)) return path;
    if (error) fail_to("write", error.value());
    if (fs::is_directory(status)) fail_to("write", EISDIR);
    if (!fs::is_symlink(status)) return {};
    path = folder / fs::read_symlink(path, error);
    if (error) fail_to("write", error.value());
  }
  fail_to("write", ELOOP);
}

/// One file on its way out. Unless it is published, it leaves nothing behind.
class PendingFile {
 public:
  using Producer = std::function<void(const ByteSink&)>;

  PendingFile(fs::path path, Producer produce)
      : path_(std::move(path)), produce_(std::move(produce)), target_(replaceable_file(path_)) {}
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile() {
    if (!temporary_.empty()) ::unlink(temporary_.c_str());
  }

  const fs::path& path() const { return path_; }
  const fs::path& target() const { return target_; }
  bool is_stream() const { return target_.empty(); }

  /// Writes a temporary file beside the target, as a rename cannot cross file systems.
  void stage() {
    struct stat old{};
    const bool replaces = ::stat(target_.c_str(), &old) == 0;
    // A rename asks only for the folder's permission, and would defeat a read-only file's.
    if (replaces && ::access(target_.c_str(), W_OK) != 0) fail_to("write");
    const Descriptor file(create_temporary(replaces ? 0600 : 0666));
    if (replaces) {
      // Best effort: only root may give a file away, and some file systems have no modes.
      [[maybe_unused]] const int ignored = ::fchown(file.number(), old.st_uid, old.st_gid);
      ::fchmod(file.number(), old.st_mode & 0777);
    }
    write_content(file);
    // Some file systems report a full disk only now.
    if (::fsync(file.number()) != 0 && errno != EINVAL) fail_to("write");
  }

  void stream() const {
    const Descriptor file(::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!file.is_open()) fail_to("write");
    write_content(file);
  }

  void publish() {
    if (::rename(temporary_.c_str(), target_.c_str()) != 0) fail_to("write");
    temporary_.clear();
  }

 private:
  void write_content(const Descriptor& file) const {
    produce_([&](std::span<const std::byte> bytes) { write_all(file, bytes); });
  }

  int create_temporary(mode_t mode) {
    static std::atomic<uint64_t> serial = 0;
    while (true) {
      fs::path name = target_.parent_path() / fmt::format(".ndops-{}-{}.tmp", ::getpid(), serial++);
      const int number = ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
      if (number >= 0) {
        temporary_ = std::move(name);
        return number;
      }
      if (errno != EEXIST) fail_to("write");
    }
  }

  fs::path path_;
  Producer produce_;
  fs::path target_;
  fs::path temporary_;
};

}  // namespace

Tensor checked_file_bytes(const Tensor& bytes) {
  REQUIRE_TRUE(bytes.defined(), "the file's bytes are an undefined tensor");
  REQUIRE_TRUE(bytes.dtype() == DType::uint8 && bytes.rank() == 1 && bytes.device().is_cpu(),
               "a file's bytes must be uint8 [size] on the CPU, got {} on {}", bytes.spec(),
               bytes.device());
  return bytes.contiguous();
}

Tensor read_file(const fs::path& path) {
  require_plain_name(path);
  return naming_file(path, [&] {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file.is_open()) fail_to("read");
    return read_to_end(file);
  });
}

FileBytes map_file(const fs::path& path) {
  require_plain_name(path);
  return naming_file(path, [&]() -> FileBytes {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status{};
    if (!file.is_open() || ::fstat(file.number(), &status) != 0) fail_to("read");
    const int64_t size = status.st_size;
    void* start = S_ISREG(status.st_mode) && size > 0
                      ? ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), 0)
                      : MAP_FAILED;
    if (start == MAP_FAILED) return {as_read_only(read_to_end(file))};
    const std::shared_ptr<void> mapping(start, [size](void* first) { ::munmap(first, size); });
    return {Tensor::wrap(start, DType::uint8, {size}, Access::read_only, [mapping] {}), true};
  });
}

void release_mapped_pages(std::string_view part) {
  const auto page = static_cast<size_t>(::sysconf(_SC_PAGESIZE));
  const size_t lead = -reinterpret_cast<uintptr_t>(part.data()) % page;
  if (part.size() < lead + page) return;
  ::madvise(const_cast<char*>(part.data()) + lead, (part.size() - lead) / page * page,
            MADV_DONTNEED);
}

Tensor as_read_only(const Tensor& tensor) {
  if (!tensor.is_writable() || tensor.dtype() == DType::string || tensor.size() == 0) return tensor;
  return Tensor::wrap(tensor.mutable_bytes(), tensor.dtype(), tensor.shape(), Access::read_only,
                      [tensor] {});
}

void write_file(const fs::path& path, FunctionRef<void(const ByteSink&)> produce) {
  require_plain_name(path);
  naming_file(path, [&] {
    PendingFile file(path, produce);
    if (file.is_stream()) return file.stream();
    file.stage();
    file.publish();
  });
}

void write_files(std::span<const FileContent> files) {
  std::list<PendingFile> pending;
  for (const FileContent& content : files) {
    require_plain_name(content.path);
    naming_file(content.path, [&] {
      PendingFile& file = pending.emplace_back(
          content.path, [bytes = checked_file_bytes(content.bytes)](const ByteSink& sink) {
            sink({bytes.bytes(), static_cast<size_t>(bytes.size())});
          });
      if (file.is_stream()) return;
      REQUIRE_TRUE(std::ranges::count(pending, file.target(), &PendingFile::target) == 1,
                   "the file is named twice, so one content would be lost");
      file.stage();
    });
  }
  // What goes to a stream cannot be taken back, so it waits until every file is staged.
  for (PendingFile& file : pending) {
    if (file.is_stream()) naming_file(file.path(), [&] { file.stream(); });
  }
  for (PendingFile& file : pending) {
    if (!file.is_stream()) naming_file(file.path(), [&] { file.publish(); });
  }
}

}  // namespace ndops
