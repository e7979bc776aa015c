// Prints docs/coverage.md from the importers' tables.

#include <map>
#include <string>
#include <string_view>

#include "formats/onnx/node.h"
#include "formats/samediff/node.h"
#include "formats/tensorflow/node.h"

namespace {

template <class Rules>
void print_format(std::string_view title, std::string_view page, std::string_view remark) {
  std::map<std::string, std::string> by_family;
  for (const auto& [op, entry] : Rules::entries()) {
    std::string& ops = by_family[entry.family];
    ops += fmt::format("{}`{}`", ops.empty() ? "" : ", ", op);
  }
  fmt::print(
      "\n## {0}\n\n{1} names. {2} [{3}]({3}) has the limits.\n\n| Family | Ops |\n|---|---|\n",
      title, Rules::entries().size(), remark, page);
  for (const auto& [family, ops] : by_family) fmt::print("| {} | {} |\n", family, ops);
}

}  // namespace

int main() {
  fmt::print(
      "# What the importers cover\n\n"
      "`./dev generate` writes this page from the tables in `formats/*/rules/`, where each family "
      "is a file.\nA model with any other op, or with a mode of these that is not supported, is "
      "refused with a list of all such nodes.\n");
  print_format<ndops::onnx::Rules>("ONNX", "onnx.md", "Functions are read too.");
  print_format<ndops::tensorflow::Rules>("TensorFlow", "tensorflow.md",
                                         "Switch, Merge and the other ops of version 1 control "
                                         "flow are read too.");
  print_format<ndops::samediff::Rules>("SameDiff", "samediff.md",
                                       "A legacy op is listed by its kind and its function.");
}
