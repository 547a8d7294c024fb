/** Reads the rules, and diverts the socket calls of the JDK and of Netty. */
@NullMarked
package dev.verbena.agent.install;

import org.jspecify.annotations.NullMarked;
