/**
 * Real cards, through libibverbs and librdmacm.
 *
 * <ul>
 *   <li>The C interface: {@code Structs}, {@code Constants}, {@code Call} and {@code ProviderOps}.
 *   <li>Finding a card, or why there is none: {@code Cards}, {@code Card}, {@code Diagnosis}.
 *   <li>The data path: {@code SendLane} and {@code ReceiveLane} write a {@code WorkList} for the
 *       card and a {@code Ledger} for themselves, which {@code IbverbsCompletionQueue} settles.
 *   <li>Connecting: {@code Handshake}, over a {@code CmId} of the device's {@code CmChannel}.
 *   <li>Datagrams: {@code IbverbsEndpoint}, whose {@code Pathfinder} makes address handles.
 *   <li>Ending either kind of queue pair: {@code Lifetime}.
 *   <li>The one thread of a device: an event loop, for {@code CardEvents} and {@code
 *       QueuePairMonitor}.
 * </ul>
 *
 * <p>Locks are taken in this order: the device's setup lock, a lifetime's, the gate of a send or
 * receive queue, that of a completion queue, that of a shared receive queue. The user's callbacks
 * run under none but the first.
 */
@NullMarked
package dev.verbena.ibverbs;

import org.jspecify.annotations.NullMarked;
