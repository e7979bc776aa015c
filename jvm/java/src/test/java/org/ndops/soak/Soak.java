package org.ndops.soak;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.ndops.Graph;
import org.ndops.Model;
import org.ndops.ModelHolder;
import org.ndops.Ndops;

/** A service under load while its model is reloaded, and requests are closed and cancelled. */
final class Soak {
  private static final int THREADS = 16;
  /** The first requests warm up the JVM and malloc, so a short soak cannot judge the memory. */
  private static final int LEAST_REQUESTS_FOR_FLAT_MEMORY = 50_000;
  private static final double MOST_GROWTH_MIB = 2;

  final ExecutorService workers = Executors.newFixedThreadPool(THREADS);
  final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  final ModelHolder holder;

  private final int requests;
  private final Path folder;
  private final Network[] versions;
  /** At each reload. */
  private final double[] residentMib;
  private final AtomicInteger started = new AtomicInteger();
  private final AtomicInteger reloaded = new AtomicInteger();
  private final Map<String, LongAdder> outcomes = new ConcurrentSkipListMap<>();

  private Soak(int requests, int reloads, Path folder) throws IOException {
    this.requests = requests;
    this.folder = folder;
    versions = new Network[reloads + 1];
    Arrays.setAll(versions, Network::new);
    residentMib = new double[reloads];
    holder = ModelHolder.of(load(0));
  }

  /** Takes the numbers of requests and of reloads, and a folder for the model files. */
  public static void main(String[] arguments) throws Exception {
    // The safety net must not hide a leak.
    Ndops.traceLeaks(Soak::abort);
    try {
      new Soak(Integer.parseInt(arguments[0]), Integer.parseInt(arguments[1]),
          Path.of(arguments[2])).run();
    } catch (Throwable failure) {
      abort(failure);
    }
  }

  static void require(boolean condition, String failure) {
    if (!condition) {
      throw new AssertionError(failure);
    }
  }

  Network networkOf(Model model) {
    return versions[Integer.parseInt(model.metadata().get("version"))];
  }

  private static void abort(Throwable failure) {
    failure.printStackTrace();
    Runtime.getRuntime().halt(1);
  }

  private void run() throws Exception {
    List<Callable<Void>> clients = new ArrayList<>();
    for (int seed = 0; seed < THREADS; seed++) {
      Client client = new Client(this, seed);
      clients.add(() -> serve(client));
    }
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    for (Future<Void> client : threads.invokeAll(clients)) {
      client.get();
    }
    holder.close();
    for (ExecutorService pool : List.of(threads, workers, timer)) {
      pool.shutdown();
      require(pool.awaitTermination(1, TimeUnit.HOURS), "a run is left");
    }
    report();
  }

  private Void serve(Client client) throws Exception {
    int period = requests / residentMib.length;
    for (int number = started.getAndIncrement(); number < requests;
        number = started.getAndIncrement()) {
      if (number % period == period / 2 && number / period < residentMib.length) {
        reload(number / period);
      }
      outcomes.computeIfAbsent(client.request(), outcome -> new LongAdder()).increment();
    }
    return null;
  }

  private void reload(int index) throws IOException {
    residentMib[index] = readResidentMib();
    holder.swap(load(index + 1));
    reloaded.incrementAndGet();
    if (index % 10 == 9) {
      Ndops.trimMemory();
    }
  }

  /** From a mapped file or from bytes, and with fewer plans than shapes or with more, by turns. */
  private Model load(int version) throws IOException {
    Path file = folder.resolve(version + ".ndg");
    try (Graph graph = versions[version].graph()) {
      graph.save(file);
    }
    try (Graph graph = version % 2 == 0 ? Graph.load(file) : Graph.load(Files.readAllBytes(file))) {
      return Model.of(graph, o -> o.maxPlans(version % 5 == 4 ? 5 : 64));
    }
  }

  private void report() {
    System.out.printf("%d requests on %d threads, %d reloads%n",
        outcomes.values().stream().mapToLong(LongAdder::sum).sum(), THREADS, reloaded.get());
    outcomes.forEach((outcome, count) -> System.out.printf("%8d %s%n", count.sum(), outcome));
    System.out.println("At the end: " + Ndops.memoryStats());
    double[] fifths = new double[5];
    Arrays.setAll(fifths, this::medianOfFifth);
    System.out.println("Median resident MiB in each fifth: " + Arrays.toString(fifths));

    require(Ndops.memoryStats().liveBytes() == 0, "live bytes are left");
    for (Client.Kind kind : Client.Kind.values()) {
      boolean neverStops = kind == Client.Kind.PLAIN || kind == Client.Kind.ASYNC;
      require(outcomes.containsKey(kind + (neverStops ? " answered" : " stopped")),
          "no request tried out " + kind);
    }
    if (requests >= LEAST_REQUESTS_FOR_FLAT_MEMORY) {
      require(fifths[4] - fifths[1] <= MOST_GROWTH_MIB, "the resident memory has grown");
    }
  }

  private double medianOfFifth(int fifth) {
    int length = residentMib.length / 5;
    double[] sorted =
        Arrays.stream(residentMib, fifth * length, (fifth + 1) * length).sorted().toArray();
    return Math.round(10 * sorted[length / 2]) / 10.0;
  }

  private static double readResidentMib() throws IOException {
    String line = Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(field -> field.startsWith("VmRSS:")).findFirst().orElseThrow();
    return Long.parseLong(line.replaceAll("\\D", "")) / 1024.0;
  }
}
