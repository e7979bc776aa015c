package org.ndops;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Replaces each match of a pattern by something equivalent. A {@link Model} applies it whenever it
 * plans for new input shapes, on the thread that runs or explains it; an exception from the
 * functions comes out of that call as itself.
 *
 * <p>The graph that a function gets, and its values, serve only until the function returns.
 */
public final class Rewrite {
  final Pattern pattern;
  private final String name;
  private final BiFunction<Graph, Match, Optional<String>> guard;
  private final BiFunction<Graph, Match, List<Value>> replacement;

  private Rewrite(String name, Pattern pattern, BiFunction<Graph, Match, Optional<String>> guard,
      BiFunction<Graph, Match, List<Value>> replacement) {
    this.name = Objects.requireNonNull(name, "name");
    this.pattern = Objects.requireNonNull(pattern, "pattern");
    this.guard = Objects.requireNonNull(guard, "guard");
    this.replacement = Objects.requireNonNull(replacement, "replacement");
  }

  /**
   * Makes a rewrite.
   *
   * @param name for reports and for disabling it; several rewrites may share one
   * @param pattern must stay open until the models have been made
   * @param replacement adds ops and constants to the graph, and gives a value of the same type for
   *     each output of the match
   */
  public static Rewrite of(String name, Pattern pattern,
      BiFunction<Graph, Match, List<Value>> replacement) {
    return new Rewrite(name, pattern, (graph, match) -> Optional.empty(), replacement);
  }

  /** Returns the names of the rewrites that every model applies unless they are disabled. */
  public static List<String> builtInNames() {
    NativeLibrary.ensureLoaded();
    return new Packet(NativeGraphs.builtInRewrites()).texts();
  }

  /** Returns a copy whose guard gives the reason to leave a match alone, or nothing. */
  public Rewrite withGuard(BiFunction<Graph, Match, Optional<String>> guard) {
    return new Rewrite(name, pattern, guard, replacement);
  }

  /** Returns its name. */
  public String name() {
    return name;
  }

  /** Returns a new callback, for one model. */
  Callback callback() {
    return new Callback() {
      @Override
      Object answer(boolean isGuard, long lent, Packet arguments) {
        try (Graph graph = new Graph(lent, true)) {
          Match match = new Match(pattern, graph, arguments);
          return isGuard ? guard.apply(graph, match).map(Utf8::encodeWithoutNul).orElse(null)
              : graph.handlesOf(replacement.apply(graph, match));
        }
      }
    };
  }
}
