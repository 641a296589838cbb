#include "analysis/log/missed_polls.h"

#include "analysis/log/writers.h"
#include "topo/model/labels.h"

#include <string.h>

#define PACE_MAX_MS 120000 /* OpenSM's default is 10 s */
#define JITTER_MS 100
#define TIMEOUTS_MS 1000 /* a miss is logged after four tries of 200 ms */

ResolvedPort missed_polls_target(const EventBuilder *builder, const MissedPolls *polls)
{
    const ResolvedPort resolved =
        polls->path
            ? resolver_follow(builder->resolver, builder->logs->writers.items[polls->writer].origin,
                              polls->path)
            : (ResolvedPort){0};
    return resolved.is_beyond ? (ResolvedPort){0} : resolved;
}

static bool is_longer(Millis pause, Millis pace)
{
    return pause > pace + pace / 2 + JITTER_MS;
}

static MissedPolls end_if_stale(MissedPolls *polls, const LogEntry *entry, Millis master_seen)
{
    const Millis pause = entry->time - polls->last_miss;
    if (polls->misses && pause >= 0 &&
        !(polls->pace ? is_longer(pause, polls->pace) : pause > PACE_MAX_MS))
        return (MissedPolls){0};
    const MissedPolls ended = *polls;
    *polls = (MissedPolls){entry->stream->writer, entry->source, .first_miss = entry->time,
                           .master_seen = master_seen};
    return ended;
}

MissedPolls missed_polls_add(MissedPolls *polls, const LogEntry *entry, Millis master_seen)
{
    MissedPolls ended = end_if_stale(polls, entry, master_seen);
    const Millis pause = entry->time - polls->last_miss;
    /* The first of them was a miss on its own, and the run began with the second. */
    if (polls->misses == 2 && is_longer(polls->pace, pause)) {
        ended = *polls;
        ended.misses = polls->misses = 1;
        ended.last_miss = ended.first_miss;
        polls->first_miss = polls->last_miss;
    }
    polls->pace = polls->misses++ ? MAX(pause, 1) : 0;
    polls->last_miss = entry->time;
    polls->is_refused = !strcmp(entry->kept->fact.topic, "ERR 3111");
    polls->path = *entry->kept->path ? entry->kept->path : NULL;
    return ended;
}

MissedPolls missed_polls_give_up(MissedPolls *polls, const LogEntry *entry, Millis master_seen)
{
    const MissedPolls ended = end_if_stale(polls, entry, master_seen);
    polls->gave_up = entry->time;
    return ended;
}

/* It gives up after a set number of misses, so the poll before the first was answered. */
Millis missed_polls_last_sign(const MissedPolls *polls)
{
    const Millis last_poll = polls->pace ? polls->first_miss - polls->pace - TIMEOUTS_MS : 0;
    return MIN(MAX(last_poll, polls->master_seen), missed_polls_began(polls));
}

Event *missed_polls_emit(EventBuilder *builder, const MissedPolls *polls, const char *outcome)
{
    const Millis began = missed_polls_began(polls);
    if (!began || !window_meets(builder->window, began, MAX(polls->last_miss, polls->gave_up)) ||
        !(polls->gave_up ? event_builder_has_room(builder, 0, began)
                         : event_builder_has_spare_room(builder, began)))
        return NULL;
    const ResolvedPort target = missed_polls_target(builder, polls);
    const Label standby = writer_name(builder->logs, builder->resolver, polls->writer);
    const Label master = target.port ? port_label(target.fabric, target.port) : (Label){""};
    const Label whom = target.port   ? label("the master on %s", master.text)
                       : polls->path ? label("the master at the end of path %s", polls->path)
                                     : label("the master");
    const Label end = polls->gave_up ? label("gave up on it after %s",
                                             duration_label(MAX(polls->gave_up - began, 0)).text)
                                     : label("%s", outcome);
    const Label reason =
        polls->misses ? label("%s got %s to %s%s of %s, and %s", standby.text,
                              polls->is_refused ? "an error status in answer" : "no answer",
                              counted(polls->misses, "poll").text,
                              polls->misses > 1 ? " in a row" : "", whom.text, end.text)
                      : label("%s left standby; no failed poll is in this log", standby.text);
    Event *event =
        event_builder_add(builder, EVENT_SM_SLOW, began, target.port ? target.port->guid : 0,
                          master, label("the standby on %s", reason.text), polls->source);
    event->reason = text_printable(reason.text);
    event->count = polls->misses;
    return event;
}
