/**
 * The InfiniBand connection manager (IBTA volume 1, chapter 12). It owns no socket, thread or
 * clock: its user supplies a way to send and a way to wait.
 */
@NullMarked
package dev.verbena.roce.cm;

import org.jspecify.annotations.NullMarked;
