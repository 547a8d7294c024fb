package dev.verbena.ibverbs;

import dev.verbena.harness.cards.Fabric;
import dev.verbena.harness.cards.Model;
import dev.verbena.testkit.conformance.DeviceConformance;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;

/** The conformance suite on the double of a card. A double's ends are all in one process. */
abstract class CardConformance extends DeviceConformance {
  private static final String LIDS = "an InfiniBand GID is no IP address";
  private static Fabric fabric;
  private static Model model;

  static void install(Model wanted) {
    model = wanted;
    fabric = new Fabric(model, 64 << 20);
  }

  @AfterAll
  static void remove() {
    fabric.close();
  }

  @AfterEach
  void theCardSawNothingWrong() {
    fabric.assertNoViolations();
  }

  @Override
  protected String device() {
    return fabric.device(0);
  }

  @Override
  protected InetAddress address() {
    return Fabric.address(0, 1);
  }

  @Override
  protected boolean reachesOtherProcesses() {
    return false;
  }

  @Override
  protected double workScale() {
    return 0.02;
  }

  @Override
  protected boolean pinsMemory() {
    return true;
  }

  @Override
  protected boolean refusalsReachTheRequest() {
    return model != Model.IWARP;
  }

  @Override
  protected boolean connectorSendsFirst() {
    return model == Model.IWARP;
  }

  @Override
  protected Map<String, String> cannotPass() {
    Map<String, String> excuses = new HashMap<>();
    excuses.put("theWarmedUpDataPathAllocatesNothing", "the double is Java code, and allocates");
    excuses.put("warmedUpBurstsAllocateNothing", "the double is Java code, and allocates");
    excuses.put("aMemberHearsItselfUnlessLoopbackIsOff", "it cannot turn multicast loopback off");
    if (model == Model.CONNECTX_INFINIBAND) {
      excuses.put("theRouteHeaderNamesBothEndsAndLeadsBackToTheSender", LIDS);
      excuses.put("theRouteHeaderHasTheGroupTheTtlAndTheTrafficClass", LIDS);
      excuses.put("oneEndpointTellsManyGroupsApart", LIDS);
    }
    return excuses;
  }
}
