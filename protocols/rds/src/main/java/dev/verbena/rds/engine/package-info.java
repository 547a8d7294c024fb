/**
 * The protocol, with no socket, thread or clock: frames go in and frames come out. Nothing here is
 * safe for threads; a node holds one lock around it.
 */
@NullMarked
package dev.verbena.rds.engine;

import org.jspecify.annotations.NullMarked;
