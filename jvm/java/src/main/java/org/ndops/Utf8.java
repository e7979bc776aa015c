package org.ndops;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Converts text, refusing what the JDK's shortcuts would silently replace. */
final class Utf8 {
  private Utf8() {}

  static byte[] encode(String text) {
    for (int index = 0; index < text.length(); index++) {
      if (Character.isSurrogate(text.charAt(index))) {
        if (!Character.isSupplementaryCodePoint(text.codePointAt(index))) {
          throw NdopsException.invalid("a string has an unpaired surrogate at index " + index);
        }
        index++;
      }
    }
    return text.getBytes(StandardCharsets.UTF_8);
  }

  /** For text that the C API reads up to the first NUL. */
  static byte[] encodeWithoutNul(String text) {
    if (text.indexOf('\0') >= 0) {
      throw NdopsException.invalid("'" + text.replace("\0", "\\0") + "' holds a NUL character");
    }
    return encode(text);
  }

  /** Packs names into one array, each before a NUL. */
  static byte[] encodeAll(List<String> names) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    for (String name : names) {
      packed.writeBytes(encodeWithoutNul(name));
      packed.write(0);
    }
    return packed.toByteArray();
  }

  static String decode(byte[] bytes) {
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new NdopsException(ErrorCode.INVALID_ARGUMENT, "a string is not valid UTF-8", e);
    }
  }
}
