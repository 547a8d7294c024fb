/**
 * The UDP sockets, each shared by all queue pairs at its address.
 *
 * <p>Locks are taken in one order: a port's reader, then one queue pair, then a port's writer. So a
 * port is never polled under a queue pair's lock.
 */
@NullMarked
package dev.verbena.roce.port;

import org.jspecify.annotations.NullMarked;
