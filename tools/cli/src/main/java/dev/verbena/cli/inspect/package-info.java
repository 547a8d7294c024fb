/** {@code verbena devices} and {@code verbena doctor}: what is here, and whether it works. */
@NullMarked
package dev.verbena.cli.inspect;

import org.jspecify.annotations.NullMarked;
