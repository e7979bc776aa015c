package org.ndops.generator;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes the Java API, the Kotlin API or the op reference from a catalogue of op descriptors. */
public final class Generator {
  private static final String USAGE =
      "usage: Generator java|kotlin|reference CATALOG FOLDER [PACKAGE.CLASS]";

  private Generator() {}

  /**
   * Takes what to write, the catalogue's path, the folder to write into and, for the catalogue of a
   * plug-in, the name of the class to make.
   */
  public static void main(String[] arguments) throws IOException {
    if (arguments.length != 3 && arguments.length != 4) {
      throw new IllegalArgumentException(USAGE);
    }
    List<OpDef> ops = CatalogReader.read(Files.readAllBytes(Path.of(arguments[1])));
    Path folder = Path.of(arguments[2]);
    Owner owner = arguments.length == 4 ? Owner.parse(arguments[3]) : Owner.OPS;
    Map<String, String> files = switch (arguments[0]) {
      case "java" -> JavaWriter.write(ops, owner);
      case "kotlin" -> KotlinWriter.write(ops, owner);
      case "reference" -> ReferenceWriter.write(ops);
      default -> throw new IllegalArgumentException(USAGE);
    };
    for (Map.Entry<String, String> file : files.entrySet()) {
      writeIfChanged(folder.resolve(file.getKey()), file.getValue());
    }
    // The classes of several plug-ins may share a folder.
    if (arguments[0].equals("java") && !owner.isCustom()) {
      removeStaleClasses(folder, files);
    }
  }

  /** An untouched file spares the compiler its work. */
  private static void writeIfChanged(Path file, String text) throws IOException {
    if (!Files.exists(file) || !Files.readString(file).equals(text)) {
      Files.createDirectories(file.toAbsolutePath().getParent());
      Files.writeString(file, text);
    }
  }

  /** Removes what an earlier run wrote for ops or enums that are gone. */
  private static void removeStaleClasses(Path folder, Map<String, String> current)
      throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".java")).toList()) {
        if (!current.containsKey(folder.relativize(file).toString())
            && Files.readString(file).startsWith("// " + Source.NOTICE)) {
          Files.delete(file);
        }
      }
    }
  }
}
