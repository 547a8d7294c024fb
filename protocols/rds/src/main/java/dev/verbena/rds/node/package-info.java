/**
 * A node at work: its peers' connections, and the thread that keeps them going. One lock covers it
 * all.
 */
@NullMarked
package dev.verbena.rds.node;

import org.jspecify.annotations.NullMarked;
