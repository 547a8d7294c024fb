package dev.verbena.ibverbs.binding;

/**
 * The sizes and field offsets of the C structs, for 64-bit Linux. A class is named for its struct,
 * and a constant for its field, with two underscores for a dot. An interop test finds them by those
 * names and checks each against the installed headers.
 */
public final class Structs {
  private Structs() {}

  public static final class IbvDevice {
    public static final int TRANSPORT_TYPE = 20;
    public static final int NAME = 24;

    private IbvDevice() {}
  }

  public static final class IbvContext {
    public static final int DEVICE = 0;
    static final int OPS__ALLOC_MW = 64;
    static final int OPS__DEALLOC_MW = 80;
    static final int OPS__POLL_CQ = 96;
    static final int OPS__REQ_NOTIFY_CQ = 104;
    static final int OPS__POST_SRQ_RECV = 168;
    static final int OPS__POST_SEND = 208;
    static final int OPS__POST_RECV = 216;
    public static final int ASYNC_FD = 268;
    public static final int NUM_COMP_VECTORS = 272;

    private IbvContext() {}
  }

  public static final class IbvDeviceAttr {
    public static final int SIZE = 232;
    public static final int MAX_MR_SIZE = 80;
    public static final int VENDOR_ID = 96;
    public static final int MAX_QP_WR = 112;
    public static final int DEVICE_CAP_FLAGS = 116;
    public static final int MAX_SGE = 120;
    public static final int MAX_SGE_RD = 124;
    public static final int MAX_CQE = 132;
    public static final int MAX_QP_RD_ATOM = 144;
    public static final int MAX_QP_INIT_RD_ATOM = 156;
    public static final int ATOMIC_CAP = 164;
    public static final int MAX_MW = 176;
    public static final int MAX_MCAST_GRP = 188;
    public static final int MAX_SRQ = 212;
    public static final int MAX_SRQ_WR = 216;
    public static final int MAX_SRQ_SGE = 220;
    public static final int PHYS_PORT_CNT = 227;

    private IbvDeviceAttr() {}
  }

  public static final class IbvPortAttr {
    public static final int SIZE = 52;
    public static final int STATE = 0;
    public static final int ACTIVE_MTU = 8;
    public static final int GID_TBL_LEN = 12;
    public static final int MAX_MSG_SZ = 20;
    public static final int LID = 34;

    public static final int LINK_LAYER = 46;

    private IbvPortAttr() {}
  }

  public static final class IbvAsyncEvent {
    public static final int SIZE = 16;
    public static final int ELEMENT = 0;
    public static final int EVENT_TYPE = 8;

    private IbvAsyncEvent() {}
  }

  public static final class IbvCompChannel {
    public static final int FD = 8;

    private IbvCompChannel() {}
  }

  public static final class IbvMr {
    public static final int LKEY = 36;
    public static final int RKEY = 40;

    private IbvMr() {}
  }

  public static final class IbvMw {
    public static final int RKEY = 16;

    private IbvMw() {}
  }

  public static final class IbvQp {
    public static final int QP_NUM = 52;

    private IbvQp() {}
  }

  public static final class IbvSrqAttr {
    public static final int SIZE = 12;
    public static final int SRQ_LIMIT = 8;

    private IbvSrqAttr() {}
  }

  public static final class IbvSrqInitAttr {
    public static final int SIZE = 24;
    public static final int ATTR__MAX_WR = 8;
    public static final int ATTR__MAX_SGE = 12;

    private IbvSrqInitAttr() {}
  }

  public static final class IbvQpInitAttr {
    public static final int SIZE = 64;
    public static final int SEND_CQ = 8;
    public static final int RECV_CQ = 16;
    public static final int SRQ = 24;
    public static final int CAP__MAX_SEND_WR = 32;
    public static final int CAP__MAX_RECV_WR = 36;
    public static final int CAP__MAX_SEND_SGE = 40;
    public static final int CAP__MAX_RECV_SGE = 44;
    public static final int CAP__MAX_INLINE_DATA = 48;
    public static final int QP_TYPE = 52;

    private IbvQpInitAttr() {}
  }

  /** It starts as {@link IbvQpInitAttr} does. */
  public static final class IbvQpInitAttrEx {
    public static final int SIZE = 136;
    static final int COMP_MASK = 60;
    static final int PD = 64;

    private IbvQpInitAttrEx() {}
  }

  static final class Mlx5dvQpInitAttr {
    static final int SIZE = 40;
    static final int COMP_MASK = 0;
    static final int CREATE_FLAGS = 8;

    private Mlx5dvQpInitAttr() {}
  }

  public static final class IbvQpAttr {
    public static final int SIZE = 144;
    public static final int QP_STATE = 0;
    public static final int PATH_MTU = 8;
    public static final int QKEY = 16;
    public static final int RQ_PSN = 20;
    public static final int SQ_PSN = 24;
    public static final int DEST_QP_NUM = 28;

    public static final int QP_ACCESS_FLAGS = 32;
    public static final int AH_ATTR = 56;

    public static final int MAX_RD_ATOMIC = 126;
    public static final int MAX_DEST_RD_ATOMIC = 127;
    public static final int MIN_RNR_TIMER = 128;
    public static final int PORT_NUM = 129;
    public static final int TIMEOUT = 130;
    public static final int RETRY_CNT = 131;
    public static final int RNR_RETRY = 132;

