/** What every device and layer runs on. It is not an API, and may change. */
module dev.verbena.runtime {
  requires static transitive org.jspecify;

  exports dev.verbena.runtime to
      dev.verbena.core,
      dev.verbena.linux,
      dev.verbena.soft,
      dev.verbena.shm,
      dev.verbena.iwarp,
      dev.verbena.roce,
      dev.verbena.ibverbs,
      dev.verbena.transport,
      dev.verbena.sdp,
      dev.verbena.rds,
      dev.verbena.dat;
}
