package dev.verbena.benchmarks;

/** What the layers are held against: the verbs that they stand on, on shm. */
final class RawVerbs {
  private static final Verbena SHM = new Verbena("--device shm");

  private RawVerbs() {}

  static Measurement read() {
    return named(SHM.bandwidth("read --depth 2"));
  }

  static Measurement latency() {
    return named(SHM.latency("send", 64));
  }

  private static Measurement named(Measurement measurement) {
    return new Measurement("raw verbs", measurement.task(), measurement.probe());
  }
}
