/**
 * The parts of an RDMA card, in Java: work queues, completion queues, a key table and a thread that
 * makes progress when the application does not. A device adds only its way to the peer.
 *
 * <p>{@link dev.verbena.soft.SendQueue}, {@link dev.verbena.soft.Receives} and {@link
 * dev.verbena.soft.KeyTable} own no thread, clock or socket, so a protocol engine can be built on
 * them and simulated. {@link dev.verbena.soft.SoftConnection} says who runs the engine and when.
 */
@NullMarked
package dev.verbena.soft;

import org.jspecify.annotations.NullMarked;
