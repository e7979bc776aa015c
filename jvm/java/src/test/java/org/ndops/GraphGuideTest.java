package org.ndops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples of docs/jvm.md, with their results checked. */
class GraphGuideTest extends ScopedTest {
  @Test
  void buildsSavesAndRuns(@TempDir Path folder) {
    Path file = folder.resolve("centre.ndg");
    try (Graph graph = Graph.create()) {
      Value x = graph.placeholder("x", DType.FLOAT32, ValueType.UNKNOWN);
      Value mean = graph.addName("mean", graph.reduceMean(x));
      graph.addOutput("y", graph.multiply(graph.subtract(x, mean), 2));
      graph.save(file);
    }
    try (Model model = Model.load(file)) {
      Tensor x = scope.tensor(new float[] {1, 2, 6});
      assertArrayEquals(new float[] {-4, -2, 6}, model.run(scope, x).toFloatArray());
      assertTensor("float32[]", model.run(scope, Map.of("x", x), List.of("mean")).get("mean"), 3);
    }
  }

  @Test
  void rewrites() {
    try (Graph graph = Graph.create()) {
      Value x = graph.placeholder("x", DType.FLOAT32, 2);
      graph.addOutput("y", graph.multiply(x, x));
      try (Model model = withSquares(graph)) {
        assertEquals(Map.of("square", 1L), model.explain(Map.of()).opCounts());
      }
    }
  }

  private static Model withSquares(Graph graph) {
    try (Graph sketch = Graph.create()) {
      Value a = sketch.placeholder("a", ValueType.ANY);
      sketch.addOutput("product", sketch.multiply(a, a));
      try (Pattern product = Pattern.of(sketch)) {
        Rewrite square =
            Rewrite.of("square", product, (g, match) -> List.of(g.square(match.get(a))));
        return Model.of(graph, o -> o.rewrite(square));
      }
    }
  }
}
