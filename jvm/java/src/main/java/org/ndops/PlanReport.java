package org.ndops;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** How a {@link Model} would run. */
public final class PlanReport {
  private record Tally(String name, long count, List<String> refusals) {
    Tally(Packet packet) {
      this(packet.text(), packet.integer(), packet.texts());
    }
  }

  private final String text;
  private final String graphviz;
  private final List<Tally> ops;
  private final List<Tally> rewrites;
  private final List<String> cpuNodes;
  private final long arenaBytes;

  PlanReport(Packet packet) {
    text = packet.text();
    graphviz = packet.text();
    ops = packet.list(Tally::new);
    rewrites = packet.list(Tally::new);
    cpuNodes = packet.texts();
    arenaBytes = packet.integer();
  }

  /** Returns the graph after the rewrites, as {@link Graph#toText} gives it. */
  public String toText() {
    return text;
  }

  /** Returns the same in Graphviz's language. */
  public String toGraphviz() {
    return graphviz;
  }

  /** Returns how many nodes of each op that graph has, those of sub-graphs included. */
  public Map<String, Long> opCounts() {
    return byName(ops, Tally::count);
  }

  /** Returns how often each rewrite fired, of those that fired or refused a match. */
  public Map<String, Long> fired() {
    return byName(rewrites, Tally::count);
  }

  /** Returns, for the same rewrites, the node and the reason of each match that was refused. */
  public Map<String, List<String>> refusals() {
    return byName(rewrites, Tally::refusals);
  }

  /** Returns the nodes that cannot run on the card that was asked for, and so run on the CPU. */
  public List<String> cpuNodes() {
    return cpuNodes;
  }

  /** Returns the memory for intermediate values that each concurrent run takes. */
  public long arenaBytes() {
    return arenaBytes;
  }

  @Override
  public String toString() {
    return "ops %s, rewrites %s, on the CPU instead %s, %d bytes of arena"
        .formatted(opCounts(), fired(), cpuNodes, arenaBytes);
  }

  private static <T> Map<String, T> byName(List<Tally> tallies, Function<Tally, T> part) {
    Map<String, T> parts = new LinkedHashMap<>();
    tallies.forEach(tally -> parts.put(tally.name, part.apply(tally)));
    return Collections.unmodifiableMap(parts);
  }
}
