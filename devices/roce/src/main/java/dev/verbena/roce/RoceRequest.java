package dev.verbena.roce;

import dev.verbena.core.spi.AbstractConnectionRequest;
import dev.verbena.roce.cm.Rejection;
import java.net.InetSocketAddress;

/** A request that waits for the program's answer. */
final class RoceRequest extends AbstractConnectionRequest {
  final ListenBinding.Incoming call;

  RoceRequest(
      RoceDevice device,
      InetSocketAddress local,
      InetSocketAddress remote,
      long servicePrefix,
      byte[] privateData,
      ListenBinding.Incoming call) {
    super(device, local, remote, servicePrefix, privateData);
    this.call = call;
  }

  @Override
  protected void sendRejection(byte[] privateData) {
    call.exchange().reject(new Rejection(Rejection.BY_PROGRAM, privateData));
  }

  @Override
  protected void sendRefusal() {
    call.exchange().reject(Rejection.because(Rejection.NO_RESOURCES));
  }
}
