package dev.verbena.ibverbs;

/**
 * The sizes and field offsets of the C structs, for 64-bit Linux. A class is named for its struct,
 * and a constant for its field, with two underscores for a dot. An interop test finds them by those
 * names and checks each against the installed headers.
 */
final class Structs {
  private Structs() {}

  static final class IbvDevice {
    static final int TRANSPORT_TYPE = 20;
    static final int NAME = 24;

    private IbvDevice() {}
  }

  static final class IbvContext {
    static final int DEVICE = 0;
    static final int OPS__ALLOC_MW = 64;
    static final int OPS__DEALLOC_MW = 80;
    static final int OPS__POLL_CQ = 96;
    static final int OPS__REQ_NOTIFY_CQ = 104;
    static final int OPS__POST_SRQ_RECV = 168;
    static final int OPS__POST_SEND = 208;
    static final int OPS__POST_RECV = 216;
    static final int ASYNC_FD = 268;

    private IbvContext() {}
  }

  static final class IbvDeviceAttr {
    static final int SIZE = 232;
    static final int MAX_MR_SIZE = 80;
    static final int VENDOR_ID = 96;
    static final int MAX_QP_WR = 112;
    static final int DEVICE_CAP_FLAGS = 116;
    static final int MAX_SGE = 120;
    static final int MAX_SGE_RD = 124;
    static final int MAX_CQE = 132;
    static final int MAX_QP_RD_ATOM = 144;
    static final int MAX_QP_INIT_RD_ATOM = 156;
    static final int ATOMIC_CAP = 164;
    static final int MAX_MW = 176;
    static final int MAX_MCAST_GRP = 188;
    static final int MAX_SRQ = 212;
    static final int MAX_SRQ_WR = 216;
    static final int MAX_SRQ_SGE = 220;
    static final int PHYS_PORT_CNT = 227;

    private IbvDeviceAttr() {}
  }

  static final class IbvPortAttr {
    static final int SIZE = 52;
    static final int STATE = 0;
    static final int ACTIVE_MTU = 8;
    static final int GID_TBL_LEN = 12;
    static final int MAX_MSG_SZ = 20;
    static final int LINK_LAYER = 46;

    private IbvPortAttr() {}
  }

  static final class IbvAsyncEvent {
    static final int SIZE = 16;
    static final int ELEMENT = 0;
    static final int EVENT_TYPE = 8;

    private IbvAsyncEvent() {}
  }

  static final class IbvCompChannel {
    static final int FD = 8;

    private IbvCompChannel() {}
  }

  static final class IbvMr {
    static final int LKEY = 36;
    static final int RKEY = 40;

    private IbvMr() {}
  }

  static final class IbvMw {
    static final int RKEY = 16;

    private IbvMw() {}
  }

  static final class IbvQp {
    static final int QP_NUM = 52;

    private IbvQp() {}
  }

  static final class IbvSrqAttr {
    static final int SIZE = 12;
    static final int SRQ_LIMIT = 8;

    private IbvSrqAttr() {}
  }

  static final class IbvSrqInitAttr {
    static final int SIZE = 24;
    static final int ATTR__MAX_WR = 8;
    static final int ATTR__MAX_SGE = 12;

    private IbvSrqInitAttr() {}
  }

  static final class IbvQpInitAttr {
    static final int SIZE = 64;
    static final int SEND_CQ = 8;
    static final int RECV_CQ = 16;
    static final int SRQ = 24;
    static final int CAP__MAX_SEND_WR = 32;
    static final int CAP__MAX_RECV_WR = 36;
    static final int CAP__MAX_SEND_SGE = 40;
    static final int CAP__MAX_RECV_SGE = 44;
    static final int CAP__MAX_INLINE_DATA = 48;
    static final int QP_TYPE = 52;

    private IbvQpInitAttr() {}
  }

  static final class IbvQpAttr {
    static final int SIZE = 144;
    static final int QP_STATE = 0;
    static final int QKEY = 16;
    static final int QP_ACCESS_FLAGS = 32;
    static final int MAX_RD_ATOMIC = 126;
    static final int MAX_DEST_RD_ATOMIC = 127;
    static final int MIN_RNR_TIMER = 128;
    static final int PORT_NUM = 129;
    static final int TIMEOUT = 130;
    static final int RETRY_CNT = 131;
    static final int RNR_RETRY = 132;

    private IbvQpAttr() {}
  }

  static final class IbvAhAttr {
    static final int SIZE = 32;
    static final int GRH__DGID = 0;
    static final int GRH__SGID_INDEX = 20;
    static final int GRH__HOP_LIMIT = 21;
    static final int GRH__TRAFFIC_CLASS = 22;
    static final int DLID = 24;
    static final int SL = 26;
    static final int IS_GLOBAL = 29;
    static final int PORT_NUM = 30;

