package dev.verbena.ibverbs.binding;

/** Constants under their names in C. An interop test checks each against the installed headers. */
public final class Constants {

  public static final int PROT_READ = 1;
  public static final int PROT_WRITE = 2;
  public static final int MAP_PRIVATE = 2;
  public static final int MAP_ANONYMOUS = 32;
  public static final int MAP_HUGETLB = 0x40000;
  public static final int MAP_HUGE_SHIFT = 26;
  public static final int MADV_HUGEPAGE = 14;

  public static final int EIO = 5;
  static final int ENXIO = 6;
  public static final int EFAULT = 14;
  public static final int ENOTCONN = 107;

  public static final int IBV_TRANSPORT_IB = 0;
  public static final int IBV_TRANSPORT_IWARP = 1;
  public static final int IBV_LINK_LAYER_ETHERNET = 2;
  public static final int IBV_PORT_ACTIVE = 4;
  public static final int IBV_ATOMIC_NONE = 0;
  public static final int IBV_DEVICE_MEM_WINDOW_TYPE_2A = 0x800000;
  public static final int IBV_DEVICE_MEM_WINDOW_TYPE_2B = 0x1000000;
  static final int IBV_MW_TYPE_2 = 2;
  public static final int IBV_SRQ_LIMIT = 2;

  public static final int IBV_ACCESS_LOCAL_WRITE = 1;
  public static final int IBV_ACCESS_REMOTE_WRITE = 2;
  public static final int IBV_ACCESS_REMOTE_READ = 4;
  public static final int IBV_ACCESS_REMOTE_ATOMIC = 8;
  public static final int IBV_ACCESS_MW_BIND = 16;
  public static final int IBV_ACCESS_ZERO_BASED = 32;
  public static final int IBV_ACCESS_ON_DEMAND = 64;
  public static final int IBV_ACCESS_RELAXED_ORDERING = 0x100000;

  public static final int IBV_QPT_RC = 2;
  public static final int IBV_QPT_UD = 4;
  public static final int IBV_QPS_INIT = 1;
  public static final int IBV_QPS_RTR = 2;
  public static final int IBV_QPS_RTS = 3;
  public static final int IBV_QPS_ERR = 6;
  public static final int IBV_QP_STATE = 1;
  public static final int IBV_QP_ACCESS_FLAGS = 8;
  public static final int IBV_QP_PKEY_INDEX = 16;
  public static final int IBV_QP_PORT = 32;
  public static final int IBV_QP_AV = 0x80;
  public static final int IBV_QP_PATH_MTU = 0x100;
  public static final int IBV_QP_TIMEOUT = 0x200;
  public static final int IBV_QP_RETRY_CNT = 0x400;
  public static final int IBV_QP_RNR_RETRY = 0x800;
  public static final int IBV_QP_RQ_PSN = 0x1000;
  public static final int IBV_QP_MAX_QP_RD_ATOMIC = 0x2000;
  public static final int IBV_QP_MIN_RNR_TIMER = 0x8000;
  public static final int IBV_QP_SQ_PSN = 0x10000;
  public static final int IBV_QP_MAX_DEST_RD_ATOMIC = 0x20000;
  public static final int IBV_QP_DEST_QPN = 0x100000;
  static final int IBV_QP_INIT_ATTR_PD = 1;
  static final int MLX5DV_QP_INIT_ATTR_MASK_QP_CREATE_FLAGS = 1;
  static final int MLX5DV_QP_CREATE_DISABLE_SCATTER_TO_CQE = 8;

  public static final int IBV_WR_RDMA_WRITE = 0;
  public static final int IBV_WR_RDMA_WRITE_WITH_IMM = 1;
  public static final int IBV_WR_SEND = 2;
  public static final int IBV_WR_SEND_WITH_IMM = 3;
  public static final int IBV_WR_RDMA_READ = 4;
  public static final int IBV_WR_ATOMIC_CMP_AND_SWP = 5;
  public static final int IBV_WR_ATOMIC_FETCH_AND_ADD = 6;
  public static final int IBV_WR_BIND_MW = 8;
  public static final int IBV_WR_SEND_WITH_INV = 9;
  public static final int IBV_SEND_FENCE = 1;
  public static final int IBV_SEND_SIGNALED = 2;
  public static final int IBV_SEND_SOLICITED = 4;
  public static final int IBV_SEND_INLINE = 8;

