/** The verbs API. Devices are found at run time, on the module path or the class path. */
module dev.verbena.core {
  requires transitive dev.verbena.runtime;
  requires static transitive org.jspecify;
  requires static com.google.errorprone.annotations;
  requires static java.management;
  requires static jdk.jfr;

  exports dev.verbena.core;
  exports dev.verbena.core.spi to
      dev.verbena.soft,
      dev.verbena.shm,
      dev.verbena.roce,
      dev.verbena.iwarp,
      dev.verbena.ibverbs;
  exports dev.verbena.core.support to
      dev.verbena.soft,
      dev.verbena.shm,
      dev.verbena.iwarp,
      dev.verbena.roce,
      dev.verbena.transport,
      dev.verbena.sdp,
      dev.verbena.rds,
      dev.verbena.dat;

  uses dev.verbena.core.spi.DeviceProvider;
}
