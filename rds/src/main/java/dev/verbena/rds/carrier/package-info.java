/**
 * What moves the frames of the engine: connections over RDMA or TCP, their renewal, and the threads
 * that serve them.
 */
@NullMarked
package dev.verbena.rds.carrier;

import org.jspecify.annotations.NullMarked;
