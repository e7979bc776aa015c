package org.ndops;

/** Keeps a call's tensors open for its length. The arrays must not change meanwhile. */
final class Pins implements AutoCloseable {
  /** Those of the inputs and then of the outputs, with 0 for each null. */
  final long[] handles;

  private final Object[] inputs;
  private final Object[] outputs;

  Pins(Object[] inputs, Object[] outputs) {
    this.inputs = inputs;
    this.outputs = outputs;
    handles = new long[inputs.length + outputs.length];
    try {
      for (int index = 0; index < handles.length; index++) {
        Tensor tensor = tensorAt(index);
        handles[index] = tensor == null ? 0 : tensor.pin();
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  @Override
  public void close() {
    for (int index = 0; index < handles.length; index++) {
      if (handles[index] != 0) {
        tensorAt(index).unpin();
      }
    }
  }

  private Tensor tensorAt(int index) {
    return (Tensor) (index < inputs.length ? inputs[index] : outputs[index - inputs.length]);
  }
}
