#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "ndops/c_api.h"
#include "ndops/op_def.h"
#include "op_catalog_generated.h"

namespace ndops {
namespace {

namespace schema = org::ndops::catalog;

std::string catalog_bytes() {
  ndops_bytes* bytes = nullptr;
  EXPECT_EQ(ndops_op_catalog(&bytes, nullptr), NDOPS_OK);
  std::string copy(ndops_bytes_data(bytes), ndops_bytes_size(bytes));
  ndops_bytes_release(bytes);
  return copy;
}

const schema::Op& described(const std::string& bytes, std::string_view name) {
  for (const schema::Op* op : *schema::GetCatalog(bytes.data())->ops()) {
    if (op->name()->string_view() == name) return *op;
  }
  fail(ErrorCode::internal, "the catalogue lacks {}", name);
}

TEST(Catalog, IsValidCompleteAndRepeatable) {
  const std::string bytes = catalog_bytes();
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  ASSERT_TRUE(schema::VerifyCatalogBuffer(verifier));
  EXPECT_EQ(schema::GetCatalog(bytes.data())->format_version(), 1U);
  EXPECT_EQ(schema::GetCatalog(bytes.data())->ops()->size(), all_ops().size());
  EXPECT_EQ(catalog_bytes(), bytes);
}

TEST(Catalog, DescribesPortsAttributesAndDevices) {
  const std::string bytes = catalog_bytes();
  const schema::Op& reshape = described(bytes, "reshape");
  EXPECT_TRUE(reshape.inputs()->Get(0)->viewed());
  EXPECT_TRUE(reshape.inputs()->Get(1)->sets_attribute());
  EXPECT_EQ(reshape.outputs()->Get(0)->same_dtype_as()->str(), "x");
  EXPECT_EQ(reshape.attributes()->Get(0)->type(), schema::AttrType::int_list);
  EXPECT_EQ(reshape.attributes()->Get(0)->default_value(), nullptr);
  EXPECT_EQ(reshape.devices()->Get(0)->str(), "cpu");

  const schema::Op& concat = described(bytes, "concat");
  EXPECT_EQ(concat.inputs()->Get(0)->arity(), schema::Arity::variadic);
  EXPECT_EQ(concat.attributes()->Get(0)->default_value()->integers()->Get(0), 0);
}

}  // namespace
}  // namespace ndops
