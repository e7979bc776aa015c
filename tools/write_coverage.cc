// Prints docs/coverage.md from the importers' tables, and what libnd4j has that ndops has not.

#include <map>
#include <string>
#include <string_view>
#include <utility>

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

/// tools/check_catalogue.py fails if a name is neither an op's nor here.
constexpr std::pair<std::string_view, std::string_view> kLeftOut[] = {
    {"broadcastgradientargs", "libnd4j reserves the name, but has no kernel for it."},
    {"get_seed", "There is no global generator: each [random op](random.md) takes its seed."},
    {"hashcode", "Its value is a detail of libnd4j's own hashing, with no meaning elsewhere."},
    {"order", "It changes only the layout in memory. `permute` gives a view in any order."},
    {"set_seed", "As `get_seed`."},
    {"split_string", "libnd4j's kernel is empty. `string_split` does the job."},
    {"where_np",
     "It is three ops by its operands: `nonzero`, `select` and `scatter_nd_update`. SameDiff "
     "files may use it."},
};

void print_libnd4j() {
  fmt::print(
      "\n## libnd4j's names\n\n"
      "Each forward op of libnd4j is an [op](ops.md) of that name or alias, except for control "
      "flow and lists, which [graphs](graphs.md) have, and the ops for word vectors, t-SNE and "
      "gradient compression. So is each legacy transform and reduction that has a name in Java, "
      "except for derivatives. Attributes have names instead of positions, and their defaults and "
      "the order of the inputs may differ; [samediff.md](samediff.md) lists the names whose "
      "results do. These are left out:\n\n| Name | Why |\n|---|---|\n");
  for (const auto& [name, reason] : kLeftOut) fmt::print("| `{}` | {} |\n", name, reason);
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
  print_libnd4j();
}
