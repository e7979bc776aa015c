#include "core/counted.h"
#include "core/slots/strings.h"

namespace ndops::cpu {
namespace {

/// Calls visit(text, place, piece) for each piece of each text.
void for_each_piece(const Tensor& texts, std::string_view delimiter,
                    FunctionRef<void(int64_t, int64_t, std::string_view)> visit) {
  for (int64_t text = 0; text < texts.size(); ++text) {
    std::string_view rest = texts.data<std::string>()[text];
    for (int64_t place = 0;; ++place) {
      const size_t end = rest.find(delimiter);
      visit(text, place, rest.substr(0, end));
      if (end == std::string_view::npos) break;
      rest.remove_prefix(end + delimiter.size());
    }
  }
}

void split_strings(const LaunchContext& /*context*/, const Tensor& texts,
                   std::string_view delimiter, FunctionRef<Tensor(int64_t)> allocate_pieces,
                   FunctionRef<Tensor(int64_t)> allocate_indices) {
  int64_t count = 0;
  for_each_piece(texts, delimiter, [&](int64_t, int64_t, std::string_view) { ++count; });
  const Tensor indices = allocate_indices(count);
  const Tensor pieces = allocate_pieces(count);
  int64_t* index = indices.mutable_data<int64_t>();
  std::string* next = pieces.mutable_data<std::string>();
  for_each_piece(texts, delimiter, [&](int64_t text, int64_t place, std::string_view piece) {
    for (int axis = texts.rank() - 1; axis >= 0; text /= texts.dim(axis--)) {
      index[axis] = text % texts.dim(axis);
    }
    index[texts.rank()] = place;
    index += texts.rank() + 1;
    assign_text(*next++, piece);
  });
}

}  // namespace

REGISTER_HELPER(helpers::split_strings, cpu, split_strings);

}  // namespace ndops::cpu
