/** RDS over a device, as Linux speaks it: version 3.1. */
@NullMarked
package dev.verbena.rds.verbs;

import org.jspecify.annotations.NullMarked;
