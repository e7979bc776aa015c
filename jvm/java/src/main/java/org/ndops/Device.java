package org.ndops;

/** Where a tensor lives and where an op runs. */
public final class Device {
  private static final int CPU_TYPE = 0;
  private static final int CUDA_TYPE = 1;

  /** The host. */
  public static final Device CPU = new Device(CPU_TYPE, 0);

  final int type;
  final int index;

  Device(int type, int index) {
    this.type = type;
    this.index = index;
  }

  /** Returns the NVIDIA card with this index. Opening a scope checks that it can be used. */
  public static Device cuda(int index) {
    NativeLibrary.offerCuda();
    return new Device(CUDA_TYPE, index);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Device device && type == device.type && index == device.index;
  }

  @Override
  public int hashCode() {
    return 31 * index + type;
  }

  /** Returns "cpu" or, say, "cuda:0". */
  @Override
  public String toString() {
    return type == CPU_TYPE ? "cpu" : "cuda:" + index;
  }
}
