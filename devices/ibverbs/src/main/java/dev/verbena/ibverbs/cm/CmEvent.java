package dev.verbena.ibverbs.cm;

import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.Structs.IbvAhAttr;
import dev.verbena.ibverbs.binding.Structs.RdmaCmEvent;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A copy of an event of the connection manager.
 *
 * @param status a negated error number, or InfiniBand's reason for a rejection
 * @param card the card of the id that it concerns
 * @param newcomer the id of a connection request, which the handler now owns
 */
public record CmEvent(
    int type,
    int status,
    Optional<String> card,
    CmParameters peer,
    Datagram datagram,
    @Nullable CmId newcomer) {

  /** What the same bytes as {@code peer} mean in the answer to a lookup or a join. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Datagram(byte[] addressAttributes, int queuePair, int queueKey) {}

  static CmEvent read(long event, Optional<String> card, @Nullable CmId newcomer) {
    return new CmEvent(
        Memory.getInt(event + RdmaCmEvent.EVENT),
        Memory.getInt(event + RdmaCmEvent.STATUS),
        card,
        CmParameters.read(event + RdmaCmEvent.PARAM__CONN),
        new Datagram(
            Memory.getBytes(event + RdmaCmEvent.PARAM__UD__AH_ATTR, IbvAhAttr.SIZE),
            Memory.getInt(event + RdmaCmEvent.PARAM__UD__QP_NUM),
            Memory.getInt(event + RdmaCmEvent.PARAM__UD__QKEY)),
        newcomer);
  }
}
