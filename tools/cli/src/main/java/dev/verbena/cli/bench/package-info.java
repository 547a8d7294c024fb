/**
 * {@code verbena bench}. A client and a server agree on each test over a control connection, and
 * run it on a connection of its own, each through a {@code TimedLoop}.
 */
@NullMarked
package dev.verbena.cli.bench;

import org.jspecify.annotations.NullMarked;
