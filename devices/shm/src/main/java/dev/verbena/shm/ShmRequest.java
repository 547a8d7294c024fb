package dev.verbena.shm;

import dev.verbena.core.ListenOptions;
import dev.verbena.core.spi.AbstractConnectionRequest;
import dev.verbena.linux.Descriptors;
import dev.verbena.linux.LocalMessage;

/** A client's socket and send area, waiting for an answer. Whoever answers closes them. */
final class ShmRequest extends AbstractConnectionRequest {
  final int socket;
  final int areaFile;
  final Greeting greeting;

  ShmRequest(ShmDevice device, int socket, int areaFile, Greeting greeting, ListenOptions options) {
    super(
        device,
        greeting.to(),
        greeting.from(),
        options.servicePrefix(),
        greeting.privateData().array());
    this.socket = socket;
    this.areaFile = areaFile;
    this.greeting = greeting;
  }

  @Override
  protected void sendRejection(byte[] privateData) {
    // A program that gives no reason has usually failed to make what the connection needs.
    boolean atLimit = privateData.length == 0 && Descriptors.isAtLimit(socket);
    turnAway(atLimit ? Control.NO_DESCRIPTORS : Control.REJECT, privateData);
  }

  @Override
  protected void sendRefusal() {
    turnAway(Control.REFUSE, new byte[0]);
  }

  private void turnAway(byte kind, byte[] reason) {
    Control.own().send(socket, greeting.answer(kind, reason).toBytes(), LocalMessage.NONE);
    Descriptors.close(socket);
    Descriptors.close(areaFile);
  }
}
