package org.ndops;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Packs a call's attributes into one array, which the JNI code points into without parsing values.
 *
 * <p>Each is four ints (kind, count, bytes of name, bytes of value), a name that ends in NUL, and
 * the value. Names and values are padded to whole words.
 */
final class AttributeEncoder {
  static final byte[] NONE = {};

  // The C API's NDOPS_ATTR_ constants.
  private static final int TEXT = 0;
  private static final int BOOL = 1;
  private static final int INT = 2;
  private static final int FLOAT = 3;
  private static final int INTS = 4;
  private static final int FLOATS = 5;

  private static final int HEADER_BYTES = 4 * Integer.BYTES;

  private byte[] encoded = NONE;

  private AttributeEncoder() {}

  static byte[] encode(Arguments<?> arguments) {
    Object[] attributes = arguments.attributes();
    AttributeEncoder encoder = new AttributeEncoder();
    for (int place = 0; place < attributes.length; place += 2) {
      encoder.add((String) attributes[place], attributes[place + 1]);
    }
    return encoder.encoded;
  }

  /** Reads a name and a value that the native code has sent back. */
  static Map.Entry<String, Object> read(Packet packet) {
    return Map.entry(packet.text(), switch ((int) packet.integer()) {
      case BOOL -> packet.list(Packet::integer).get(0) != 0;
      case INT -> packet.list(Packet::integer).get(0);
      case FLOAT -> packet.list(Packet::real).get(0);
      case INTS -> packet.list(Packet::integer);
      case FLOATS -> packet.list(Packet::real);
      default -> packet.text();
    });
  }

  private void add(String name, Object value) {
    if (Numbers.isInteger(value)) {
      append(name, INT, 1).putLong(((Number) value).longValue());
    } else if (Numbers.isFloating(value)) {
      append(name, FLOAT, 1).putDouble(((Number) value).doubleValue());
    } else if (value instanceof Boolean flag) {
      append(name, BOOL, 1).putLong(flag ? 1 : 0);
    } else if (value instanceof long[] numbers) {
      append(name, INTS, numbers.length).asLongBuffer().put(numbers);
    } else if (value instanceof double[] numbers) {
      append(name, FLOATS, numbers.length).asDoubleBuffer().put(numbers);
    } else if (value instanceof String || value instanceof Enum || value instanceof Window
        || value instanceof Padding) {
      byte[] text = Utf8.encode(value.toString());
      append(name, TEXT, text.length).put(text);
    } else {
      add(name, widen(name, value));
    }
  }

  /** Turns the other kinds of list into a long[] or a double[]. */
  private static Object widen(String name, Object value) {
    if (value instanceof int[] numbers) {
      return Arrays.stream(numbers).asLongStream().toArray();
    }
    if (value instanceof float[] numbers) {
      return IntStream.range(0, numbers.length).mapToDouble(index -> numbers[index]).toArray();
    }
    if (value instanceof List<?> list) {
      if (list.stream().allMatch(Numbers::isInteger)) {
        return list.stream().mapToLong(item -> ((Number) item).longValue()).toArray();
      }
      if (list.stream().allMatch(item -> Numbers.isInteger(item) || Numbers.isFloating(item))) {
        return list.stream().mapToDouble(item -> ((Number) item).doubleValue()).toArray();
      }
    }
    throw NdopsException.invalid("the attribute " + name + " must be a boolean, number, string,"
        + " enum, window, padding or list of numbers, got a " + value.getClass().getTypeName());
  }

  /** Adds an attribute, and returns where its value goes. */
  private ByteBuffer append(String name, int kind, int count) {
    byte[] nameText = Utf8.encodeWithoutNul(name);
    long nameBytes = wholeWords(nameText.length + 1L);
    long valueBytes = wholeWords(kind == TEXT ? count : (long) count * Long.BYTES);
    int start = encoded.length;
    int end = Math.toIntExact(start + HEADER_BYTES + nameBytes + valueBytes);
    encoded = Arrays.copyOf(encoded, end);
    return ByteBuffer.wrap(encoded).order(ByteOrder.nativeOrder()).position(start)
        .putInt(kind).putInt(count).putInt((int) nameBytes).putInt((int) valueBytes).put(nameText)
        .position(start + HEADER_BYTES + (int) nameBytes);
  }

  private static long wholeWords(long bytes) {
    return (bytes + Long.BYTES - 1) & -Long.BYTES;
  }
}
