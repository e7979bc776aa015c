#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ndops/error.h"
#include "ndops/function_ref.h"

namespace ndops::importer {

/// Thrown where a node needs a value that could not be imported. The cause is already on record,
/// so Problems::attempt() adds nothing for it.
struct FailedInput {};

/// Collects all that keeps a model from loading, so that its owner learns it in one go.
class Problems {
 public:
  /// `place` is a node or the like, such as "node 'conv1' (Conv)".
  void add(std::string_view place, std::string_view reason,
           ErrorCode code = ErrorCode::unsupported);

  /// Runs `action` and says whether it succeeded; an Error goes on record. After a failure the
  /// caller marks the node's outputs, so that reading them throws FailedInput, and carries on.
  bool attempt(std::string_view place, FunctionRef<void()> action);

  bool empty() const { return problems_.empty(); }

  /// Unless there are none, throws one Error with a line for each reason and its places.
  void refuse_if_any() const;

 private:
  struct Problem {
    std::string place;
    std::string reason;
  };

  std::vector<Problem> problems_;
  bool any_unsupported_ = false;
};

}  // namespace ndops::importer
