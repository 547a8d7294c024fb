package dev.verbena.core;

import java.net.InetSocketAddress;
import java.util.Optional;
import javax.net.ssl.SSLSession;

/**
 * A peer that asks to connect. Accept it, here or with {@link Connection#accept}, or reject it.
 * Closing one that has no answer yet rejects it. Any thread may call any method.
 */
public interface ConnectionRequest extends AutoCloseable {
  /** Returns the address that the peer connected to. */
  InetSocketAddress localAddress();

  /** Returns the peer's address. */
  InetSocketAddress remoteAddress();

  /** Returns the InfiniBand service id that the peer asked for: the prefix plus the port. */
  long serviceId();

  /** Returns what the peer sent. Cards may pad it with zeros. */
  byte[] privateData();

  /** Returns the TLS session, which says who asks; see {@link Connection#tlsSession}. */
  default Optional<SSLSession> tlsSession() {
    return Optional.empty();
  }

  /** Makes a connection and accepts with it, waiting at most the options' timeout. */
  Connection accept(ConnectionOptions options) throws InterruptedException;

  /** Turns the peer away. It finds the bytes in {@link RdmaException#privateData}. */
  void reject(byte[] privateData);

  @Override
  void close();
}
