package dev.verbena.dat.provider;

import dev.verbena.dat.DatException.Subtype;

/** The kinds of object, with the subtypes of their errors. */
enum Kind {
  ADAPTER("adapter", Subtype.INVALID_HANDLE_IA, Subtype.INVALID_STATE_IA_IN_USE),
  ZONE("protection zone", Subtype.INVALID_HANDLE_PZ, Subtype.INVALID_STATE_PZ_IN_USE),
  LOCAL_REGION("local region", Subtype.INVALID_HANDLE_LMR, Subtype.INVALID_STATE_LMR_IN_USE),
  REMOTE_REGION("remote region", Subtype.INVALID_HANDLE_RMR, Subtype.NO_SUBTYPE),
  ENDPOINT("endpoint", Subtype.INVALID_HANDLE_EP, Subtype.INVALID_STATE_EP_RESERVED),
  PUBLIC_POINT("public service point", Subtype.INVALID_HANDLE_PSP, Subtype.NO_SUBTYPE),
  RESERVED_POINT("reserved service point", Subtype.INVALID_HANDLE_RSP, Subtype.NO_SUBTYPE),
  REQUEST("connection request", Subtype.INVALID_HANDLE_CR, Subtype.NO_SUBTYPE),
  DISPATCHER("event dispatcher", Subtype.INVALID_HANDLE1, Subtype.INVALID_STATE_EVD_IN_USE),
  NOTIFIER("notification object", Subtype.INVALID_HANDLE_CNO, Subtype.INVALID_STATE_CNO_IN_USE),
  SHARED_QUEUE(
      "shared receive queue", Subtype.INVALID_HANDLE_SRQ, Subtype.INVALID_STATE_SRQ_IN_USE);

  final String noun;
  final Subtype invalid;
  final Subtype inUse;

  Kind(String noun, Subtype invalid, Subtype inUse) {
    this.noun = noun;
    this.invalid = invalid;
    this.inUse = inUse;
  }
}
