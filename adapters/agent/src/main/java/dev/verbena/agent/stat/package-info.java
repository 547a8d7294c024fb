/** The counters and the list of sockets, over JMX. */
@NullMarked
package dev.verbena.agent.stat;

import org.jspecify.annotations.NullMarked;
