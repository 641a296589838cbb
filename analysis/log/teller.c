#include "analysis/log/teller.h"

bool shows_a_master(const Sighting *sighting)
{
    const FactKind kind = sighting->kind;
    return kind == FACT_SUBNET_UP || kind == FACT_CAME || kind == FACT_TRAP || kind == FACT_LINK;
}

void conduct_advance(Conduct *conduct, const Sighting *sighting)
{
    static const SmState entered[] = {
        [FACT_STARTED] = SM_DISCOVERING, [FACT_DISCOVERING] = SM_DISCOVERING,
        [FACT_STANDBY] = SM_STANDBY,     [FACT_MASTER] = SM_MASTER,
        [FACT_INACTIVE] = SM_INACTIVE,   [FACT_EXITING] = SM_INACTIVE};
    const FactKind kind = sighting->kind;
    if (kind < COUNT_OF(entered))
        *conduct = (Conduct){entered[kind],
                             .is_fresh = kind == FACT_STARTED ||
                                         (kind == FACT_DISCOVERING && conduct->is_fresh),
                             .port_is_down = kind == FACT_DISCOVERING && conduct->port_is_down};
    else if (kind == FACT_PORT_DOWN || kind == FACT_PORT_UP)
        conduct->port_is_down = kind == FACT_PORT_DOWN;
    else if (kind == FACT_SUBNET_UP || (conduct->state == SM_UNKNOWN && shows_a_master(sighting)))
        *conduct = (Conduct){SM_MASTER, .is_settled = true};
    conduct->last_seen = MAX(sighting->last, conduct->last_seen);
}

bool teller_has_room(Teller *teller, size_t held, Millis time)
{
    if (teller->events->count + held < LIMIT_LOG_EVENTS)
        return true;
    teller->first_left_out = teller->left_out++ ? MIN(teller->first_left_out, time) : time;
    return false;
}

bool teller_has_spare_room(Teller *teller, Millis time)
{
    return teller_has_room(teller, LIMIT_LOG_EVENTS / 5, time);
}

Event *teller_add(Teller *teller, const char *kind, Millis time, uint64_t guid, Label name,
                  Label detail, const char *source)
{
    Event event =
        event_make(kind, time, time, atlas_node_guid(teller->atlas, guid), name.text, detail.text);
    event.source = source;
    event.logged = time;
    ARRAY_PUSH(*teller->events, event);
    return &ARRAY_LAST(*teller->events);
}

Label how_often(uint64_t count, Millis span)
{
    if (count == 1)
        return label("once");
    return label("%s in %s", count == 2 ? "twice" : counted(count, "time").text,
                 duration_label(MAX(span, 0)).text);
}
