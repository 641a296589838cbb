/* One change of master in the logs, and the events that report it. */
#pragma once

#include "analysis/log/event_builder.h"
#include "analysis/log/missed_polls.h"

#define HANDOVER_MS (600 * 1000LL) /* its two halves may be this far apart, on different clocks */

typedef struct {
    EventCause cause;
    const char *why;
} Loss;

extern const Loss loss_silent, loss_unseen, loss_log_continues, loss_hung, loss_crashed,
    loss_stopped, loss_port_down, loss_port_left, loss_handed_over, loss_refused, loss_all_standby,
    loss_rediscovers;

/* One change of master. It is emitted when the next begins, since later lines may explain it. */
typedef struct {
    const Loss *loss;        /* NULL for an election that followed none */
    uint32_t old, successor; /* writers, or NONE */
    const char *source, *successor_source;
    Millis last_sign, lost_at, elected_at, up_at;
    Millis deferred_at;       /* the old master came back as a standby, so there is another */
    bool successor_in_syslog; /* which need not have SUBNET UP */
    MissedPolls polls;
} Failover;

/* Of the SM that is this writer. The GUID is 0 for NONE. */
Label sm_name_of(const EventBuilder *builder, uint32_t writer);
uint64_t sm_guid_of(const EventBuilder *builder, uint32_t writer);

void failover_emit_loss(EventBuilder *builder, const Failover *failover);
/* `next`: when the next change begins, or 0 at the end. */
void failover_emit_election(EventBuilder *builder, const Failover *failover, Millis next);
