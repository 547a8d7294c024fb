package dev.verbena.dat;

/** What may be done with a region: {@code DAT_MEM_PRIV_*}. */
public enum Privilege {
  /** It may be sent from. As in uDAPL's C providers, every region has this. */
  LOCAL_READ,
  /** Receives, reads and atomics may fill it. */
  LOCAL_WRITE,
  /** Peers may read it. */
  REMOTE_READ,
  /** Peers may write it. */
  REMOTE_WRITE,
  /** Peers may run atomics on it. Only 2.0 has this. */
  REMOTE_ATOMIC;

  /** Returns {@code DAT_MEM_PRIV_ALL_FLAG}, which leaves out {@link #REMOTE_ATOMIC}. */
  public static Privilege[] all() {
    return new Privilege[] {LOCAL_READ, LOCAL_WRITE, REMOTE_READ, REMOTE_WRITE};
  }
}
