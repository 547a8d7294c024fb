/** DAT (uDAPL) 1.2 and 2.0. */
module dev.verbena.dat {
  requires transitive dev.verbena.core;
}
