/** The DAT tools. */
@NullMarked
package dev.verbena.cli.dat;

import org.jspecify.annotations.NullMarked;
