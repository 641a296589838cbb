#include "analysis/log/vigil.h"

#include "analysis/log/writers.h"
#include "topo/model/labels.h"

#define PACE_MAX_MS 120000 /* OpenSM's default is 10 s */
#define JITTER_MS 100
#define TIMEOUTS_MS 1000 /* a miss is logged after four tries of 200 ms */

Locus vigil_target(const Teller *teller, const Vigil *vigil)
{
    const Locus locus =
        vigil->path ? atlas_follow(teller->atlas, teller->logs->writers.items[vigil->writer].origin,
                                   vigil->path)
                    : (Locus){0};
    return locus.is_beyond ? (Locus){0} : locus;
}

static bool is_longer(Millis pause, Millis pace)
{
    return pause > pace + pace / 2 + JITTER_MS;
}

static Vigil end_if_stale(Vigil *vigil, const Sighting *sighting, Millis master_seen)
{
    const Millis pause = sighting->time - vigil->last_miss;
    if (vigil->misses && pause >= 0 &&
        !(vigil->pace ? is_longer(pause, vigil->pace) : pause > PACE_MAX_MS))
        return (Vigil){0};
    const Vigil ended = *vigil;
    *vigil = (Vigil){sighting->stream->writer, sighting->source, .first_miss = sighting->time,
                     .master_seen = master_seen};
    return ended;
}

Vigil vigil_miss(Vigil *vigil, const Sighting *sighting, Millis master_seen)
{
    Vigil ended = end_if_stale(vigil, sighting, master_seen);
    const Millis pause = sighting->time - vigil->last_miss;
    /* The first of them was a miss on its own, and the run began with the second. */
    if (vigil->misses == 2 && is_longer(vigil->pace, pause)) {
        ended = *vigil;
        ended.misses = vigil->misses = 1;
        ended.last_miss = ended.first_miss;
        vigil->first_miss = vigil->last_miss;
    }
    vigil->pace = vigil->misses++ ? MAX(pause, 1) : 0;
    vigil->last_miss = sighting->time;
    vigil->path = *sighting->kept->path ? sighting->kept->path : NULL;
    return ended;
}

Vigil vigil_give_up(Vigil *vigil, const Sighting *sighting, Millis master_seen)
{
    const Vigil ended = end_if_stale(vigil, sighting, master_seen);
    vigil->gave_up = sighting->time;
    return ended;
}

/* It gives up after a set number of misses, so the poll before the first was answered. */
Millis vigil_last_sign(const Vigil *vigil)
{
    const Millis last_poll = vigil->pace ? vigil->first_miss - vigil->pace - TIMEOUTS_MS : 0;
    return MIN(MAX(last_poll, vigil->master_seen), vigil_began(vigil));
}

Event *vigil_tell(Teller *teller, const Vigil *vigil, const char *outcome)
{
    const Millis began = vigil_began(vigil);
    if (!began || !window_meets(teller->window, began, MAX(vigil->last_miss, vigil->gave_up)) ||
        !(vigil->gave_up ? teller_has_room(teller, 0, began)
                         : teller_has_spare_room(teller, began)))
        return NULL;
    const Locus target = vigil_target(teller, vigil);
    const Label standby = writer_name(teller->logs, teller->atlas, vigil->writer);
    const Label master = target.port ? port_label(target.fabric, target.port) : (Label){""};
    const Label whom = target.port   ? label("the master on %s", master.text)
                       : vigil->path ? label("the master at the end of path %s", vigil->path)
                                     : label("the master");
    const Label end = vigil->gave_up ? label("gave up on it after %s",
                                             duration_label(MAX(vigil->gave_up - began, 0)).text)
                                     : label("%s", outcome);
    const Label detail =
        vigil->misses
            ? label("the standby on %s got no answer to %s%s of %s, and %s", standby.text,
                    counted(vigil->misses, "poll").text, vigil->misses > 1 ? " in a row" : "",
                    whom.text, end.text)
            : label("the standby on %s left standby; no failed poll is in this log", standby.text);
    Event *event = teller_add(teller, EVENT_SM_SLOW, began, target.port ? target.port->guid : 0,
                              master, detail, vigil->source);
    event->count = vigil->misses;
    return event;
}
