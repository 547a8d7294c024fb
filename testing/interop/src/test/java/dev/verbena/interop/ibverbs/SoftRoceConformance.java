package dev.verbena.interop.ibverbs;

import dev.verbena.interop.lab.SoftRoce;
import java.util.HashMap;
import java.util.Map;

final class SoftRoceConformance extends GuestConformance {
  @Override
  protected String device() {
    return "ibverbs:rxe0";
  }

  @Override
  protected Map<String, String> cannotPass() {
    Map<String, String> faults = new HashMap<>(SoftRoce.FAULTS);
    faults.put("aDatagramForOnePeerHasTheTtl", "Linux takes a unicast TTL from the route");
    faults.put("aMemberHearsItselfUnlessLoopbackIsOff", "it cannot turn multicast loopback off");
    return faults;
  }
}
