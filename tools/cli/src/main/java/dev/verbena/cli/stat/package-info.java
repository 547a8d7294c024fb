/** Watches another process through JMX. */
@NullMarked
package dev.verbena.cli.stat;

import org.jspecify.annotations.NullMarked;
