/** A connected pair for users' tests, and the conformance suite for devices. */
module dev.verbena.testkit {
  requires transitive dev.verbena.core;
  requires transitive org.junit.jupiter.api;
  requires jdk.management;
  requires org.junit.platform.commons;

  exports dev.verbena.testkit;
  exports dev.verbena.testkit.conformance;

  opens dev.verbena.testkit to
      org.junit.platform.commons;
  opens dev.verbena.testkit.conformance to
      org.junit.platform.commons;
}
