/** Finding and opening a card, and taking its events. */
@NullMarked
package dev.verbena.ibverbs.card;

import org.jspecify.annotations.NullMarked;
