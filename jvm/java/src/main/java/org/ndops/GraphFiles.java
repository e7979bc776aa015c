package org.ndops;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads and writes model files. Loading returns a new native graph. */
final class GraphFiles {
  /** A stream is read in parts, since it may hold more than a Java array does. */
  private static final int PART_BYTES = 1 << 20;

  private GraphFiles() {}

  static long load(Path path) {
    NativeLibrary.ensureLoaded();
    if (isNative(path)) {
      return NativeGraphs.load(Utf8.encodeWithoutNul(path.toString()));
    }
    try (InputStream stream = Files.newInputStream(path)) {
      return load(stream);
    } catch (IOException e) {
      throw new NdopsException(ErrorCode.IO, path.toUri() + ": cannot be read: " + e, e);
    }
  }

  static long load(byte[] bytes) {
    try (Scope scope = Scope.open()) {
      return load(scope.tensor(DType.UINT8, bytes));
    }
  }

  static long load(InputStream stream) throws IOException {
    try (Scope scope = Scope.open()) {
      List<Tensor> parts = new ArrayList<>();
      byte[] part;
      do {
        part = stream.readNBytes(PART_BYTES);
        parts.add(scope.tensor(DType.UINT8, part));
      } while (part.length == PART_BYTES);
      Tensor whole = scope.concat(parts);
      parts.forEach(Tensor::close);
      return load(whole);
    }
  }

  static void save(long graph, Path path) {
    if (!isNative(path)) {
      throw new NdopsException(ErrorCode.UNSUPPORTED,
          path.toUri() + ": a graph can be saved only in the default file system", null);
    }
    NativeGraphs.save(graph, Utf8.encodeWithoutNul(path.toString()));
  }

  private static long load(Tensor bytes) {
    try (Pins pins = new Pins(new Object[] {bytes}, Arguments.NONE)) {
      return NativeGraphs.loadBytes(pins.handles[0]);
    }
  }

  /** Returns false for, say, a path inside a jar. */
  private static boolean isNative(Path path) {
    return path.getFileSystem() == FileSystems.getDefault();
  }
}
