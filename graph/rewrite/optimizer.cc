#include "graph/rewrite/optimizer.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "core/left_out_ops.h"
#include "core/text.h"
#include "graph/match/matcher.h"
#include "graph/rewrite/passes.h"
#include "graph/rewrite/sketch.h"
#include "graph/value_type.h"

namespace ndops {
namespace graph {
namespace {

/// Rewrites may feed each other for ever. Stopping at any point leaves a right graph.
constexpr int kMaxRounds = 32;

struct Pass {
  std::string_view name;
  int64_t (*run)(Editor& graph);
};

constexpr Pass kFold{kFoldConstants, fold_constants};
constexpr Pass kMerge{"merge_common_nodes", merge_common_nodes};
constexpr Pass kSimplify{"simplify", simplify};
constexpr Pass kLower{"lower_convolutions", lower_convolutions};
constexpr Pass kTransposes{"cancel_transposes", cancel_transposes};
constexpr Pass kNest{"nest_concats", nest_concats};
constexpr Pass kChains{"fuse_elementwise", fuse_elementwise};

struct BuiltIns {
  BuiltIns() {
    add_activation_recognizers(recognizers);
    add_layer_norm_recognizers(recognizers);
    add_attention_recognizers(recognizers);
    add_layer_fusions(fusions);
    add_pooling_fusions(fusions);
  }

  /// Never destroyed, like the registry.
  static const BuiltIns& get() {
    static const auto* const all = new BuiltIns;
    return *all;
  }

  Rewrites recognizers;
  Rewrites fusions;
};

/// The rewriting of one graph, which is compact between any two calls.
class Session {
 public:
  Session(const Optimizer& optimizer, Graph& graph, bool keeps_refusals)
      : optimizer_(optimizer),
        graph_(graph),
        builder_(Builder::of(graph)),
        keeps_refusals_(keeps_refusals) {
    tidy();
  }

  /// Both say whether anything changed.
  bool apply(const Pass& pass) {
    if (!optimizer_.is_enabled(pass.name)) return false;
    const NodeId nodes_before = builder_.ir.node_count();
    Editor editor(builder_);
    int64_t fired = 0;
    try {
      fired = pass.run(editor);
    } catch (const LeftOutOp& missing) {
      // Each replacement so far is right by itself.
      if (keeps_refusals_) refusals_[std::string(pass.name)][kNoValue] = missing.what();
      tidy();
      return false;
    }
    if (fired > 0) entry(pass.name).fired += fired;
    if (fired > 0 || builder_.ir.node_count() > nodes_before) tidy();
    return fired > 0;
  }

  bool apply(const Rewrites& rewrites) {
    for (const Rewrite& rewrite : rewrites) refusals_.erase(rewrite.name);
    bool changed = false;
    for (const Rewrite& rewrite : rewrites) {
      if (!rewrite.replace || !optimizer_.is_enabled(rewrite.name)) continue;
      try {
        changed |= apply(rewrite);
      } catch (const LeftOutOp& missing) {
        if (keeps_refusals_) refusals_[rewrite.name][kNoValue] = missing.what();
        tidy();
      } catch (Error& error) {
        error.add_place(fmt::format("rewrite '{}'", rewrite.name));
        throw;
      }
    }
    return changed;
  }

  std::vector<RewriteReport> report() {
    for (const auto& [name, reasons] : refusals_) {
      for (const auto& [node, reason] : reasons) entry(name).refusals.push_back(reason);
    }
    return std::move(report_);
  }

 private:
  void tidy() {
    builder_.ir.compact();
    uses_.reset();
  }

  RewriteReport& entry(std::string_view name) {
    const auto found = std::ranges::find(report_, name, &RewriteReport::name);
    return found != report_.end() ? *found : report_.emplace_back(std::string(name));
  }

