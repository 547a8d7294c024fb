/** DAT (uDAPL) 1.2 and 2.0. */
module dev.verbena.dat {
  requires static com.google.errorprone.annotations;
  requires static org.jspecify;
  requires transitive dev.verbena.core;

  exports dev.verbena.dat;
  exports dev.verbena.dat.v12;
  exports dev.verbena.dat.v20;
}
