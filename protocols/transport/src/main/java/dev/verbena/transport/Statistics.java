package dev.verbena.transport;

/** What one connection has done. Sends, reads and writes count when they start. */
public interface Statistics {
  /** Returns the messages sent. */
  long sends();

  /** Returns the bytes sent. */
  long bytesSent();

  /** Returns the messages received. */
  long receives();

  /** Returns the bytes received. */
  long bytesReceived();

  /** Returns the reads of the peer's memory. */
  long reads();

  /** Returns the bytes read. */
  long bytesRead();

  /** Returns the writes to the peer's memory. */
  long writes();

  /** Returns the bytes written. */
  long bytesWritten();

  /** Returns the operations that got their error callback, such as receives left at the end. */
  long errors();

  /** Returns the callbacks that ended in an exception. */
  long callbacksThatThrew();
}
