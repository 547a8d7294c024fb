package dev.verbena.iwarp;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.spi.AbstractConnectionRequest;
import dev.verbena.iwarp.engine.MpaFrame;
import java.io.IOException;
import java.util.Optional;
import javax.net.ssl.SSLSession;

/** A client's socket and its MPA request, waiting for an answer. Whoever answers has the socket. */
final class IwarpRequest extends AbstractConnectionRequest {
  final TcpSocket socket;
  final MpaFrame frame;
  private final IwarpDevice device;

  IwarpRequest(IwarpDevice device, TcpSocket socket, MpaFrame frame) throws IOException {
    super(
        device,
        socket.localAddress(),
        socket.remoteAddress(),
        ConnectionOptions.IP_SERVICE_PREFIX,
        frame.privateData());
    this.device = device;
    this.socket = socket;
    this.frame = frame;
  }

  @Override
  public Optional<SSLSession> tlsSession() {
    return Optional.ofNullable(socket.tlsSession());
  }

  @Override
  protected void sendRejection(byte[] privateData) {
    device.lingering.add(socket, frame.rejection(privateData).toBytes());
  }

  @Override
  protected void sendRefusal() {
    sendRejection(Refusal.NOT_TAKEN.text());
  }
}
