/**
 * The iWARP protocols, with no socket, thread or clock: MPA (RFC 5044, 6581), DDP (RFC 5041) and
 * RDMAP (RFC 5040, 7306). {@link dev.verbena.iwarp.engine.Engine} joins the parts.
 */
@NullMarked
package dev.verbena.iwarp.engine;

import org.jspecify.annotations.NullMarked;
