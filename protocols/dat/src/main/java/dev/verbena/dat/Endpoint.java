package dev.verbena.dat;

import com.google.errorprone.annotations.CheckReturnValue;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLSession;

/**
 * One end of a connection (EP).
 *
 * <p>A {@code post} method returns false, having posted nothing, if the queue is full: dequeue some
 * completions and post again. Receives can be posted in any state. Requests need a connection, and
 * once it has ended they are flushed. Each method takes one segment, or a list to gather or
 * scatter.
 *
 * <p>On an adapter that is not thread-safe, one thread at a time may post requests, bind or
 * disconnect gracefully, and one at a time may post receives.
 */
public interface Endpoint extends Handle {
  /** {@code DAT_EP_STATE_*}. */
  enum State {
    /** New or reset. */
    UNCONNECTED,
    /** Held by a reserved service point. */
    RESERVED,
    /** Its reserved service point has a request, which has no answer yet. */
    PASSIVE_CONNECTION_PENDING,
    /** Connecting. */
    ACTIVE_CONNECTION_PENDING,
    /** Accepting. */
    COMPLETION_PENDING,
    /** Working. */
    CONNECTED,
    /** Asked to disconnect. It takes no more requests. */
    DISCONNECT_PENDING,
    /** The connection ended, or could not be made. */
    DISCONNECTED
  }

  /** Returns its state. */
  State state();

  /** Returns its attributes. */
  EndpointAttributes attributes();

  /** Changes the attributes of an endpoint that has not started to connect or accept. */
  void modify(EndpointAttributes attributes);

  /** Returns this end's address and port, once it has been connected. */
  Optional<InetSocketAddress> localAddress();

  /** Returns the peer's address and port, once it has started to connect or accept. */
  Optional<InetSocketAddress> remoteAddress();

  /** Returns the TLS session, which says who the peer is, once it has been connected with TLS. */
  Optional<SSLSession> tlsSession();

  /** Starts to connect from the adapter's active interface. The outcome is a connection event. */
  void connect(InetAddress address, long qualifier, Duration timeout, byte[] privateData);

  /** Starts to disconnect, or gives up connecting. A connection event follows. */
  void disconnect(CloseFlag how);

  /** Makes a disconnected endpoint unconnected, so that it can be used again. */
  void reset();

  /** Posts a buffer for the peer's next send. */
  @CheckReturnValue
  boolean postReceive(LocalMemoryRegion region, long offset, long length, long cookie);

  /** Posts a receive of several segments, or of none. */
  @CheckReturnValue
  boolean postReceive(List<LocalTriplet> segments, long cookie);

  /** Sends into the peer's next receive. */
  @CheckReturnValue
  boolean postSend(
      LocalMemoryRegion region, long offset, long length, long cookie, CompletionFlags flags);

  /** Sends several segments, or none, as one message. */
  @CheckReturnValue
  boolean postSend(List<LocalTriplet> segments, long cookie, CompletionFlags flags);

  /** Writes to the start of a remote segment, which must be long enough. */
  @CheckReturnValue
  boolean postRdmaWrite(
      LocalMemoryRegion region,
      long offset,
      long length,
      long cookie,
      RemoteTriplet target,
      CompletionFlags flags);

  /** Writes several segments, one after the other. */
  @CheckReturnValue
  boolean postRdmaWrite(
      List<LocalTriplet> segments, long cookie, RemoteTriplet target, CompletionFlags flags);

  /** Fills local memory from the start of a remote segment, which must be long enough. */
  @CheckReturnValue
  boolean postRdmaRead(
      LocalMemoryRegion region,
      long offset,
      long length,
      long cookie,
      RemoteTriplet source,
      CompletionFlags flags);

  /** Reads into several segments. */
  @CheckReturnValue
  boolean postRdmaRead(
      List<LocalTriplet> segments, long cookie, RemoteTriplet source, CompletionFlags flags);
}