    private IbvAhAttr() {}
  }

  static final class IbvSaPathRec {
    static final int DGID = 0;
    static final int DLID = 32;

    private IbvSaPathRec() {}
  }

  static final class IbvSge {
    static final int SIZE = 16;
    static final int ADDR = 0;
    static final int LENGTH = 8;
    static final int LKEY = 12;

    private IbvSge() {}
  }

  static final class IbvRecvWr {
    static final int SIZE = 32;
    static final int WR_ID = 0;
    static final int NEXT = 8;
    static final int SG_LIST = 16;
    static final int NUM_SGE = 24;

    private IbvRecvWr() {}
  }

  static final class IbvSendWr {
    static final int SIZE = 128;
    static final int WR_ID = 0;
    static final int NEXT = 8;
    static final int SG_LIST = 16;
    static final int NUM_SGE = 24;
    static final int OPCODE = 28;
    static final int SEND_FLAGS = 32;
    static final int IMM_DATA = 36;
    static final int INVALIDATE_RKEY = 36;
    static final int WR__RDMA__REMOTE_ADDR = 40;
    static final int WR__RDMA__RKEY = 48;
    static final int WR__ATOMIC__REMOTE_ADDR = 40;
    static final int WR__ATOMIC__COMPARE_ADD = 48;
    static final int WR__ATOMIC__SWAP = 56;
    static final int WR__ATOMIC__RKEY = 64;
    static final int WR__UD__AH = 40;
    static final int WR__UD__REMOTE_QPN = 48;
    static final int WR__UD__REMOTE_QKEY = 52;
    static final int BIND_MW__MW = 80;
    static final int BIND_MW__RKEY = 88;
    static final int BIND_MW__BIND_INFO__MR = 96;
    static final int BIND_MW__BIND_INFO__ADDR = 104;
    static final int BIND_MW__BIND_INFO__LENGTH = 112;
    static final int BIND_MW__BIND_INFO__MW_ACCESS_FLAGS = 120;

    private IbvSendWr() {}
  }

  static final class IbvWc {
    static final int SIZE = 48;
    static final int WR_ID = 0;
    static final int STATUS = 8;
    static final int OPCODE = 12;
    static final int BYTE_LEN = 20;
    static final int IMM_DATA = 24;
    static final int INVALIDATED_RKEY = 24;
    static final int QP_NUM = 28;
    static final int SRC_QP = 32;
    static final int WC_FLAGS = 36;

    private IbvWc() {}
  }

  static final class RdmaEventChannel {
    static final int FD = 0;

    private RdmaEventChannel() {}
  }

  static final class RdmaCmId {
    static final int VERBS = 0;
    static final int ROUTE__ADDR__SRC_ADDR = 32;
    static final int ROUTE__ADDR__DST_ADDR = 160;
    static final int ROUTE__ADDR__ADDR__IBADDR__SGID = 288;
    static final int ROUTE__PATH_REC = 328;
    static final int PORT_NUM = 348;

    private RdmaCmId() {}
  }

  static final class RdmaConnParam {
    static final int SIZE = 24;
    static final int PRIVATE_DATA = 0;
    static final int PRIVATE_DATA_LEN = 8;
    static final int RESPONDER_RESOURCES = 9;
    static final int INITIATOR_DEPTH = 10;
    static final int RETRY_COUNT = 12;
    static final int RNR_RETRY_COUNT = 13;
    static final int SRQ = 14;
    static final int QP_NUM = 16;

    private RdmaConnParam() {}
  }

  static final class RdmaCmEvent {
    static final int ID = 0;
    static final int LISTEN_ID = 8;
    static final int EVENT = 16;
    static final int STATUS = 20;
    static final int PARAM__CONN = 24;
    static final int PARAM__UD__AH_ATTR = 40;
    static final int PARAM__UD__QP_NUM = 72;
    static final int PARAM__UD__QKEY = 76;

    private RdmaCmEvent() {}
  }

  static final class RdmaCmJoinMcAttrEx {
    static final int SIZE = 16;
    static final int COMP_MASK = 0;
    static final int JOIN_FLAGS = 4;
    static final int ADDR = 8;

    private RdmaCmJoinMcAttrEx() {}
  }

  static final class SockaddrIn {
    static final int SIN_FAMILY = 0;
    static final int SIN_PORT = 2;
    static final int SIN_ADDR = 4;

    private SockaddrIn() {}
  }

  static final class SockaddrIn6 {
    static final int SIZE = 28;
    static final int SIN6_PORT = 2;
    static final int SIN6_ADDR = 8;
    static final int SIN6_SCOPE_ID = 24;

    private SockaddrIn6() {}
  }
}
