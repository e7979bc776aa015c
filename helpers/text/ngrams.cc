#include "core/slots/ngrams.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/allocator.h"
#include "core/integer_math.h"

namespace ndops::cpu {
namespace {

/// The vocabulary as a trie, so that one walk from a token finds its n-grams of every length.
template <class Token>
class Trie final : public NgramCounter {
 public:
  Trie(const NgramSpec& spec, const Tensor& pool)
      : max_skip_(spec.max_length > 1 ? spec.max_skip : 0), binary_(spec.binary) {
    const Token* const tokens = pool.data<Token>();
    size_t number = 0;
    for (int64_t length = 1; length <= std::ssize(spec.starts); ++length) {
      const int64_t end = length < std::ssize(spec.starts) ? spec.starts[length] : pool.size();
      for (int64_t at = spec.starts[length - 1]; at < end; at += length, ++number) {
        if (length < spec.min_length || length > spec.max_length) continue;
        Node& node = insert({tokens + at, tokens + at + length});
        REQUIRE_TRUE(node.column < 0, "the n-gram at {} in the pool repeats an earlier one", at);
        node.column = spec.columns[number];
        if (!spec.weights.empty()) node.weight = spec.weights[number];
      }
    }
  }

  void run(const LaunchContext& context, const Tensor& tokens,
           const Tensor& counts) const override {
    constexpr int64_t kGrainTokens = 1024;
    const int64_t size = tokens.dim(1);
    const int64_t width = counts.dim(1);
    const auto count_rows = [&](int64_t begin, int64_t end) {
      const Scratch<double> sums(width);
      for (int64_t row = begin; row < end; ++row) {
        std::fill_n(sums.data(), width, 0.0);
        count(tokens.data<Token>() + row * size, size, sums.data());
        std::copy_n(sums.data(), width, counts.mutable_data<float>() + row * width);
      }
    };
    context.parallel_for(counts.dim(0), ceil_divide(kGrainTokens, size + 1), count_rows);
  }

 private:
  struct Node {
    std::unordered_map<Token, size_t> children;
    int64_t column = -1;
    double weight = 1;
  };

  Node& insert(std::span<const Token> ngram) {
    size_t node = 0;
    for (const Token& token : ngram) {
      node = nodes_[node].children.try_emplace(token, nodes_.size()).first->second;
      if (node == nodes_.size()) nodes_.emplace_back();
    }
    return nodes_[node];
  }

  void count(const Token* tokens, int64_t size, double* sums) const {
    for (int64_t skip = 0; skip <= std::min(max_skip_, size); ++skip) {
      for (int64_t first = 0; first < size; ++first) {
        const Node* node = nodes_.data();
        for (int64_t at = first; at < size; at += skip + 1) {
          const auto child = node->children.find(tokens[at]);
          if (child == node->children.end()) break;
          node = &nodes_[child->second];
          // A single token is the same for every skip, and counts once.
          if (node->column < 0 || (at == first && skip > 0)) continue;
          sums[node->column] = node->weight + (binary_ ? 0 : sums[node->column]);
        }
      }
    }
  }

  std::vector<Node> nodes_ = std::vector<Node>(1);
  int64_t max_skip_;
  bool binary_;
};

std::shared_ptr<const NgramCounter> prepare_ngram_counter(const LaunchContext& /*context*/,
                                                          const NgramSpec& spec,
                                                          const Tensor& pool) {
  if (pool.dtype() == DType::string) return std::make_shared<Trie<std::string>>(spec, pool);
  return std::make_shared<Trie<int64_t>>(spec, pool);
}

}  // namespace

REGISTER_HELPER(helpers::prepare_ngram_counter, cpu, prepare_ngram_counter);

}  // namespace ndops::cpu
