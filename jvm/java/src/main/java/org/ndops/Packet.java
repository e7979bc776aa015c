package org.ndops;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** Reads, in order, the numbers, texts and lists that jvm/jni/packet.cc has written. */
final class Packet {
  private final ByteBuffer bytes;

  Packet(byte[] bytes) {
    this.bytes = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
  }

  long integer() {
    return bytes.getLong();
  }

  double real() {
    return bytes.getDouble();
  }

  /** A model file may hold any bytes where text belongs, and must not be unreadable for that. */
  String text() {
    byte[] text = new byte[(int) integer()];
    bytes.get(text);
    return new String(text, StandardCharsets.UTF_8);
  }

  /** The list cannot be changed, and may hold nulls. */
  <T> List<T> list(Function<Packet, T> item) {
    List<T> items = new ArrayList<>();
    for (long left = integer(); left > 0; left--) {
      items.add(item.apply(this));
    }
    return Collections.unmodifiableList(items);
  }

  List<String> texts() {
    return list(Packet::text);
  }

  /** An input that was left out is null. */
  List<Value> values(Graph graph) {
    return list(Packet::integer).stream()
        .map(handle -> handle == 0 ? null : new Value(graph, handle)).toList();
  }
}
