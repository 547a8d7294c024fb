package dev.verbena.sdp.channel;

import java.io.IOException;
import java.net.SocketException;
import java.nio.channels.AlreadyBoundException;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.NotYetBoundException;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.UnsupportedAddressTypeException;

/** Calls a channel for its socket, which reports misuse with a checked exception. */
final class SocketView {
  interface Call<T> {
    T run() throws IOException;
  }

  private SocketView() {}

  static <T> T call(Call<T> call) throws IOException {
    try {
      return call.run();
    } catch (AlreadyBoundException e) {
      throw new SocketException("Already bound", e);
    } catch (AlreadyConnectedException e) {
      throw new SocketException("Already connected", e);
    } catch (NotYetBoundException e) {
      throw new SocketException("Socket is not bound yet", e);
    } catch (NotYetConnectedException e) {
      throw new SocketException("Socket is not connected", e);
    } catch (UnresolvedAddressException e) {
      throw new SocketException("Unresolved address", e);
    } catch (UnsupportedAddressTypeException e) {
      throw new SocketException("Unsupported address type", e);
    }
  }
}
