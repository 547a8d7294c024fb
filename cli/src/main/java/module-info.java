/** The verbena command. It is a program, so it exports nothing. */
module dev.verbena.cli {
  requires static org.jspecify;
  requires dev.verbena.core;
  requires dev.verbena.transport;
  requires dev.verbena.sdp;
  requires dev.verbena.rds;
  requires dev.verbena.dat;
  requires info.picocli;
  requires jdk.attach;
  requires jdk.management;
  requires HdrHistogram;

  opens dev.verbena.cli to
      info.picocli;
  opens dev.verbena.cli.bench to
      info.picocli;
  opens dev.verbena.cli.inspect to
      info.picocli;
  opens dev.verbena.cli.rping to
      info.picocli;
  opens dev.verbena.cli.datagram to
      info.picocli;
  opens dev.verbena.cli.transport to
      info.picocli;
  opens dev.verbena.cli.sdp to
      info.picocli;
  opens dev.verbena.cli.rds to
      info.picocli;
  opens dev.verbena.cli.dat to
      info.picocli;
  opens dev.verbena.cli.stat to
      info.picocli;
  opens dev.verbena.cli.support to
      info.picocli;
}
