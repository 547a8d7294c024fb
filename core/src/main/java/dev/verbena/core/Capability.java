package dev.verbena.core;

/** Something that not every device can do. Asking a device for more fails in words. */
public enum Capability {
  /** {@link Work#compareAndSwap} and {@link Work#fetchAndAdd}. */
  ATOMICS,
  /** {@link Work#sendWithImmediate} and {@link Work#writeWithImmediate}. */
  IMMEDIATE_DATA,
  /** {@link Connection#bind}, whose keys a peer can end with {@link Work#sendWithInvalidate}. */
  WINDOWS,
  /** {@link Access#ZERO_BASED}. */
  ZERO_BASED_ADDRESSING,
  /** {@link Domain#newSharedReceiveQueue}. */
  SHARED_RECEIVE_QUEUES,
  /** A send waits for the peer to post a receive. Without this, it ends the connection. */
  RECEIVER_NOT_READY_RETRY,
  /** {@link ConnectionOptions#servicePrefix} and {@link ListenOptions#servicePrefix}. */
  SERVICE_IDS,
  /** {@link Device#newDatagramEndpoint}. */
  DATAGRAMS,
  /** {@link DatagramEndpoint#join} and {@link DatagramEndpoint#joinToSend}. */
  MULTICAST
}
