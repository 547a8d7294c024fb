/** Moves a connection between two hosts to their RDMA cards. */
@NullMarked
package dev.verbena.agent.card;

import org.jspecify.annotations.NullMarked;