    private IbvQpAttr() {}
  }

  public static final class IbvAhAttr {
    public static final int SIZE = 32;
    public static final int GRH__DGID = 0;
    public static final int GRH__SGID_INDEX = 20;
    public static final int GRH__HOP_LIMIT = 21;
    public static final int GRH__TRAFFIC_CLASS = 22;
    public static final int DLID = 24;
    public static final int SL = 26;
    public static final int IS_GLOBAL = 29;
    public static final int PORT_NUM = 30;

    private IbvAhAttr() {}
  }

  public static final class IbvSaPathRec {
    public static final int DGID = 0;
    public static final int DLID = 32;
    public static final int SL = 56;

    private IbvSaPathRec() {}
  }

  public static final class IbvSge {
    public static final int SIZE = 16;
    public static final int ADDR = 0;
    public static final int LENGTH = 8;
    public static final int LKEY = 12;

    private IbvSge() {}
  }

  public static final class IbvRecvWr {
    public static final int SIZE = 32;
    public static final int WR_ID = 0;
    public static final int NEXT = 8;
    public static final int SG_LIST = 16;
    public static final int NUM_SGE = 24;

    private IbvRecvWr() {}
  }

  public static final class IbvSendWr {
    public static final int SIZE = 128;
    public static final int WR_ID = 0;
    static final int NEXT = 8;
    public static final int SG_LIST = 16;
    public static final int NUM_SGE = 24;
    public static final int OPCODE = 28;
    public static final int SEND_FLAGS = 32;
    public static final int IMM_DATA = 36;
    public static final int INVALIDATE_RKEY = 36;
    public static final int WR__RDMA__REMOTE_ADDR = 40;
    public static final int WR__RDMA__RKEY = 48;
    public static final int WR__ATOMIC__REMOTE_ADDR = 40;
    public static final int WR__ATOMIC__COMPARE_ADD = 48;
    public static final int WR__ATOMIC__SWAP = 56;
    public static final int WR__ATOMIC__RKEY = 64;
    public static final int WR__UD__AH = 40;
    public static final int WR__UD__REMOTE_QPN = 48;
    public static final int WR__UD__REMOTE_QKEY = 52;
    public static final int BIND_MW__MW = 80;
    public static final int BIND_MW__RKEY = 88;
    public static final int BIND_MW__BIND_INFO__MR = 96;
    public static final int BIND_MW__BIND_INFO__ADDR = 104;
    public static final int BIND_MW__BIND_INFO__LENGTH = 112;
    public static final int BIND_MW__BIND_INFO__MW_ACCESS_FLAGS = 120;

    private IbvSendWr() {}
  }

  public static final class IbvWc {
    public static final int SIZE = 48;
    public static final int WR_ID = 0;
    public static final int STATUS = 8;
    public static final int OPCODE = 12;
    public static final int VENDOR_ERR = 16;

    public static final int BYTE_LEN = 20;
    public static final int IMM_DATA = 24;
    public static final int INVALIDATED_RKEY = 24;
    public static final int QP_NUM = 28;
    public static final int SRC_QP = 32;
    public static final int WC_FLAGS = 36;
    public static final int SLID = 42;
    public static final int SL = 44;

    private IbvWc() {}
  }

  public static final class RdmaEventChannel {
    public static final int FD = 0;

    private RdmaEventChannel() {}
  }

  public static final class RdmaCmId {
    public static final int VERBS = 0;
    public static final int ROUTE__ADDR__SRC_ADDR = 32;
    public static final int ROUTE__ADDR__DST_ADDR = 160;
    public static final int ROUTE__ADDR__ADDR__IBADDR__SGID = 288;
    public static final int ROUTE__PATH_REC = 328;
    public static final int PORT_NUM = 348;

    private RdmaCmId() {}
  }

  public static final class RdmaConnParam {
    public static final int SIZE = 24;
    public static final int PRIVATE_DATA = 0;
    public static final int PRIVATE_DATA_LEN = 8;
    public static final int RESPONDER_RESOURCES = 9;
    public static final int INITIATOR_DEPTH = 10;
    public static final int RETRY_COUNT = 12;
    public static final int RNR_RETRY_COUNT = 13;
    public static final int SRQ = 14;
    public static final int QP_NUM = 16;

    private RdmaConnParam() {}
  }

  public static final class RdmaCmEvent {
    public static final int ID = 0;
    public static final int LISTEN_ID = 8;
    public static final int EVENT = 16;
    public static final int STATUS = 20;
    public static final int PARAM__CONN = 24;
    public static final int PARAM__UD__AH_ATTR = 40;
    public static final int PARAM__UD__QP_NUM = 72;
    public static final int PARAM__UD__QKEY = 76;

    private RdmaCmEvent() {}
  }

  public static final class RdmaCmJoinMcAttrEx {
    public static final int SIZE = 16;
    public static final int COMP_MASK = 0;
    public static final int JOIN_FLAGS = 4;
    public static final int ADDR = 8;

    private RdmaCmJoinMcAttrEx() {}
  }
}
