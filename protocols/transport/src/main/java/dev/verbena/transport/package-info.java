/**
 * Messages and remote buffers, without the verbs. Start at {@link dev.verbena.transport.Transport}.
 *
 * <p>Any thread may call any method. Every operation that is accepted gets exactly one callback,
 * before its peer's disconnect callback. A callback that throws is logged and harms nothing else.
 *
 * <p>Implement only the interfaces of callbacks: later releases may add methods to the others.
 */
@NullMarked
package dev.verbena.transport;

import org.jspecify.annotations.NullMarked;