  bool apply(const Rewrite& rewrite) {
    Ir& ir = builder_.ir;
    const auto accepts = [&](const Match& match) {
      const Refusal refusal = rewrite.guard ? rewrite.guard(graph_, match) : Refusal();
      if (refusal && keeps_refusals_) {
        const ValueId result = match.outputs[0].graph.id;
        refusals_[rewrite.name][result] =
            fmt::format("node '{}': {}", ir.producer(result).label, *refusal);
      }
      return !refusal;
    };
    const std::vector<Match> matches = search(builder_, uses_ ? *uses_ : uses_.emplace(ir),
                                              PatternPlan::of(rewrite.pattern), accepts);
    for (const Match& match : matches) {
      builder_.label = ir.producer(match.outputs[0].graph.id).label;
      const ValueIds replacements = builder_.ids_of(rewrite.replace(graph_, match));
      REQUIRE_TRUE(builder_.names.empty(), "it may not add placeholders, names or outputs");
      REQUIRE_TRUE(replacements.size() == match.outputs.size(),
                   "it gives {} values for a pattern of {} outputs", replacements.size(),
                   match.outputs.size());
      for (size_t k = 0; k < replacements.size(); ++k) {
        const ValueType& old_type = ir.value(match.outputs[k].graph.id).type;
        const ValueType& new_type = ir.value(replacements[k]).type;
        REQUIRE_TRUE(implies(new_type, old_type), "it replaces {} by {}", old_type, new_type);
        ir.replace(match.outputs[k].graph.id, replacements[k]);
      }
    }
    if (matches.empty()) return false;
    entry(rewrite.name).fired += std::ssize(matches);
    tidy();
    return true;
  }

  const Optimizer& optimizer_;
  Graph& graph_;
  Builder& builder_;
  bool keeps_refusals_;
  std::optional<UseIndex> uses_;
  std::vector<RewriteReport> report_;
  /// Of each rewrite's latest round, by the value that a match would have replaced.
  std::map<std::string, std::map<ValueId, std::string>> refusals_;
};

template <class Round>
void repeat(const Round& round) {
  for (int count = 0; count < kMaxRounds && round(); ++count) {
  }
}

}  // namespace

Optimizer::Optimizer(ModelOptions options) : options_(std::move(options)) {
  for (const Rewrite& rewrite : options_.rewrites) {
    REQUIRE_TRUE(rewrite.replace != nullptr, "the rewrite '{}' has no replacement", rewrite.name);
  }
  for (const std::string& name : options_.disabled) {
    const std::vector<std::string> known = built_in_rewrites();
    REQUIRE_TRUE(std::ranges::count(known, name) > 0 ||
                     std::ranges::count(options_.rewrites, name, &Rewrite::name) > 0,
                 "no rewrite is called '{}'{}", name, suggest_nearest(name, known));
  }
}

bool Optimizer::is_enabled(std::string_view rewrite) const {
  return options_.optimize && std::ranges::count(options_.disabled, rewrite) == 0;
}

void Optimizer::optimize(Graph& graph, std::vector<RewriteReport>* report) const {
  Session session(*this, graph, report != nullptr);
  if (!options_.optimize) return;
  const BuiltIns& built_ins = BuiltIns::get();
  const auto clean_up = [&] {
    repeat([&] {
      session.apply(kFold);
      const bool merged = session.apply(kMerge);
      return session.apply(kSimplify) || merged;
    });
  };
  repeat([&] { return session.apply(options_.rewrites); });
  clean_up();
  session.apply(kLower);
  repeat([&] { return session.apply(built_ins.recognizers); });
  // Only once: where operands disagree, it adds permutations that it would move back again.
  session.apply(kTransposes);
  clean_up();
  repeat([&] {
    const bool recognized = session.apply(built_ins.recognizers);
    return session.apply(built_ins.fusions) || recognized;
  });
  clean_up();
  session.apply(kNest);
  if (session.apply(kChains)) session.apply(kFold);
  if (report != nullptr) *report = session.report();
}

}  // namespace graph

std::vector<std::string> built_in_rewrites() {
  using namespace graph;
  std::vector<std::string> names;
  for (const Pass& pass : {kFold, kMerge, kSimplify, kLower, kTransposes, kNest, kChains})
    names.emplace_back(pass.name);
  for (const Rewrites* rewrites : {&BuiltIns::get().recognizers, &BuiltIns::get().fusions}) {
    for (const Rewrite& rewrite : *rewrites) {
      if (std::ranges::count(names, rewrite.name) == 0) names.push_back(rewrite.name);
    }
  }
  return names;
}

}  // namespace ndops
