#include "core/counted.h"

#include <map>
#include <mutex>

namespace ndops {
namespace {

/// Kernels know only the addresses of their strings, so that is how the accounts are found.
struct TextAccounts {
  struct Account {
    const std::string* end;
    int64_t bytes = 0;
  };

  /// Never destroyed: tensors may be freed while the process exits.
  static TextAccounts& instance() {
    static auto* const accounts = new TextAccounts;
    return *accounts;
  }

  /// Null for a string that is in no tensor.
  Account* of(const std::string* element) {
    const std::lock_guard lock(mutex);
    const auto after = by_first.upper_bound(element);
    if (after == by_first.begin()) return nullptr;
    Account& account = std::prev(after)->second;
    return std::less()(element, account.end) ? &account : nullptr;
  }

  std::mutex mutex;
  std::map<const std::string*, Account> by_first;
};

}  // namespace

void assign_text(std::string& element, std::string_view text) {
  if (text.size() <= element.capacity()) {
    element = text;
    return;
  }
  TextAccounts& accounts = TextAccounts::instance();
  if (TextAccounts::Account* account = accounts.of(&element)) {
    const auto growth = static_cast<int64_t>(text.size() - element.capacity());
    charge_bytes(growth);
    const std::lock_guard lock(accounts.mutex);
    account->bytes += growth;
  }
  element = std::string(text);  // Growing in place would take more room than was charged.
}

void open_text_account(const std::string* first, int64_t count) {
  TextAccounts& accounts = TextAccounts::instance();
  const std::lock_guard lock(accounts.mutex);
  accounts.by_first.emplace(first, TextAccounts::Account{first + count});
}

void close_text_account(const std::string* first) noexcept {
  TextAccounts& accounts = TextAccounts::instance();
  const std::lock_guard lock(accounts.mutex);
  refund_bytes(accounts.by_first.extract(first).mapped().bytes);
}

}  // namespace ndops
