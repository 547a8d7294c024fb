/** The entry point of the verbena command. Each command has a package below this one. */
@NullMarked
package dev.verbena.cli;

import org.jspecify.annotations.NullMarked;
