/** The Linux calls that devices share. */
module dev.verbena.linux {
  requires transitive dev.verbena.core;

  exports dev.verbena.linux to
      dev.verbena.shm,
      dev.verbena.iwarp,
      dev.verbena.roce,
      dev.verbena.ibverbs;
}
