package org.ndops;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.ndops.DType.FLOAT32;
import static org.ndops.ValueType.UNKNOWN;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class GraphTest extends GraphScopedTest {
  @Test
  void theSameMethodsServeScopesAndGraphs() {
    assertTensor("float32[2]", largest(scope, floats(1, 5, 3)), 9, 5);
    assertTensor("float32[2]", compute(largest(graph, x), 1, 5, 3), 9, 5);
  }

  private static <V> V largest(Ops<V> ops, V input) {
    return ops.topK(ops.subtract(ops.multiply(2, input), 1), o -> o.k(2)).values();
  }

  @Test
  void describesItsValuesAndNodes() {
    Value sum = graph.reduceSum(x, o -> o.axes(graph.constant(0L)).keepDims(true));
    assertEquals(ValueType.of(FLOAT32, UNKNOWN), x.type());
    assertEquals("float32[?]", x.type().toString());
    assertEquals("reduce_sum: float32[...]", sum.toString());
    Node node = sum.node();
    assertEquals(List.of(x), node.inputs());
    assertEquals(List.of(sum), node.outputs());
    assertEquals(Map.of("axes", List.of(0L), "keep_dims", true), node.attributes());
    assertEquals(true, node.attribute("keep_dims"));
    assertEquals(0.25, graph.leakyRelu(x, o -> o.alpha(0.25)).node().attribute("alpha"));
    assertEquals(0L, graph.concat(List.of(x)).node().attribute("axis"));
    assertEquals("int8", graph.cast(x, DType.INT8).node().attribute("dtype"));
    assertEquals(Arrays.asList(x, null, sum), graph.clip(x, null, sum).node().inputs());
    assertRefused("colour", () -> node.attribute("colour"));
  }

  @Test
  void hasNamesMetadataAndText() {
    graph.setLabel("größe");
    Value doubled = graph.addOutput("y", graph.addName("twice", graph.add(x, x)));
    graph.putMetadata("classes", "a\0b");
    assertEquals(List.of("twice", "x", "y"), graph.names());
    assertEquals(List.of("y"), graph.outputs());
    assertEquals(doubled, graph.value("twice"));
    assertEquals("größe", doubled.node().label());
    assertEquals(Map.of("classes", "a\0b"), graph.metadata());
    assertTrue(graph.toText().contains("add("), graph.toText());
    assertTrue(graph.toGraphviz().startsWith("digraph"));
    assertRefused("twice", () -> graph.value("twise"));
    assertRefused("taken", () -> graph.addName("twice", x));
  }

  @Test
  void evaluatesWhatFollowsFromConstants() {
    Value known = graph.add(graph.constant(floats(1, 2)), 1);
    assertTensor("float32[2]", known.evaluate(scope).orElseThrow(), 2, 3);
    assertEquals(Optional.empty(), graph.add(x, known).evaluate(scope));
    scope.close();
    assertIllegal("scope is closed", () -> known.evaluate(scope));
  }

  @Test
  void variadicOutputsNeedACountUntilShapesAreKnown() {
    assertRefused("number of its outputs", () -> graph.unstack(x));
    assertEquals(2, graph.unstack(graph.constant(floats(1, 2))).size());
    assertEquals(3, graph.call("unstack", List.of(x), Map.of(), 3).size());
    assertRefused("3 are expected", () -> scope.unstack(floats(1, 2), o -> o.outputCount(3)));
    assertTensor("float32[]", compute(graph.unstack(x, o -> o.outputCount(2)).get(1), 4, 7), 7);
  }

  @Test
  void branches() {
    Value isPositive = graph.greater(graph.reduceSum(x), 0);
    graph.addOutput("y",
        graph.ifElse(isPositive, () -> List.of(x), () -> List.of(graph.square(x))).get(0));
    Model model = keep(Model.of(graph));
    assertTensor("float32[2]", model.run(scope, floats(3, -2)), 3, -2);
    assertTensor("float32[2]", model.run(scope, floats(-3, 2)), 9, 4);
  }

  @Test
  void loopsOverAList() {
    ListOps lists = graph.lists();
    Value powers = graph.whileLoop(List.of(x, lists.empty(FLOAT32)),
        state -> graph.less(lists.size(state.get(1)), 3),
        state -> List.of(graph.multiply(state.get(0), x), lists.append(state.get(1), state.get(0))))
        .get(1);
    assertEquals(ValueType.listOf(FLOAT32), powers.type());
    assertTensor("float32[3, 2]", compute(lists.stack(powers, 0), 2, 3), 2, 3, 4, 9, 8, 27);
  }

  @Test
  void listOpsTakeTheirArgumentsInOrder() {
    ListOps lists = graph.lists();
    Value one = graph.constant(1);
    Value list = lists.unstack(x, 0);
    list = lists.insert(list, one, graph.constant(9f));
    list = lists.erase(lists.set(list, graph.constant(0), lists.get(list, one)), one);
    Value order = graph.constant(own -> own.tensor(new int[] {2, 0, 1}));
    Value moved = lists.scatter(lists.empty(FLOAT32, graph.constant(3)), order, x);
    Value joined = lists.concat(lists.of(lists.gather(list, order), lists.stack(moved, 0),
        lists.get(lists.split(x, graph.constant(2), 0), one)), 0);
    assertTensor("float32[7]", compute(joined, 1, 2, 3), 3, 9, 2, 2, 3, 1, 3);
  }

  @Test
  void scans() {
    List<Value> results = graph.scan(List.of(graph.constant(0f)), List.of(x), step -> {
      Value sum = graph.add(step.get(0), step.get(1));
      return List.of(sum, sum);
    });
    assertTensor("float32[3]", compute(results.get(1), 1, 2, 3), 1, 3, 6);
  }

  @Test
  void includesAnotherGraph() {
    Graph other = keep(Graph.create());
    other.addOutput("out", other.neg(other.placeholder("in", FLOAT32, 2)));
    Value negated = graph.include(other, Map.of("in", x), "other/").get(0);
    other.close();
    assertEquals(negated, graph.value("other/out"));
    assertTensor("float32[2]", compute(negated, 1, 2), -1, -2);
    assertRefused("itself", () -> graph.include(graph, Map.of("x", x)));
    assertIllegal("closed", () -> graph.include(other, Map.of()));
  }

  @Test
  void refusesWhatMakesNoSense() {
    Graph other = keep(Graph.create());
    assertRefused("another graph", () -> other.neg(x));
    assertRefused("another graph", () -> other.addOutput("y", x));
    assertRefused("into", () -> graph.neg(x, o -> o.into(x)));
    assertRefused("missing", () -> graph.add(x, (Value) null));
    assertRefused("softmax", () -> graph.call("softmaks", List.of(x)));
    assertRefused("rank", () -> graph.placeholder("deep", FLOAT32, new long[40]));
    assertRefused("negative", () -> graph.placeholder("odd", FLOAT32, -7));
    assertRefused("constant()", () -> graph.add(graph.placeholder("any", ValueType.ANY), 1));
    assertThrows(NullPointerException.class, () -> graph.ifElse(x, () -> null, () -> null));
  }

  @Test
  void anExceptionInALoopBodyComesOutAndLeavesTheGraphUsable() {
    RuntimeException mine = new ArithmeticException();
    List<Value> inner = new ArrayList<>();
    assertSame(mine, assertThrows(ArithmeticException.class,
        () -> graph.whileLoop(List.of(x), state -> graph.less(state.get(0), 1), state -> {
          inner.add(graph.neg(state.get(0)));
          assertRefused("inside a branch or a loop", () -> Model.of(graph));
          assertRefused("inside a branch or a loop", graph::toText);
          throw mine;
        })));
    assertRefused("serves only there", () -> graph.neg(inner.get(0)));
    assertTensor("float32[1]", compute(graph.neg(x), 2), -2);
  }

  @Test
  void aClosedGraphThrows() {
    graph.constant(floats(1, 2));
    assertIllegal("closed", () -> graph.scan(List.of(), List.of(x), step -> {
      graph.close();
      return step;
    }));
    assertTrue(graph.isClosed());
    assertIllegal("closed", () -> graph.neg(x));
    assertIllegal("closed", x::type);
    assertIllegal("closed", () -> Model.of(graph));
  }

  @Test
  void threadsThatShareAGraphTakeTurns() throws Exception {
    Graph other = keep(Graph.create());
    Value input = other.addOutput("out", other.placeholder("in", FLOAT32, UNKNOWN));
    inParallel(4, thread -> {
      Value sum = x;
      for (int turn = 0; turn < 50; turn++) {
        Value before = graph.include(other, Map.of("in", sum)).get(0);
        Value isSmall = graph.less(graph.reduceSum(before), 1000);
        sum = graph.ifElse(isSmall, () -> List.of(graph.add(before, thread)), () -> List.of(x))
            .get(0);
        other.include(graph, Map.of("x", input));
      }
      graph.addName("sum" + thread, sum);
    });
    Map<String, Tensor> sums =
        keep(Model.of(graph)).run(scope, Map.of("x", floats(1)), List.of("sum1", "sum3"));
    assertTensor("float32[1]", sums.get("sum1"), 51);
    assertTensor("float32[1]", sums.get("sum3"), 151);
  }
}
