package org.ndops;

import java.util.List;

/** An input of a {@link Graph} or a {@link Model}. */
public final class Placeholder {
  private final String name;
  private final ValueType type;
  private final List<String> axisNames;
  private final boolean hasDefault;

  Placeholder(Packet packet) {
    name = packet.text();
    type = ValueType.read(packet);
    axisNames = packet.texts();
    hasDefault = packet.integer() != 0;
  }

  /** Returns the name by which a run feeds it. */
  public String name() {
    return name;
  }

  /** Returns what it accepts. */
  public ValueType type() {
    return type;
  }

  /** Returns what its axes stand for, such as "batch", for people only. It may be empty. */
  public List<String> axisNames() {
    return axisNames;
  }

  /** Returns whether a run may leave it out. */
  public boolean hasDefault() {
    return hasDefault;
  }

  /** Returns, say, "image: float32[?, 3]". */
  @Override
  public String toString() {
    return name + ": " + type;
  }
}
