package dev.verbena.interop.ibverbs;

import java.util.Map;

final class SoftIwarpConformance extends GuestConformance {
  @Override
  protected String device() {
    return "ibverbs:siw0";
  }

  @Override
  protected boolean refusalsReachTheRequest() {
    return false;
  }

  @Override
  protected boolean connectorSendsFirst() {
    return true;
  }

  @Override
  protected Map<String, String> cannotPass() {
    String silent = "it ends the connection at such a write, but tells only the kernel's log why";
    return Map.of(
        "aWrongKeyIsRefused",
        silent,
        "aKeyWrongInItsLowestBitIsRefused",
        silent,
        "aClosedRegionIsRefusedEvenAfterUseAndWithASuccessor",
        silent,
        "aRangeThatOverflowsTheAddressSpaceIsRefused",
        silent,
        "onlyASolicitedMessageWakesAQueueArmedForSuch",
        "it cannot wake for solicited messages alone, so the device has it wake for all");
  }
}
