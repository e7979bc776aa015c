package org.ndops;

import java.util.List;
import java.util.Map;

/** The results of a run, and what each node cost. */
public final class Profile {
  private final Map<String, Tensor> results;
  private final List<Step> steps;

  /**
   * What one node cost. It may gain components, so only the library should make one.
   *
   * @param label the node's
   * @param op its op's name
   * @param algorithm how a prepared op computes, such as "winograd_4x4"; else empty
   * @param result the type of its first output
   * @param device where it ran
   * @param startMillis since the run began
   * @param durationMillis how long it took
   * @param flops those that the op's definition implies; 0 if they are not counted
   * @param bytes the size of its inputs and outputs
   */
  public record Step(String label, String op, String algorithm, ValueType result, Device device,
      double startMillis, double durationMillis, long flops, long bytes) {
    static Step read(Packet packet) {
      return new Step(packet.text(), packet.text(), packet.text(), ValueType.read(packet),
          new Device((int) packet.integer(), (int) packet.integer()), packet.real(), packet.real(),
          packet.integer(), packet.integer());
    }
  }

  Profile(Map<String, Tensor> results, List<Step> steps) {
    this.results = results;
    this.steps = steps;
  }

  /** Returns what the run computed, by name. */
  public Map<String, Tensor> results() {
    return results;
  }

  /** Returns the nodes in the order in which they ran, without those that only take views. */
  public List<Step> steps() {
    return steps;
  }
}
