// The codecs' archives were compiled for programs, so they expect `stderr` to be a variable of the
// file that they are linked into. The linker sends them to this copy. Our handlers keep them from
// ever printing.

#include <cstdio>

// NOLINTBEGIN(readability-identifier-naming): the linker sets these names.
extern "C" {
extern FILE* __real_stderr;
FILE* __wrap_stderr = nullptr;
}
// NOLINTEND(readability-identifier-naming)

/// The C++ library reads it too, in initialisers of the default priority.
[[gnu::constructor(101)]] static void copy_stderr() {
  __wrap_stderr = __real_stderr;
}
