#include "analysis/log/failover_events.h"

#include "analysis/log/writers.h"
#include "topo/model/labels.h"

const Loss loss_silent = {LOSS_UNKNOWN,
                          "its log ends with no shutdown message, as after a crash or a hang"};
const Loss loss_unseen = {LOSS_UNKNOWN, "only its own log can tell a crash from a stop or a hang"};
const Loss loss_log_continues = {
    LOSS_UNKNOWN, "its log goes on, so it hung, was cut off, or has a clock that is ahead"};
const Loss loss_hung = {LOSS_HUNG, "it did not answer the standby, and stepped down only later"};
const Loss loss_crashed = {LOSS_EXITED,
                           "its log has no exit before its next start, as after a crash"};
const Loss loss_stopped = {LOSS_EXITED, "it was stopped, and logged its exit"};
const Loss loss_port_down = {LOSS_UNREACHABLE, "it logged that its own port was down"};
const Loss loss_port_left = {LOSS_UNREACHABLE, "the standby found its port gone from the fabric"};
const Loss loss_handed_over = {LOSS_HANDOVER, "it became standby, as for a handover"};
const Loss loss_refused = {
    LOSS_EXITED,
    "its port refused the standby's polls, as when the SM has stopped and its host is up"};
const Loss loss_all_standby = {LOSS_UNKNOWN, "it stepped down, and the other SM was standby too"};
const Loss loss_rediscovers = {LOSS_UNKNOWN, "it went back to discovering"};

Label sm_name_of(const EventBuilder *builder, uint32_t writer)
{
    return writer_name(builder->logs, builder->resolver, writer);
}

uint64_t sm_guid_of(const EventBuilder *builder, uint32_t writer)
{
    return writer == NONE ? 0 : builder->logs->writers.items[writer].port_guid;
}

void failover_emit_loss(EventBuilder *builder, const Failover *failover)
{
    const uint64_t own = sm_guid_of(builder, failover->old);
    const ResolvedPort polled =
        own ? (ResolvedPort){0} : missed_polls_target(builder, &failover->polls);
    const Label name = polled.port             ? port_label(polled.fabric, polled.port)
                       : failover->old != NONE ? sm_name_of(builder, failover->old)
                                               : (Label){""};
    const Label detail = label("the master%s%s %s: %s", *name.text ? " on " : "", name.text,
                               failover->loss == &loss_handed_over ? "stepped down" : "is lost",
                               failover->loss->why);
    event_builder_add(builder, EVENT_INCIDENT_OPENED, failover->lost_at, 0, label("%s", ""), detail,
                      failover->source);
    Event *event =
        event_builder_add(builder, EVENT_MASTER_LOST, failover->lost_at,
                          polled.port ? polled.port->guid : own, name, detail, failover->source);
    event->since = MIN(failover->last_sign, failover->lost_at);
    event->reason = mem_copy_text(failover->loss->why);
    event->cause = failover->loss->cause;
    if ((event = missed_polls_emit(builder, &failover->polls, "")))
        event->cause = SLOW_GAVE_UP;
}

void failover_emit_election(EventBuilder *builder, const Failover *failover, Millis next)
{
    const Label name =
        failover->successor == NONE ? (Label){""} : sm_name_of(builder, failover->successor);
    const uint64_t guid = sm_guid_of(builder, failover->successor);
    const char *source = failover->successor_source;
    event_builder_add(
        builder, EVENT_MASTER_ELECTED, failover->elected_at, guid, name,
        failover->successor == NONE
            ? label("the old master came back as standby, behind an SM whose log is not given")
            : label("%s is master", name.text),
        source);
    if (failover->up_at)
        event_builder_add(builder, EVENT_ROUTES_CONVERGED, failover->up_at, guid, name,
                          label("SUBNET UP, %s after %s became master",
                                duration_label(failover->up_at - failover->elected_at).text,
                                name.text),
                          source);
    /* Left open, it would swallow every later incident. */
    if (failover->loss &&
        (failover->up_at || failover->successor == NONE || failover->successor_in_syslog ||
         next - failover->elected_at > HANDOVER_MS))
        event_builder_add(builder, EVENT_INCIDENT_CLOSED,
                          MAX(failover->up_at, failover->elected_at), 0, label("%s", ""),
                          label("there is a master"), source);
}
