package dev.verbena.interop.ibverbs;

import dev.verbena.interop.lab.SoftRoce;
import java.util.Map;

final class SoftRoceConformance extends GuestConformance {
  @Override
  protected String device() {
    return "ibverbs:rxe0";
  }

  @Override
  protected Map<String, String> cannotPass() {
    return SoftRoce.FAULTS;
  }
}
