/**
 * Reliable, ordered datagrams to any number of peers, with RDMA on the side. Start at {@link
 * dev.verbena.rds.RdsNode}.
 */
@NullMarked
package dev.verbena.rds;

import org.jspecify.annotations.NullMarked;
