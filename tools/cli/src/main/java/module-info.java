// The verbena command. It is a program, so it exports nothing.
open module dev.verbena.cli {
  requires static org.jspecify;
  requires dev.verbena.core;
  requires dev.verbena.transport;
  requires dev.verbena.sdp;
  requires dev.verbena.rds;
  requires dev.verbena.dat;
  requires dev.verbena.testkit;
  requires org.junit.platform.launcher;
  requires java.logging;
  requires com.fasterxml.jackson.core;
  requires info.picocli;
  requires jdk.attach;
  requires jdk.management;
  requires HdrHistogram;
}
