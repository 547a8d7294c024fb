package dev.verbena.dat;

/** A public or reserved service point (PSP, RSP). Freeing it leaves its requests answerable. */
public interface ServicePoint extends Handle {
  /** Asks for a free qualifier, as {@code dat_psp_create_any} does. */
  long ANY_QUALIFIER = 0;

  /** Returns the connection qualifier that peers connect to. */
  long qualifier();
}
