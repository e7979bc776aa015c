package org.ndops.generator;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ndops.catalog.Attr;
import org.ndops.catalog.Catalog;
import org.ndops.catalog.FormatVersion;
import org.ndops.catalog.Op;
import org.ndops.catalog.Port;
import org.ndops.catalog.Value;

/** Reads a catalogue of op descriptors. */
final class CatalogReader {
  private static final long NEWEST_VERSION = FormatVersion.v1;
  /** The root's offset and the file identifier. */
  private static final int HEADER_BYTES = 8;

  private CatalogReader() {}

  static List<OpDef> read(byte[] bytes) throws IOException {
    ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    if (bytes.length < HEADER_BYTES || !Catalog.CatalogBufferHasIdentifier(buffer)) {
      throw new IOException("not an op catalogue: it lacks the identifier NDOC");
    }
    try {
      Catalog catalog = Catalog.getRootAsCatalog(buffer);
      long version = catalog.formatVersion();
      if (version > NEWEST_VERSION) {
        throw new IOException("the catalogue has format version " + version + ", but this generator"
            + " reads up to " + NEWEST_VERSION + "; use the generator of the ndops that wrote it");
      }
      if (version < FormatVersion.v1) {
        throw new IOException("the catalogue is damaged: it has no format version");
      }
      return list(catalog.opsLength(), index -> op(catalog.ops(index)));
    } catch (RuntimeException e) {
      // FlatBuffers for Java has no verifier, but every read is bounds-checked.
      throw new IOException("the catalogue is damaged or cut short", e);
    }
  }

  private static OpDef op(Op op) {
    return new OpDef(op.name(), list(op.aliasesLength(), op::aliases), op.family(), op.doc(),
        list(op.inputsLength(), place -> port(place, op.inputs(place))),
        list(op.attributesLength(), index -> attribute(op.attributes(index))),
        list(op.outputsLength(), place -> port(place, op.outputs(place))),
        list(op.devicesLength(), op::devices));
  }

  private static OpDef.Port port(int place, Port port) {
    return new OpDef.Port(place, port.name(), port.doc(), OpDef.Arity.values()[port.arity()],
        port.layout(), list(port.dtypesLength(), port::dtypes), port.sameDtypeAs(),
        port.setsAttribute(), port.inPlace(), port.viewed(), port.prepared());
  }

  private static OpDef.Attribute attribute(Attr attr) {
    return new OpDef.Attribute(attr.name(), attr.doc(), OpDef.Type.values()[attr.type()],
        Optional.ofNullable(attr.defaultValue()).map(CatalogReader::value),
        list(attr.choicesLength(), index -> attr.choices(index).text()), attr.enumName());
  }

  private static OpDef.Value value(Value value) {
    return new OpDef.Value(value.text(), list(value.integersLength(), value::integers),
        list(value.floatsLength(), value::floats));
  }

  private static <T> List<T> list(int size, IntFunction<T> item) {
    // Not toList(), which would allocate for a damaged size before any read could fail.
    return IntStream.range(0, size).mapToObj(item).collect(Collectors.toUnmodifiableList());
  }
}
