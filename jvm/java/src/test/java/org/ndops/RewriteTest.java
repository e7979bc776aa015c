package org.ndops;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.ndops.DType.FLOAT32;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

class RewriteTest extends GraphScopedTest {
  private static final Map<String, ValueType> TWO = Map.of("x", ValueType.of(FLOAT32, 2));

  /** Finds neg(neg(a)). */
  private final Pattern negations = negations();

  private Pattern negations() {
    try (Graph sketch = Graph.create()) {
      sketch.addOutput("out", sketch.neg(sketch.neg(sketch.placeholder("a", ValueType.ANY))));
      return keep(Pattern.of(sketch));
    }
  }

  /** Gives y = abs(neg(neg(x))), and calls {@code action} while it drops the negations. */
  private Model modelThatCalls(BiConsumer<Graph, Match> action) {
    if (graph.outputs().isEmpty()) {
      graph.addOutput("y", graph.abs(graph.neg(graph.neg(x))));
    }
    return keep(Model.of(graph, o -> o.rewrite(Rewrite.of("drop", negations, (lent, match) -> {
      action.accept(lent, match);
      return match.inputs();
    }))));
  }

  @Test
  void findsMatchesWithWildcards() {
    Value first = graph.leakyRelu(x, o -> o.alpha(0.5));
    Value inner = graph.exp(first);
    Value last = graph.addOutput("y", graph.neg(inner));

    Graph sketch = keep(Graph.create());
    Value leaky = sketch.leakyRelu(sketch.placeholder("a", ValueType.ANY));
    sketch.addOutput("out", sketch.neg(sketch.exp(leaky)));
    assertEquals(List.of(), keep(Pattern.of(sketch)).findMatches(graph));
    assertEquals(1, keep(Pattern.of(sketch, w -> w.anyArguments(leaky))).findMatches(graph).size());
    Pattern loose = keep(Pattern.of(sketch, w -> w.anyAttribute(leaky, "alpha")));
    sketch.close();

    Match match = loose.findMatches(graph).get(0);
    assertEquals(List.of(List.of(x), List.of(first), List.of(inner), List.of(last), List.of(last)),
        List.of(match.inputs(), match.firstNodes(), match.innerNodes(), match.lastNodes(),
            match.outputs()));
    assertEquals(List.of(first, x), List.of(match.get(leaky), match.get("a")));
    assertRefused("not one of the pattern's", () -> match.get(x));
    assertRefused("'b'", () -> match.get("b"));
    loose.close();
    assertIllegal("pattern is closed", () -> loose.findMatches(graph));
  }

  @Test
  void replacesUnlessGuardedOrDisabled() {
    graph.addOutput("y", graph.neg(graph.neg(x)));
    // Not equivalent, so that the results show whether it fired.
    Rewrite rewrite = Rewrite
        .of("mark", negations, (g, match) -> List.of(g.add(match.get("a"), 10)))
        .withGuard((g, match) -> match.get("a").type().shape().orElseThrow()[0] == 1
            ? Optional.of("too short") : Optional.empty());
    Model model = keep(Model.of(graph, o -> o.rewrite(rewrite)));
    Model without = keep(Model.of(graph, o -> o.rewrite(rewrite).disable("mark")));
    negations.close();
    assertTensor("float32[2]", model.run(scope, floats(1, 2)), 11, 12);
    assertTensor("float32[1]", model.run(scope, floats(1)), 1);
    assertTensor("float32[2]", without.run(scope, floats(1, 2)), 1, 2);
    assertEquals(1, model.explain(TWO).fired().get("mark"));
    assertEquals(List.of("node '': too short"),
        model.explain(Map.of("x", ValueType.of(FLOAT32, 1))).refusals().get("mark"));
    assertIllegal("pattern is closed", () -> Model.of(graph, o -> o.rewrite(rewrite)));
    assertTrue(Rewrite.builtInNames().contains("fold_constants"));
  }

  @Test
  void isCalledForEveryMatchOnTheThreadThatPlans() throws Exception {
    Value chain = x;
    for (int pair = 0; pair < 300; pair++) {
      chain = graph.abs(graph.neg(graph.neg(chain)));
    }
    graph.addOutput("y", chain);
    List<Thread> callers = new ArrayList<>();
    Model model = modelThatCalls((lent, match) -> callers.add(Thread.currentThread()));
    Thread planner = start(() -> {
      assertTensor("float32[1]", model.run(scope, floats(-2)), 2);
      return Thread.currentThread();
    }).get();
    assertEquals(300, callers.size());
    assertEquals(Set.of(planner), Set.copyOf(callers));
  }

