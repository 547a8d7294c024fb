package dev.verbena.dat;

import java.net.InetSocketAddress;
import java.util.Optional;
import javax.net.ssl.SSLSession;

/** A peer that asks to connect (CR). An answer frees it; closing it unanswered refuses the peer. */
public interface ConnectionRequest extends Handle {
  /** Returns the service point that it came to. */
  ServicePoint servicePoint();

  /** Returns the address that the peer connected to. */
  InetSocketAddress localAddress();

  /** Returns the peer's address and port. */
  InetSocketAddress remoteAddress();

  /** Returns the TLS session, which says who asks, if the adapter uses TLS. */
  Optional<SSLSession> tlsSession();

  /** Returns what the peer sent. It may be padded with zeros. */
  byte[] privateData();

  /** Returns the endpoint that is reserved for it, if it came to a reserved service point. */
  Optional<Endpoint> reservedEndpoint();

  /** Starts to accept, with an unconnected endpoint or the reserved one. An event follows. */
  void accept(Endpoint endpoint, byte[] privateData);

  /** Turns the peer away, with {@link EventNumber#CONNECTION_PEER_REJECTED} and these bytes. */
  void reject(byte[] privateData);
}
