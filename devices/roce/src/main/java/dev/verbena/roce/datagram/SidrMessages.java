package dev.verbena.roce.datagram;

import dev.verbena.roce.wire.IpHeader;
import dev.verbena.roce.wire.Mad;
import java.nio.ByteBuffer;

/** The two messages of service id resolution, SIDR_REQ and SIDR_REP (IBTA volume 1, 12.11). */
final class SidrMessages {
  static final int REQUEST = 0x17;
  static final int REPLY = 0x18;

  /** What precedes the port in the service ids of librdmacm's {@code RDMA_PS_UDP}. */
  private static final long UDP_SERVICES = 0x0111L << 16;

  private static final short DEFAULT_PARTITION = -1;
  private static final byte NO_SUCH_SERVICE = 1;

  /** The endpoint behind a service. */
  record Service(int queuePair, int queueKey) {}

  private SidrMessages() {}

  static long serviceId(int port) {
    return UDP_SERVICES | port;
  }

  static Mad request(int id, int port, IpHeader addresses) {
    Mad mad = new Mad(REQUEST, Integer.toUnsignedLong(id));
    ByteBuffer body = mad.body().putInt(0, id).putShort(4, DEFAULT_PARTITION);
    addresses.write(body.putLong(8, serviceId(port)), 16);
    return mad;
  }

  /** Returns the id that a request and its reply have in common. */
  static int id(Mad either) {
    return either.body().getInt(0);
  }

  static long wanted(Mad request) {
    return request.body().getLong(8);
  }

  static Mad reply(Mad request, Service service) {
    Mad mad = replyTo(request);
    mad.body().putInt(8, service.queuePair << 8).putInt(20, service.queueKey);
    return mad;
  }

  static Mad refusal(Mad request) {
    Mad mad = replyTo(request);
    mad.body().put(4, NO_SUCH_SERVICE);
    return mad;
  }

  static boolean isRefusal(Mad reply) {
    return reply.body().get(4) != 0;
  }

  static Service found(Mad reply) {
    return new Service(reply.body().getInt(8) >>> 8, reply.body().getInt(20));
  }

  private static Mad replyTo(Mad request) {
    Mad mad = new Mad(REPLY, request.transaction());
    mad.body().putInt(0, id(request)).putLong(12, wanted(request));
    return mad;
  }
}
