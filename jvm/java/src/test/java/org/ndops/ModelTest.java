package org.ndops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.ndops.DType.FLOAT32;
import static org.ndops.ValueType.UNKNOWN;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModelTest extends GraphScopedTest {
  /** Adds scaled = x * gain, with 2 as the default gain, and the output y = relu(scaled + 1). */
  private Graph layers() {
    Value gain = graph.placeholder("gain", ValueType.of(FLOAT32), List.of(), scope.scalar(2f));
    graph.setLabel("layer");
    Value scaled = graph.addName("scaled", graph.multiply(x, gain));
    graph.addOutput("y", graph.relu(graph.add(scaled, 1)));
    return graph;
  }

  @Test
  void takesInputsAndGivesOutputsByName() {
    Model model = keep(Model.of(layers()));
    graph.close();
    assertEquals("[x: float32[?], gain: float32[]]", model.placeholders().toString());
    assertTensor("float32[2]", model.run(scope, floats(1, -4)), 3, 0);
    Map<String, Tensor> results = model.run(scope,
        Map.of("x", floats(1, -4), "gain", scope.scalar(3f)), List.of("y", "scaled"));
    assertEquals(List.of("y", "scaled"), List.copyOf(results.keySet()));
    model.close();
    assertTensor("float32[2]", results.get("scaled"), 3, -12);
    scope.close();
    assertTrue(results.get("y").isClosed());
  }

  @Test
  void refusesBadRunsAndOptions() {
    Model model = keep(Model.of(layers()));
    assertRefused("no input 'z'", () -> model.run(scope, Map.of("z", floats(1))));
    assertRefused("must be float32[?]", () -> model.run(scope, scope.scalar(1)));
    assertRefused("'x' is needed", () -> model.run(scope, Map.of()));
    assertRefused("scaled", () -> model.run(scope, Map.of("x", floats(1)), List.of("scald")));
    assertRefused("wholly known", () -> model.explain(Map.of("x", x.type())));
    assertRefused("no rewrite", () -> Model.of(graph, o -> o.disable("nothing")));
    assertRefused("at least 1", () -> Model.of(graph, o -> o.maxPlans(0)));
    graph.addOutput("second", x);
    assertRefused("by name", () -> keep(Model.of(graph)).run(scope, floats(1)));
    model.close();
    assertIllegal("model is closed", () -> model.run(scope, floats(1)));
  }

  @Test
  void loadsFromPathsBytesAndStreams(@TempDir Path folder) throws IOException {
    float[] table = new float[700_000];
    table[table.length - 1] = 5;
    Value rows = graph.placeholder("rows", ValueType.of(FLOAT32, UNKNOWN), List.of("batch"),
        floats(1));
    graph.addOutput("y", graph.reduceSum(graph.multiply(x, graph.constant(floats(table)))));
    graph.addName("same", rows);
    graph.putMetadata("producer", "test");
    Path file = folder.resolve("model.ndg");
    graph.save(file);

    List<Graph> loaded = new ArrayList<>();
    try (InputStream stream = Files.newInputStream(file);
        FileSystem jar =
            FileSystems.newFileSystem(folder.resolve("a.jar"), Map.of("create", true))) {
      loaded.add(keep(Graph.load(file)));
      loaded.add(keep(Graph.load(Files.readAllBytes(file))));
      loaded.add(keep(Graph.load(stream)));
      loaded.add(keep(Graph.load(Files.copy(file, jar.getPath("inner.ndg")))));
      assertFails(ErrorCode.UNSUPPORTED, "file system", () -> graph.save(jar.getPath("b.ndg")));
    }
    for (Graph copy : loaded) {
      Model model = keep(Model.of(copy));
      assertEquals(Map.of("producer", "test"), model.metadata());
      assertEquals(List.of("batch"), model.placeholders().get(1).axisNames());
      assertTensor("float32[]", model.run(scope, floats(3)), 15);
    }
    assertTensor("float32[]", keep(Model.load(file)).run(scope, floats(2)), 10);
    assertFails(ErrorCode.IO, "absent.onnx", () -> Model.load(folder.resolve("absent.onnx")));
    assertRefused("empty", () -> Graph.load(InputStream.nullInputStream()));
  }

  @Test
  void runsFromManyThreadsWithChangingShapes() throws Exception {
    Model model = keep(Model.of(layers(), o -> o.maxPlans(2)));
    inParallel(4, thread -> {
      for (int turn = 0; turn < 200; turn++) {
        float[] values = new float[1 + turn % 3];
        Arrays.fill(values, thread + turn);
        try (Scope own = Scope.open(Device.CPU, 1)) {
          float[] results = model.run(own, own.tensor(values)).toFloatArray();
          Arrays.fill(values, 2 * (thread + turn) + 1);
          assertArrayEquals(values, results);
        }
      }
    });
  }

  @Test
  void profilesAndExplains() {
    Model model = keep(Model.of(layers(), o -> o.optimize(false)));
    Profile profile = model.profile(scope, Map.of("x", floats(1, 2)));
    assertTensor("float32[2]", profile.results().get("y"), 3, 5);
    assertEquals(List.of("multiply", "add", "relu"),
        profile.steps().stream().map(Profile.Step::op).toList());
    Profile.Step last = profile.steps().get(2);
    assertEquals(List.of("layer", ValueType.of(FLOAT32, 2), Device.CPU, 16L),
        List.of(last.label(), last.result(), last.device(), last.bytes()));
    assertTrue(last.startMillis() > profile.steps().get(0).startMillis());

    PlanReport plan = model.explain(Map.of("x", ValueType.of(FLOAT32, 100)));
    assertEquals(Map.of("add", 1L, "multiply", 1L, "relu", 1L), plan.opCounts());
    assertTrue(plan.arenaBytes() >= 400 && plan.toText().contains("float32[100]"), plan::toText);
  }

  @Test
  void runsOnTheEmulatedCardAndReportsWhatCannot() {
    Value bytes = graph.encodeImage(graph.reshape(graph.cast(x, DType.UINT8), 1, -1, 1));
    graph.addName("png", bytes);
    Model model = keep(Model.of(layers()));
    Device card = Device.cuda(0);
    Map<String, ValueType> types = Map.of("x", ValueType.of(FLOAT32, 2));
    assertEquals(List.of(), model.explain(types, List.of(), card).cpuNodes());
    String onCpu = model.explain(types, List.of("png"), card).cpuNodes().toString();
    assertTrue(onCpu.contains("encode_image"), onCpu);
    try (Scope there = Scope.open(card, 0)) {
      Tensor result = model.run(there, floats(1, -4));
      assertEquals(card, result.device());
      assertArrayEquals(new float[] {3, 0}, result.toFloatArray());
    }
  }
}
