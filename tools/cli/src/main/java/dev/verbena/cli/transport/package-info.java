/** The callback transport's tools. */
@NullMarked
package dev.verbena.cli.transport;

import org.jspecify.annotations.NullMarked;
