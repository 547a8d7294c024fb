/** uDAPL 1.2: its way into the registry, and its byte form of a remote triplet. */
@NullMarked
package dev.verbena.dat.v12;

import org.jspecify.annotations.NullMarked;
