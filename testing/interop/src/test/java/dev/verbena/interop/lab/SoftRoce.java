package dev.verbena.interop.lab;

import java.util.Map;

/** What is known of the kernel's Soft-RoCE. */
public final class SoftRoce {
  /** The conformance tests that it fails as a responder, each with its fault. */
  public static final Map<String, String> FAULTS =
      Map.of(
          "aMessageLargerThanItsReceiveFailsAtBothEnds",
          "it tells the sender of an operation error, not of an invalid request",
          "theRestOfTheRegionStaysShut",
          "it checks a request against the bounds of the region, not of the window",
          "aKeyThatIsNoWindowsCannotBeInvalidated",
          "it acknowledges the send, and shows the failure only to a receiver that polls");

  private SoftRoce() {}
}
