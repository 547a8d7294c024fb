/** What the software devices share. */
module dev.verbena.soft {
  requires transitive dev.verbena.core;

  exports dev.verbena.soft to
      dev.verbena.shm,
      dev.verbena.roce,
      dev.verbena.iwarp;
}
