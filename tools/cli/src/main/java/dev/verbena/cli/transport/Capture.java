package dev.verbena.cli.transport;

/**
 * The format of a recording: a little-endian pcap file of raw IP packets, in which each message is
 * a RoCEv2 send, whatever device carried it. The client is 192.0.2.1 and the server 192.0.2.2.
 */
final class Capture {
  static final int MAGIC = 0xa1b2c3d4;
  static final int RAW_IP = 101;
  static final int FILE_HEADER = 24;
  static final int RECORD_HEADER = 16;

  /** IPv4, UDP and the base transport header. */
  static final int HEADERS = 40;

  static final int TRANSPORT_AT = 28;
  static final int CRC = 4;
  static final int MTU = 4096;
  static final int LARGEST_PACKET = HEADERS + MTU + CRC;
  static final int CLIENT = 0xc0000201;
  static final int SERVER = 0xc0000202;
  static final int UDP_PORT = 4791;

  static final int FIRST = 0;
  static final int MIDDLE = 1;
  static final int LAST = 2;
  static final int ONLY = 4;

  private Capture() {}
}
