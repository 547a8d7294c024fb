package dev.verbena.interop.ibverbs;

import java.util.Map;

final class SoftRoceConformance extends GuestConformance {
  @Override
  protected String device() {
    return "ibverbs:rxe0";
  }

  @Override
  protected Map<String, String> cannotPass() {
    return Map.of(
        "aMessageLargerThanItsReceiveFailsAtBothEnds",
        "it tells the sender of an operation error, not of an invalid request",
        "theRestOfTheRegionStaysShut",
        "it checks a request against the bounds of the region, not of the window",
        "aKeyThatIsNoWindowsCannotBeInvalidated",
        "it acknowledges the send, and shows the failure only to a receiver that polls");
  }
}
