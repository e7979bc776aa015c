package org.ndops.spark;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.GenericRowWithSchema;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.ndops.DType;
import org.ndops.Scope;
import org.ndops.Tensor;
import scala.collection.Seq;
import scala.collection.mutable.ArraySeq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Converts between Spark's values and tensors. A malformed value is an illegal argument.
 *
 * <p>Spark hands the objects of one function straight to the next. So this takes every form that
 * Spark accepts, and gives the forms that Spark itself would.
 */
final class Cells {
  private static final String[] TENSOR_FIELDS = {"shape", "values"};
  private static final Map<DType, DataType> ELEMENT_TYPES = Map.of(
      DType.BOOL, DataTypes.BooleanType, DType.INT8, DataTypes.ByteType,
      DType.INT16, DataTypes.ShortType, DType.INT32, DataTypes.IntegerType,
      DType.INT64, DataTypes.LongType, DType.FLOAT32, DataTypes.FloatType,
      DType.FLOAT64, DataTypes.DoubleType, DType.STRING, DataTypes.StringType);

  private Cells() {}

  /** Returns the type of a column of such tensors. */
  static StructType tensorType(DType dtype) {
    return new StructType()
        .add(TENSOR_FIELDS[0], DataTypes.createArrayType(DataTypes.LongType, false), false)
        .add(TENSOR_FIELDS[1], dtype == DType.UINT8 ? DataTypes.BinaryType
            : DataTypes.createArrayType(ELEMENT_TYPES.get(widened(dtype)), false), false);
  }

  /** Returns whether {@link #toTensor} takes this type. */
  static boolean holdsTensors(DataType type) {
    if (type instanceof StructType struct) {
      return Arrays.equals(struct.fieldNames(), TENSOR_FIELDS)
          && struct.fields()[0].dataType() instanceof ArrayType sizes
          && List.of(DataTypes.IntegerType, DataTypes.LongType).contains(sizes.elementType())
          && dtypeOf(struct.fields()[1].dataType()) != null;
    }
    return dtypeOf(type) != null;
  }

  static Tensor toTensor(Scope scope, DataType type, Object cell) {
    if (type instanceof StructType struct) {
      Row tensor = (Row) nonNull(cell);
      long[] shape =
          listOf(tensor.get(0)).stream().mapToLong(size -> ((Number) nonNull(size)).longValue())
              .toArray();
      Tensor values = toTensor(scope, struct.fields()[1].dataType(), tensor.get(1));
      if (Arrays.stream(shape).anyMatch(size -> size < 0)) {
        throw new IllegalArgumentException(Arrays.toString(shape) + " is no shape");
      }
      return scope.reshape(values, shape);
    }
    if (type.equals(DataTypes.BinaryType)) {
      return scope.tensor(DType.UINT8, (byte[]) nonNull(cell));
    }
    List<Object> level = List.of(nonNull(cell));
    List<Long> shape = new ArrayList<>();
    for (DataType inner = type; inner instanceof ArrayType array; inner = array.elementType()) {
      shape.add(level.isEmpty() ? 0L : listOf(level.get(0)).size());
      level = flatten(level, shape.get(shape.size() - 1));
    }
    return tensorOf(scope, dtypeOf(type), level, shape.stream().mapToLong(size -> size).toArray());
  }

  /**
   * Gives numbers the dtype that a placeholder wants, since Spark has few of them: floats are
   * rounded, and integers must fit. Anything else, bytes too, is left for the model to refuse.
   */
  static Tensor convert(Scope scope, Tensor cell, DType wanted) {
    DType given = cell.dtype();
    if (given == wanted || given == DType.UINT8 || !isNumber(given) || !isNumber(wanted)
        || given.isFloating() && !wanted.isFloating()) {
      return cell;
    }
    Tensor converted = scope.cast(cell, wanted);
    if (!wanted.isFloating()) {
      // A negative number survives the way through uint64 and back, but must not pass.
      Tensor fits = wanted == DType.UINT64 ? scope.greaterEqual(cell, 0)
          : scope.equal(cell, converted);
      if (!scope.reduceAll(fits).toBooleanArray()[0]) {
        throw new IllegalArgumentException("it holds a number that " + wanted + " cannot");
      }
    }
    return converted;
  }

