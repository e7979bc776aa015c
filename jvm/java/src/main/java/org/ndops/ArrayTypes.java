package org.ndops;

/** Which Java arrays hold which dtypes. Unsigned and half types travel as their bits. */
final class ArrayTypes {
  private ArrayTypes() {}

  static void requireHolds(Class<?> elementType, DType dtype) {
    Class<?> usual = elementTypeOf(dtype);
    if (elementType != usual && !(elementType == char.class && dtype == DType.UINT16)) {
      throw NdopsException.invalid(dtype + " elements need a Java array of " + usual.getSimpleName()
          + ", not of " + elementType.getSimpleName() + "; the cast op converts them");
    }
  }

  private static Class<?> elementTypeOf(DType dtype) {
    return switch (dtype) {
      case BOOL -> boolean.class;
      case INT8, UINT8 -> byte.class;
      case INT16, UINT16, FLOAT16, BFLOAT16 -> short.class;
      case INT32, UINT32 -> int.class;
      case INT64, UINT64 -> long.class;
      case FLOAT32 -> float.class;
      case FLOAT64 -> double.class;
      case STRING -> String.class;
    };
  }
}
