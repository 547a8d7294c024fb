/**
 * RDMA between processes of one user on one Linux host.
 *
 * <p>Two ends meet on a Unix socket and swap one {@link dev.verbena.shm.SendArea} each: a ring of
 * requests and a few status words. Any request can travel through the ring, to be checked and run
 * by the peer's {@link dev.verbena.shm.Responder}. That is the slow way, and the judge of what is
 * allowed. The fast way opens when an end {@linkplain dev.verbena.shm.Grants grants} an allocated
 * region by passing its descriptor: reads, writes and atomics are then one access by the initiator,
 * and a large send is one copy by the receiver.
 */
@NullMarked
package dev.verbena.shm;

import org.jspecify.annotations.NullMarked;
