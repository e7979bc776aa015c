package org.ndops.generator;

import static java.util.stream.Collectors.toMap;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.flatbuffers.FlatBufferBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ndops.catalog.Catalog;
import org.ndops.generator.OpDef.Arity;
import org.ndops.generator.OpDef.Attribute;
import org.ndops.generator.OpDef.Port;

/** What the generated code does is tested in the modules that compile it. */
class GeneratorTest {
  private static final Path CATALOG =
      Path.of(System.getProperty("ndops.root"), "generated/op_catalog.ndoc");

  private static byte[] emptyCatalog(long version) {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    int ops = Catalog.createOpsVector(builder, new int[0]);
    Catalog.finishCatalogBuffer(builder, Catalog.createCatalog(builder, version, ops));
    return builder.sizedByteArray();
  }

  private static void assertRefused(String cause, byte[] bytes) {
    String message = assertThrows(IOException.class, () -> CatalogReader.read(bytes)).getMessage();
    assertTrue(message.contains(cause), message);
  }

  private static Port port(int place, String name, Arity arity) {
    return new Port(place, name, "", arity, "any", List.of("float32"), "", false, false, false,
        name.equals("weights"));
  }

  private static OpDef op(String name, List<Port> inputs, Attribute... attributes) {
    return new OpDef(name, List.of(), "family", "", inputs, List.of(attributes),
        List.of(port(0, "y", Arity.REQUIRED)), List.of());
  }

  private static List<String> publicDeclarations(OpDef op) {
    return JavaWriter.write(List.of(op), Owner.OPS).values().stream().flatMap(String::lines)
        .filter(line -> line.contains("public ")).toList();
  }

  @Test
  void writesMethodsFromTheCataloguesOfEveryRelease() throws IOException {
    try (Stream<Path> files =
        Files.walk(Path.of(System.getProperty("ndops.root"), "tests_cpu/stored"))) {
      List<Path> catalogs = files.filter(file -> file.toString().endsWith(".ndoc")).toList();
      assertFalse(catalogs.isEmpty());
      for (Path catalog : catalogs) {
        List<OpDef> ops = CatalogReader.read(Files.readAllBytes(catalog));
        assertTrue(ops.size() > 400, catalog.toString());
        ops.forEach(op -> assertFalse(publicDeclarations(op).isEmpty(), op.name()));
      }
    }
  }

  @Test
  void readsOnlyCataloguesOfAKnownVersion() throws IOException {
    assertEquals(List.of(), CatalogReader.read(emptyCatalog(1)));
    assertRefused("format version 2", emptyCatalog(2));
    assertRefused("no format version", emptyCatalog(0));
    assertRefused("identifier", new byte[3]);
    assertRefused("identifier", new byte[64]);
    byte[] whole = Files.readAllBytes(CATALOG);
    assertRefused("cut short", Arrays.copyOf(whole, whole.length / 2));
  }

  @Test
  void anOpThatGainsOptionsKeepsEveryDeclaration() {
    Port x = port(0, "x", Arity.REQUIRED);
    Port weights = port(1, "weights", Arity.REQUIRED);
    Attribute sizes =
        new Attribute("sizes", "", OpDef.Type.INT_LIST, Optional.empty(), List.of(), "");
    Attribute gain = new Attribute("gain", "", OpDef.Type.INT,
        Optional.of(new OpDef.Value("1", List.of(1L), List.of())), List.of(), "");
    List<String> before = publicDeclarations(op("layer", List.of(x, weights), sizes));
    List<String> after = publicDeclarations(
        op("layer", List.of(x, weights, port(2, "bias", Arity.OPTIONAL)), gain, sizes));
    assertTrue(after.containsAll(before) && after.size() > before.size());
  }

  @Test
  void manyRequiredAttributesGoAllAsValuesOrAllAsTensors() throws IOException {
    Map<String, Integer> mixes = CatalogReader.read(Files.readAllBytes(CATALOG)).stream()
        .collect(toMap(OpDef::name, op -> Signature.ofCall(op).requiredAttributes().size()));
    assertEquals(8, mixes.get("lin_space"));
    assertEquals(2, mixes.get("mel_weight_matrix"));
  }

  @Test
  void takenNamesGetASuffix() {
    assertEquals(List.of("equalsOp", "whileOp", "closeOp", "inOp", "scanOp", "conv2dTranspose"),
        Stream.of("equals", "while", "close", "in", "scan", "conv2d_transpose")
            .map(name -> Names.method(op(name, List.of()))).toList());
  }

  @Test
  void removesItsOwnStaleFilesOnly(@TempDir Path folder) throws IOException {
    Path stale = Files.writeString(folder.resolve("Gone.java"), new Source().toString());
    Path foreign = Files.writeString(folder.resolve("Kept.java"), "class Kept {}");
    Generator.main(new String[] {"java", CATALOG.toString(), folder.toString()});
    assertFalse(Files.exists(stale));
    assertTrue(Files.exists(foreign) && Files.exists(folder.resolve("org/ndops/Ops.java")));
  }
}
