package dev.verbena.roce.datagram;

import dev.verbena.core.DatagramOptions;
import dev.verbena.core.Status;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.core.spi.Target;
import dev.verbena.linux.Errno;
import dev.verbena.roce.port.Port;
import dev.verbena.roce.port.Sender;
import dev.verbena.roce.wire.Opcode;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.UdpAddress;
import dev.verbena.soft.SendQueue;
import dev.verbena.soft.SendSlot;
import dev.verbena.soft.SoftDatagramEndpoint;
import dev.verbena.soft.Transfers;
import java.lang.System.Logger.Level;

/** Turns an endpoint's queued sends into packets. Runs under the endpoint's lock. */
final class DatagramSender {
  private static final System.Logger LOG = System.getLogger("dev.verbena");

  private final SoftDatagramEndpoint endpoint;
  private final Sender sender;
  private final UdpAddress to = new UdpAddress();
  private int reportedError;

  DatagramSender(SoftDatagramEndpoint endpoint, Port port, DatagramOptions options) {
    this.endpoint = endpoint;
    sender = port.newSender().ipFields(options.hopLimit(), options.trafficClass());
  }

  /** Sends all that is queued, in as few system calls as the writer can, and completes it. */
  void transmit() {
    SendQueue sends = endpoint.sends();
    boolean intact = true;
    try {
      while (sends.hasUnstarted() && (intact = write(sends.started()))) {
        sends.start();
      }
    } finally {
      report(sender.flush());
    }
    while (sends.hasInFlight()) {
      sends.finish();
    }
    if (!intact) {
      endpoint.failSend(Status.LOCAL_PROTECTION_ERROR);
    }
  }

  private boolean write(long number) {
    SendSlot request = endpoint.sends().slot(number);
    Target target = endpoint.target(number);
    AddressHandle handle = (AddressHandle) target.path();
    to.set(
        handle.address().high(),
        handle.address().low(),
        PortBinding.udpPortOf(target.queuePair(), handle.onThisHost(), handle.address().port()));
    boolean immediate = request.has(SendRequest.IMMEDIATE);
    int opcode = immediate ? Opcode.DATAGRAM_IMMEDIATE : Opcode.DATAGRAM;
    int length = (int) request.length();
    Packet packet = sender.to(to).begin(opcode, target.queuePair(), (int) number, length);
    packet.setDatagram(target.queueKey(), endpoint.number());
    if (immediate) {
      packet.setTag(request.tag());
    }
    if (request.has(SendRequest.SOLICITED)) {
      packet.solicit();
    }
    if (!Transfers.gather(request, 0, packet.memory(), packet.payloadOffset(), length)) {
      return false;
    }
    sender.commit();
    return true;
  }

  /** As on a card, a datagram that the network will not take is lost and its send succeeds. */
  private void report(int error) {
    if (error != 0 && error != reportedError) {
      reportedError = error;
      LOG.log(
          Level.WARNING,
          "Datagrams from {0} are being lost: {1}",
          endpoint.place(),
          Errno.text(error));
    }
  }
}
