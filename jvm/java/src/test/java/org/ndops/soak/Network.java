package org.ndops.soak;

import java.util.List;
import java.util.Random;
import org.ndops.DType;
import org.ndops.Graph;
import org.ndops.Value;
import org.ndops.ValueType;

/**
 * One version of the soak's model, with its answers from plain loops: a convolution, a mean and a
 * dense layer, and then a loop that adds 1 for each of "turns".
 */
final class Network {
  static final int SIDE = 12;
  static final int CHANNELS = 8;
  static final int PIXEL_VALUES = SIDE * SIDE * CHANNELS;
  static final int CLASSES = 10;
  /** The pictures that requests choose from. */
  static final float[][] PICTURES = pictures(16);

  private static final int FILTERS = 32;

  private final int version;
  private final float[] filters;
  private final float[] weights;
  private final double[][] scores = new double[PICTURES.length][];

  Network(int version) {
    this.version = version;
    Random random = new Random(version);
    filters = uniform(random, 3 * 3 * CHANNELS * FILTERS);
    weights = uniform(random, FILTERS * CLASSES);
    for (int picture = 0; picture < PICTURES.length; picture++) {
      scores[picture] = classify(PICTURES[picture]);
    }
  }

  double score(int picture, int index, long turns) {
    return scores[picture][index] + turns;
  }

  Graph graph() {
    Graph graph = Graph.create();
    graph.putMetadata("version", Integer.toString(version));
    Value x = graph.placeholder("x", DType.FLOAT32, ValueType.UNKNOWN, SIDE, SIDE, CHANNELS);
    Value turns = graph.placeholder("turns", DType.INT64);
    Value maps = graph.conv2d(x, graph.constant(s -> s.tensor(filters, 3, 3, CHANNELS, FILTERS)));
    Value features = graph.reduceMean(graph.relu(maps), o -> o.axes(1, 2));
    Value y = graph.matmul(features, graph.constant(s -> s.tensor(weights, FILTERS, CLASSES)));
    graph.addOutput("y", graph.whileLoop(List.of(y, graph.constant(0L)),
        state -> graph.less(state.get(1), turns),
        state -> List.of(graph.add(state.get(0), 1), graph.add(state.get(1), 1))).get(0));
    return graph;
  }

  private double[] classify(float[] picture) {
    int side = SIDE - 2;
    double[] result = new double[CLASSES];
    for (int filter = 0; filter < FILTERS; filter++) {
      double feature = 0;
      for (int place = 0; place < side * side; place++) {
        feature += Math.max(convolve(picture, place / side, place % side, filter), 0);
      }
      for (int index = 0; index < CLASSES; index++) {
        result[index] += feature / (side * side) * weights[filter * CLASSES + index];
      }
    }
    return result;
  }

  private double convolve(float[] picture, int top, int left, int filter) {
    double sum = 0;
    for (int row = 0; row < 3; row++) {
      for (int tap = 0; tap < 3 * CHANNELS; tap++) {
        sum += (double) picture[((top + row) * SIDE + left) * CHANNELS + tap]
            * filters[(row * 3 * CHANNELS + tap) * FILTERS + filter];
      }
    }
    return sum;
  }

  private static float[][] pictures(int count) {
    Random random = new Random(-1);
    float[][] pictures = new float[count][];
    for (int picture = 0; picture < count; picture++) {
      pictures[picture] = uniform(random, PIXEL_VALUES);
    }
    return pictures;
  }

  private static float[] uniform(Random random, int count) {
    float[] values = new float[count];
    for (int index = 0; index < count; index++) {
      values[index] = random.nextFloat(-1, 1);
    }
    return values;
  }
}
