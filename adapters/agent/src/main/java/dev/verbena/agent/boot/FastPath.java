package dev.verbena.agent.boot;

import java.io.IOException;

/**
 * What carries a moved socket's bytes beside its TCP stream. Reads and writes behave as the system
 * calls do, in the socket's blocking mode, with the results of {@link JdkCalls}. One thread reads
 * at a time, and one writes.
 */
public interface FastPath {
  long read(long address, int length) throws IOException;

  long readv(long vectors, int count) throws IOException;

  long write(long address, int length) throws IOException;

  long writev(long vectors, int count) throws IOException;

  /** Returns how many bytes can be read, given how many the kernel has. */
  int available(int inKernel);

  /** Returns whether a read would find bytes that the kernel does not know of. */
  boolean isReadable();

  /**
   * Makes the next bytes that arrive show on the TCP socket, so that a thread may sleep there.
   * Returns false if {@link #isReadable}, which on a card may also mean that bytes are on their
   * way.
   */
  boolean arm();

  /** Waits a short time for bytes. Returns true if some came, and else has armed the path. */
  boolean awaitBriefly(long timeoutNs);

  /**
   * Tells the peer that bytes are about to go to the TCP socket directly. Returns false if none
   * may, since a write has failed in part.
   */
  boolean announceTcp();

  /** Comes before the socket's output is shut down. */
  void endOutput();

  /** Comes before the TCP socket closes, maybe twice. */
  void end();

  /** Frees the memory. */
  void release();

  /** Returns the name of the device that carries it. */
  String device();

  long bytesSent();

  long bytesReceived();
}
