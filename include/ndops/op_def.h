#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ndops/attribute.h"
#include "ndops/device.h"

namespace ndops {

class HelperSlotBase;
class Kernel;
class OpContext;
class PrepareContext;
class ShapeContext;

/// How an input or output holds pictures, so that tools can fit an image file to it.
enum class Layout : uint8_t {
  any,      ///< No rule: [H, W] if grey, else [H, W, C].
  nhw,      ///< One-channel images: [H, W] or [N, H, W].
  hwc,      ///< [H, W, C], even when grey.
  nhwc,     ///< [N, H, W, C].
  encoded,  ///< The bytes of an image file, not decoded: uint8 [size].
};

enum class Arity : uint8_t {
  required,
  optional,  ///< Inputs only; they follow the required ones.
  variadic,  ///< One or more tensors; only the last input or output.
};

/// An input or an output.
struct PortDef {
  std::string name{};
  std::string doc{};
  Arity arity = Arity::required;
  Layout layout = Layout::any;
  DTypeSet dtypes{};
  /// The input whose dtype this port always has, if any.
  std::string same_dtype_as{};
  /// Inputs only: its values stand in for the attribute of the same name, so the shape function
  /// depends on them.
  bool sets_attribute = false;
  /// Inputs only: the first output may be this very tensor, which saves a copy.
  bool in_place = false;
  /// Inputs only: the outputs may be views of it.
  bool viewed = false;
  /// Inputs only: the prepare step reads its values, so a prepared op holds it as a constant.
  bool prepared = false;
  /// Inputs only: only its dtype and shape are read, so a graph need not compute it.
  bool spec_only = false;
  /// Outputs only: the implementation can write it with any strides.
  bool any_strides = false;
};

struct AttrDef {
  std::string name{};
  std::string doc{};
  AttrType type = AttrType::integer;
  /// Absent when the attribute is required.
  std::optional<AttrValue> default_value{};
  /// The values allowed; empty allows all.
  std::vector<AttrValue> choices{};
  /// For a choice among strings, the name of its enum in Java and Kotlin.
  std::string enum_name{};
};

/// All that is declared about an op. The registry keeps it for the life of the process.
struct NDOPS_API OpDef {
  std::string name{};
  std::vector<std::string> aliases{};
  std::string family{};
  std::string doc{};
  std::vector<PortDef> inputs{};
  std::vector<AttrDef> attributes{};
  std::vector<PortDef> outputs{};

  /// Each element of the output depends only on the same element of each broadcast input.
  bool elementwise = false;
  /// Swapping the first two inputs changes nothing.
  bool commutative = false;

  /// The slots and the other ops that the implementation calls.
  std::vector<const HelperSlotBase*> helpers{};
  std::vector<std::string> parts{};

  void (*infer_shapes)(ShapeContext&) = nullptr;
  std::shared_ptr<const Kernel> (*prepare)(PrepareContext&) = nullptr;
  void (*run)(OpContext&) = nullptr;

  /// Whether all its helpers and parts have kernels for `device`, be there one here or not.
  bool runs_on(DeviceType device) const;
};

/// The op with this name or alias. For an unknown name, the error suggests the nearest.
NDOPS_API const OpDef& find_op(std::string_view name);

/// Every op, sorted by name.
NDOPS_API std::vector<const OpDef*> all_ops();

}  // namespace ndops
