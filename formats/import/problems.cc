#include "formats/import/problems.h"

#include <map>

#include "core/text.h"

namespace ndops::importer {

void Problems::add(std::string_view place, std::string_view reason, ErrorCode code) {
  problems_.push_back({std::string(place), std::string(reason)});
  any_unsupported_ |= code == ErrorCode::unsupported;
}

bool Problems::attempt(std::string_view place, FunctionRef<void()> action) {
  try {
    action();
    return true;
  } catch (const FailedInput&) {
    if (empty()) fail(ErrorCode::internal, "{} lacks an input for no known reason", place);
  } catch (const Error& error) {
    // The nodes that follow would only meet it again.
    if (error.code() == ErrorCode::out_of_memory || error.code() == ErrorCode::limit_exceeded)
      throw;
    add(place, error.what(), error.code());
  }
  return false;
}

void Problems::refuse_if_any() const {
  if (empty()) return;
  constexpr size_t kPlacesShown = 5;
  std::vector<std::string_view> reasons;
  std::map<std::string_view, std::vector<std::string>> places;
  for (const auto& [place, reason] : problems_) {
    if (places[reason].empty()) reasons.push_back(reason);
    places[reason].push_back(place);
  }
  std::string text = "the model cannot be loaded:";
  for (const std::string_view reason : reasons) {
    std::vector<std::string>& list = places[reason];
    if (const size_t count = list.size(); count > kPlacesShown + 1) {
      list.resize(kPlacesShown);
      list.push_back(fmt::format("{} more", count - kPlacesShown));
    }
    text += fmt::format("\n  {}: {}", list_in_words(list, "and"), reason);
  }
  fail(any_unsupported_ ? ErrorCode::unsupported : ErrorCode::invalid_argument, "{}", text);
}

}  // namespace ndops::importer
