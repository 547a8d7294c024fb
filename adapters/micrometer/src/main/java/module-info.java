/** verbena's counters as Micrometer meters. */
@SuppressWarnings("requires-transitive-automatic") // Micrometer has no module descriptor.
module dev.verbena.micrometer {
  requires static org.jspecify;
  requires transitive micrometer.core;
  requires java.management;

  exports dev.verbena.micrometer;
}