  public static final int IBV_WC_SUCCESS = 0;
  public static final int IBV_WC_LOC_LEN_ERR = 1;
  public static final int IBV_WC_LOC_QP_OP_ERR = 2;
  public static final int IBV_WC_LOC_PROT_ERR = 4;
  public static final int IBV_WC_WR_FLUSH_ERR = 5;
  public static final int IBV_WC_BAD_RESP_ERR = 7;
  public static final int IBV_WC_LOC_ACCESS_ERR = 8;
  public static final int IBV_WC_REM_INV_REQ_ERR = 9;
  public static final int IBV_WC_REM_ACCESS_ERR = 10;
  public static final int IBV_WC_REM_OP_ERR = 11;
  public static final int IBV_WC_RETRY_EXC_ERR = 12;
  public static final int IBV_WC_RNR_RETRY_EXC_ERR = 13;
  public static final int IBV_WC_RESP_TIMEOUT_ERR = 20;
  public static final int IBV_WC_RECV_RDMA_WITH_IMM = 129;
  public static final int IBV_WC_GRH = 1;
  public static final int IBV_WC_WITH_IMM = 2;
  public static final int IBV_WC_IP_CSUM_OK = 4;
  public static final int IBV_WC_WITH_INV = 8;

  public static final int IBV_EVENT_CQ_ERR = 0;
  public static final int IBV_EVENT_QP_FATAL = 1;
  public static final int IBV_EVENT_QP_REQ_ERR = 2;
  public static final int IBV_EVENT_QP_ACCESS_ERR = 3;
  public static final int IBV_EVENT_COMM_EST = 4;
  public static final int IBV_EVENT_DEVICE_FATAL = 8;
  public static final int IBV_EVENT_PORT_ACTIVE = 9;
  public static final int IBV_EVENT_PORT_ERR = 10;
  public static final int IBV_EVENT_LID_CHANGE = 11;
  public static final int IBV_EVENT_SRQ_LIMIT_REACHED = 15;
  public static final int IBV_EVENT_QP_LAST_WQE_REACHED = 16;
  public static final int IBV_EVENT_GID_CHANGE = 18;

  public static final int RDMA_PS_TCP = 0x106;
  public static final int RDMA_PS_UDP = 0x111;
  public static final int RDMA_OPTION_ID = 0;
  public static final int RDMA_OPTION_ID_TOS = 0;

  public static final int RDMA_CM_JOIN_MC_ATTR_ADDRESS = 1;
  public static final int RDMA_CM_JOIN_MC_ATTR_JOIN_FLAGS = 2;
  public static final int RDMA_MC_JOIN_FLAG_FULLMEMBER = 0;
  public static final int RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER = 1;
  public static final int RDMA_CM_EVENT_ADDR_RESOLVED = 0;
  public static final int RDMA_CM_EVENT_ADDR_ERROR = 1;
  public static final int RDMA_CM_EVENT_ROUTE_RESOLVED = 2;
  public static final int RDMA_CM_EVENT_ROUTE_ERROR = 3;
  public static final int RDMA_CM_EVENT_CONNECT_REQUEST = 4;
  public static final int RDMA_CM_EVENT_CONNECT_RESPONSE = 5;
  public static final int RDMA_CM_EVENT_CONNECT_ERROR = 6;
  public static final int RDMA_CM_EVENT_UNREACHABLE = 7;
  public static final int RDMA_CM_EVENT_REJECTED = 8;
  public static final int RDMA_CM_EVENT_ESTABLISHED = 9;
  public static final int RDMA_CM_EVENT_DISCONNECTED = 10;
  public static final int RDMA_CM_EVENT_DEVICE_REMOVAL = 11;
  public static final int RDMA_CM_EVENT_MULTICAST_JOIN = 12;
  public static final int RDMA_CM_EVENT_ADDR_CHANGE = 14;

  private Constants() {}
}
