/** What the commands share: choosing a device, reading arguments, printing and failing. */
@NullMarked
package dev.verbena.cli.support;

import org.jspecify.annotations.NullMarked;
