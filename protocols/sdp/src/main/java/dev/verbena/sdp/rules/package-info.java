/**
 * Reads the files that give sockets their routes: the JDK's sdp.conf and OFED's libsdp.conf.
 *
 * <p>The agent runs this before the program starts. So it needs only {@code java.base}, and links
 * no lambda, stream, regular expression or string concatenation unless the file has a mistake.
 */
@NullMarked
package dev.verbena.sdp.rules;

import org.jspecify.annotations.NullMarked;
