#include "core/spare_memory.h"

#include <unordered_set>
#include <utility>
#include <vector>

namespace ndops {
namespace {

struct Offers {
  /// Never destroyed: models may be freed while the process exits.
  static Offers& instance() {
    static auto* const offers = new Offers;
    return *offers;
  }

  std::mutex mutex;
  std::unordered_set<const SpareMemory*> all;
};

}  // namespace

SpareMemory::SpareMemory(std::function<std::shared_ptr<void>()> surrender)
    : surrender_(std::move(surrender)) {
  Offers& offers = Offers::instance();
  const std::lock_guard lock(offers.mutex);
  offers.all.insert(this);
}

SpareMemory::~SpareMemory() {
  Offers& offers = Offers::instance();
  const std::lock_guard lock(offers.mutex);
  offers.all.erase(this);
}

void SpareMemory::free_all() {
  // Destroyed after the lock has gone, since an owner may hold other offers.
  std::vector<std::shared_ptr<void>> owners;
  Offers& offers = Offers::instance();
  const std::lock_guard lock(offers.mutex);
  owners.reserve(offers.all.size());
  for (const SpareMemory* offer : offers.all) owners.push_back(offer->surrender_());
}

void SpareMemory::make_room(int64_t bytes, const MemoryStats& stats,
                            std::unique_lock<std::mutex>& lock) {
  if (bytes <= stats.budget_bytes - stats.live_bytes || bytes > stats.budget_bytes) return;
  lock.unlock();
  free_all();
  lock.lock();
}

}  // namespace ndops
