/** uDAPL 2.0: its way into the registry, its byte form of a remote triplet, and its extensions. */
@NullMarked
package dev.verbena.dat.v20;

import org.jspecify.annotations.NullMarked;
