#pragma once

#include <type_traits>
#include <utility>

namespace ndops {

template <class Signature>
class FunctionRef;

/// A borrowed callable, for parameters: it must not outlive what it was made from.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class Function>
    requires(!std::is_same_v<Function, FunctionRef> &&
             std::is_invocable_r_v<Result, const Function&, Args...>)
  FunctionRef(const Function& function)
      : function_(&function), call_([](const void* erased, Args... args) -> Result {
          return (*static_cast<const Function*>(erased))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(function_, std::forward<Args>(args)...); }

 private:
  const void* function_;
  Result (*call_)(const void*, Args...);
};

}  // namespace ndops