  @Test
  void anExceptionComesOutOfTheRunAsItself() {
    List<RuntimeException> toThrow = new ArrayList<>(List.of(new ArithmeticException()));
    Model model = modelThatCalls((lent, match) -> {
      lent.constant(floats(1, 2));
      toThrow.forEach(failure -> {
        throw failure;
      });
    });
    assertSame(toThrow.get(0), assertThrows(Throwable.class, () -> model.run(scope, floats(-1))));
    assertSame(toThrow.get(0), assertThrows(Throwable.class, () -> model.explain(TWO)));
    toThrow.clear();
    assertTensor("float32[1]", model.run(scope, floats(-1)), 1);
  }

  @Test
  void reachesLoopBodiesAndMayAddBranches() {
    graph.addOutput("y", graph.scan(List.of(), List.of(x),
        slice -> List.of(graph.neg(graph.neg(slice.get(0))))).get(0));
    Rewrite rewrite = Rewrite.of("branch", negations, (lent, match) -> {
      Value a = match.get("a");
      return lent.ifElse(lent.less(a, 0), () -> List.of(lent.square(a)), () -> List.of(a));
    });
    Model model = keep(Model.of(graph, o -> o.rewrite(rewrite)));
    assertTensor("float32[2]", model.run(scope, floats(-3, 2)), 9, 2);

    RuntimeException mine = new ArithmeticException();
    Model failing = modelThatCalls((lent, match) -> {
      throw mine;
    });
    assertSame(mine, assertThrows(Throwable.class, () -> failing.run(scope, floats(1))));
  }

  @Test
  void aWrongReplacementIsRefused() {
    graph.addOutput("y", graph.neg(graph.neg(x)));
    Map<String, BiFunction<Graph, Match, List<Value>>> wrong = Map.of(
        "gives 0 values", (lent, match) -> List.of(),
        "by int32[]", (lent, match) -> List.of(lent.constant(1)),
        "another graph", (lent, match) -> List.of(x),
        "depends on itself", (lent, match) -> List.of(lent.abs(match.get("out"))));
    wrong.forEach((cause, replacement) -> {
      Rewrite bad = Rewrite.of("bad", negations, replacement);
      Model model = keep(Model.of(graph, o -> o.rewrite(bad)));
      assertRefused(cause, () -> model.run(scope, floats(1)));
    });
  }

  @Test
  void theLentGraphServesOnlyForNodesAndOnlyDuringTheCall() {
    List<Value> escaped = new ArrayList<>();
    Model model = modelThatCalls((lent, match) -> {
      escaped.forEach(old -> assertRefused("another graph", () -> lent.neg(old)));
      escaped.add(match.get("a"));
      assertRefused("inside a rewrite", () -> lent.placeholder("more", FLOAT32));
      assertRefused("inside a rewrite", () -> lent.addOutput("more", match.get("a")));
      assertRefused("inside a rewrite", () -> Model.of(lent));
      lent.close();
    });
    assertTensor("float32[1]", model.run(scope, floats(-1)), 1);
    assertTensor("float32[2]", model.run(scope, floats(-1, 2)), 1, 2);
    assertIllegal("only during the call", escaped.get(1)::type);

    Rewrite meddling = Rewrite.of("meddle", negations, (lent, match) -> match.inputs())
        .withGuard((lent, match) -> Optional.of(lent.neg(match.get("a")).toString()));
    Model guarded = keep(Model.of(graph, o -> o.rewrite(meddling)));
    assertRefused("a guard cannot change", () -> guarded.run(scope, floats(1)));
  }

  @Test
  void aRewriteMayCloseWhatItsRunUses() {
    Scope own = Scope.open();
    Tensor input = own.tensor(new float[] {-3});
    AtomicReference<Model> model = new AtomicReference<>();
    model.set(modelThatCalls((lent, match) -> {
      assertIllegal("applying it", () -> model.get().run(scope, floats(1, 2)));
      input.close();
      own.close();
      model.get().close();
    }));
    assertTrue(model.get().run(own, input).isClosed());
    assertIllegal("model is closed", () -> model.get().run(scope, floats(1)));
  }

  @Test
  void closingFromAnotherThreadWaitsForTheRun() throws Exception {
    Tensor input = floats(-3);
    List<Future<?>> closers = new ArrayList<>();
    AtomicReference<Model> model = new AtomicReference<>();
    model.set(modelThatCalls((lent, match) -> {
      closers.add(start(Executors.callable(model.get()::close)));
      closers.add(start(Executors.callable(input::close)));
      while (!model.get().isClosed() || !input.isClosed()) {
        Thread.yield();
      }
      assertFalse(closers.stream().anyMatch(Future::isDone));
    }));
    assertTensor("float32[1]", model.get().run(scope, input), 3);
    assertEquals(2, closers.size());
    for (Future<?> closer : closers) {
      closer.get();
    }
  }
}