  /** Returns a value of {@code type}, which is the tensor's {@link #tensorType}. */
  static Row fromTensor(Scope scope, Tensor tensor, StructType type) {
    DType dtype = widened(tensor.dtype());
    Tensor wide = dtype == tensor.dtype() ? tensor : scope.cast(tensor, dtype);
    Object values = switch (dtype) {
      case BOOL -> wide.toBooleanArray();
      case INT8, UINT8 -> wide.toByteArray();
      case INT16 -> wide.toShortArray();
      case INT32 -> wide.toIntArray();
      case INT64 -> wide.toLongArray();
      case FLOAT32 -> wide.toFloatArray();
      case FLOAT64 -> wide.toDoubleArray();
      default -> wide.toStringArray();
    };
    Object[] fields =
        {ArraySeq.make(tensor.shape()), dtype == DType.UINT8 ? values : ArraySeq.make(values)};
    return new GenericRowWithSchema(fields, type);
  }

  /** Returns the smallest dtype that Spark has and that holds all values of this one. */
  private static DType widened(DType dtype) {
    return switch (dtype) {
      case UINT16 -> DType.INT32;
      case UINT32 -> DType.INT64;
      case FLOAT16, BFLOAT16 -> DType.FLOAT32;
      default -> dtype;
    };
  }

  private static boolean isNumber(DType dtype) {
    return dtype != DType.BOOL && dtype != DType.STRING;
  }

  /** Returns that of binary, of a scalar or of arrays nested around one, and else null. */
  private static DType dtypeOf(DataType type) {
    DataType element = type;
    while (element instanceof ArrayType array) {
      element = array.elementType();
    }
    for (Map.Entry<DType, DataType> entry : ELEMENT_TYPES.entrySet()) {
      if (entry.getValue().equals(element)) {
        return entry.getKey();
      }
    }
    return type.equals(DataTypes.BinaryType) ? DType.UINT8 : null;
  }

  private static List<Object> flatten(List<Object> arrays, long length) {
    List<Object> elements = new ArrayList<>();
    for (Object array : arrays) {
      List<?> items = listOf(array);
      if (items.size() != length) {
        throw new IllegalArgumentException(
            "its arrays have the unequal lengths " + length + " and " + items.size());
      }
      items.forEach(item -> elements.add(nonNull(item)));
    }
    return elements;
  }

  private static Tensor tensorOf(Scope scope, DType dtype, List<Object> elements, long[] shape) {
    int count = elements.size();
    return switch (dtype) {
      case BOOL -> scope.tensor(filled(new boolean[count], elements), shape);
      case INT8 -> scope.tensor(filled(new byte[count], elements), shape);
      case INT16 -> scope.tensor(filled(new short[count], elements), shape);
      case INT32 -> scope.tensor(elements.stream().mapToInt(x -> (Integer) x).toArray(), shape);
      case INT64 -> scope.tensor(elements.stream().mapToLong(x -> (Long) x).toArray(), shape);
      case FLOAT32 -> scope.tensor(floats(elements), shape);
      case FLOAT64 -> scope.tensor(elements.stream().mapToDouble(x -> (Double) x).toArray(), shape);
      default -> scope.tensor(elements.toArray(String[]::new), shape);
    };
  }

  private static float[] floats(List<Object> elements) {
    float[] values = new float[elements.size()];
    for (int index = 0; index < values.length; index++) {
      values[index] = (Float) elements.get(index);
    }
    return values;
  }

  /** Reflection is slow, so this serves only the rare types. */
  private static <A> A filled(A array, List<Object> elements) {
    for (int index = 0; index < elements.size(); index++) {
      Array.set(array, index, elements.get(index));
    }
    return array;
  }

  private static List<?> listOf(Object array) {
    if (nonNull(array) instanceof List<?> list) {
      return list;
    }
    Seq<?> items = array instanceof Seq<?> seq ? seq : ArraySeq.make(array);
    return CollectionConverters.asJava(items);
  }

  private static Object nonNull(Object value) {
    if (value == null) {
      throw new IllegalArgumentException("it is or holds null");
    }
    return value;
  }
}
