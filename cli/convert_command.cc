#include "cli/commands.h"
#include "ndops/graph_file.h"

namespace ndops::cli {

void convert_command(const ConvertArguments& arguments) {
  REQUIRE_TRUE(arguments.output.ends_with(".ndg"), "{}: the output's name must end in .ndg",
               arguments.output);
  save_graph(load_graph(arguments.model), arguments.output);
}

}  // namespace ndops::cli
