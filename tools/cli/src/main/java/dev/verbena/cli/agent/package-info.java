/** The commands that put the agent into other programs. */
@NullMarked
package dev.verbena.cli.agent;

import org.jspecify.annotations.NullMarked;
