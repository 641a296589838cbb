#include "analysis/log/event_builder.h"

#include <string.h>

bool shows_a_master(const LogEntry *entry)
{
    const FactKind kind = entry->kind;
    return kind == FACT_SUBNET_UP || kind == FACT_CAME || kind == FACT_TRAP || kind == FACT_LINK;
}

void sm_status_advance(SmStatus *status, const LogEntry *entry)
{
    static const SmState entered[] = {
        [FACT_STARTED] = SM_DISCOVERING, [FACT_DISCOVERING] = SM_DISCOVERING,
        [FACT_STANDBY] = SM_STANDBY,     [FACT_MASTER] = SM_MASTER,
        [FACT_INACTIVE] = SM_INACTIVE,   [FACT_EXITING] = SM_INACTIVE};
    const FactKind kind = entry->kind;
    if (kind < COUNT_OF(entered))
        *status = (SmStatus){entered[kind],
                             .is_fresh = kind == FACT_STARTED ||
                                         (kind == FACT_DISCOVERING && status->is_fresh),
                             .port_is_down = kind == FACT_DISCOVERING && status->port_is_down};
    else if (kind == FACT_PORT_DOWN || kind == FACT_PORT_UP)
        status->port_is_down = kind == FACT_PORT_DOWN;
    else if (kind == FACT_SUBNET_UP || (status->state == SM_UNKNOWN && shows_a_master(entry)))
        *status = (SmStatus){SM_MASTER, .is_settled = true};
    status->has_failed |= kind == FACT_ERROR;
    status->has_met_other_key |=
        kind == FACT_ERROR && (!strcmp(entry->kept->fact.topic, "ERR 2F18") ||
                               !strcmp(entry->kept->fact.topic, TOPIC_OTHER_KEY));
    status->last_seen = MAX(entry->last, status->last_seen);
}

bool event_builder_has_room(EventBuilder *builder, size_t held, Millis time)
{
    if (builder->events->count + held < LIMIT_LOG_EVENTS)
        return true;
    builder->first_left_out = builder->left_out++ ? MIN(builder->first_left_out, time) : time;
    return false;
}

bool event_builder_has_spare_room(EventBuilder *builder, Millis time)
{
    return event_builder_has_room(builder, LIMIT_LOG_EVENTS / 5, time);
}

Event *event_builder_add(EventBuilder *builder, EventKind kind, Millis time, uint64_t guid,
                         Label name, Label detail, const char *source)
{
    Event event = event_make(kind, time, time, resolver_node_guid(builder->resolver, guid),
                             name.text, "%s", detail.text);
    const Label host = resolver_host(builder->resolver, guid);
    if (*host.text)
        event_add_host(&event, host.text);
    event.source = source;
    event.logged = time;
    ARRAY_PUSH(*builder->events, event);
    return &ARRAY_LAST(*builder->events);
}

Label how_often(uint64_t count, Millis span)
{
    if (count == 1)
        return label("once");
    return label("%s in %s", count == 2 ? "twice" : counted(count, "time").text,
                 duration_label(MAX(span, 0)).text);
}
