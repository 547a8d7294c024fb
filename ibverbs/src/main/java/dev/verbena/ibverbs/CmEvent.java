package dev.verbena.ibverbs;

import dev.verbena.ibverbs.Structs.RdmaCmEvent;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A copy of an event of the connection manager.
 *
 * @param status a negated error number, or InfiniBand's reason for a rejection
 * @param card the card of the id that it concerns
 * @param newcomer the id of a connection request, which the handler now owns
 */
record CmEvent(
    int type, int status, Optional<String> card, CmParameters peer, @Nullable CmId newcomer) {
  static CmEvent read(long event, Optional<String> card, @Nullable CmId newcomer) {
    return new CmEvent(
        Memory.getInt(event + RdmaCmEvent.EVENT),
        Memory.getInt(event + RdmaCmEvent.STATUS),
        card,
        CmParameters.read(event + RdmaCmEvent.PARAM__CONN),
        newcomer);
  }
}
