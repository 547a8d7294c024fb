/** The verbena command. It is a program, so it exports nothing. */
module dev.verbena.cli {
  requires static org.jspecify;
  requires dev.verbena.core;
  requires info.picocli;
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
  opens dev.verbena.cli.support to
      info.picocli;
}
