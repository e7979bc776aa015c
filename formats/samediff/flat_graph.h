#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/import/model_file.h"
#include "ndops/attribute.h"

// A SameDiff file as plain structs, whose texts and arrays are views of its bytes.

namespace ndops::samediff {

/// (producer, output index). Stored variables and nodes share one range of producers.
using Id = std::pair<int32_t, int32_t>;

struct StoredArray {
  IntList shape_info{};
  std::string_view bytes{};
  int dtype = 0;
  bool is_big_endian = false;
};

enum class Role : int8_t { trainable, constant, result, placeholder };

struct Variable {
  Id id{};
  std::string_view name{};
  int dtype = 0;
  Role role = Role::trainable;
  std::optional<IntList> shape{};
  std::optional<StoredArray> value{};
  std::vector<std::string_view> controls{};
};

/// All but the last two are legacy ops, which are known by their type and a number.
enum class OpType : int8_t {
  transform_float = 0,
  transform_same = 1,
  transform_bool = 2,
  transform_strict = 3,
  transform_any = 4,
  reduce_float = 5,
  reduce_same = 6,
  reduce_long = 7,
  reduce_bool = 8,
  index_reduce = 9,
  scalar = 10,
  scalar_bool = 11,
  broadcast = 12,
  broadcast_bool = 13,
  pairwise = 14,
  pairwise_bool = 15,
  reduce_pair = 16,
  summary = 17,
  random = 20,
  custom = 21,
  logic = 119,
};

inline bool is_transform(OpType type) {
  return type >= OpType::transform_float && type <= OpType::transform_any;
}

struct Operation {
  int32_t id = 0;
  std::string_view name{};
  std::string_view op_name{};
  OpType type = OpType::custom;
  int64_t number = 0;
  std::vector<Id> inputs{};
  std::vector<std::string_view> control_nodes{};
  std::vector<std::string_view> control_variables{};
  std::vector<std::string_view> output_names{};
  IntList output_dtypes{};

  // Its positional arguments.
  IntList integers{};
  FloatList floats{};
  IntList bools{};
  IntList dtypes{};
  IntList axes{};
  std::optional<StoredArray> scalar{};

  // Its properties that hold one value.
  std::map<std::string_view, double> numbers{};
  std::map<std::string_view, std::string_view> texts{};
};

struct FlatGraph {
  std::vector<Variable> variables{};
  std::vector<Operation> operations{};
  std::vector<std::string_view> losses{};
  std::string_view training_config{};
};

/// Verifies the bytes first. They must be aligned to 8.
FlatGraph parse_flat_graph(std::string_view bytes);

/// Refuses the types that ndops lacks.
DType dtype_from_number(int64_t number);

/// An array without elements has `empty_dtype` if that is given, since its own may be wrong.
Tensor to_tensor(const importer::ModelFile& file, const StoredArray& array, int empty_dtype = 0);

}  // namespace ndops::samediff
