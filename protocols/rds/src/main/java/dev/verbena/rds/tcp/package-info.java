/** RDS over TCP, as Linux speaks it, with one path. */
@NullMarked
package dev.verbena.rds.tcp;

import org.jspecify.annotations.NullMarked;
