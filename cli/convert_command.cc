#include "cli/commands.h"

namespace ndops::cli {

void convert_command(const ConvertArguments& arguments) {
  fail(ErrorCode::unsupported, "{}: this build cannot write .ndg files", arguments.output);
}

}  // namespace ndops::cli
