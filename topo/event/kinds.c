#include "topo/event/kinds.h"

#include "base/text.h"

#define KIND_NAME(kind, name) name,
static const char *const kinds[] = {CHANGE_KINDS(KIND_NAME) CAUSE_KINDS(KIND_NAME)
                                        OTHER_KINDS(KIND_NAME)};
static const char *const causes[] = {
    [LOSS_HANDOVER] = "handover",   [LOSS_EXITED] = "exited",
    [LOSS_HUNG] = "hung",           [LOSS_UNREACHABLE] = "unreachable",
    [LOSS_UNKNOWN] = "unknown",     [GAP_CLOCK_SET_BACK] = "clock-set-back",
    [SLOW_GAVE_UP] = "gave-up",     [REMOVAL_FOUND_LATE] = "found-late",
    [REMOVAL_OF_SWITCH] = "switch", [FAULT_DROPPED] = "dropped"};

const char *event_kind_name(EventKind kind)
{
    return kinds[kind];
}

const char *event_cause_name(EventCause cause)
{
    return causes[cause];
}

EventKind event_kind_named(const char *name)
{
    return (EventKind)text_index(name, kinds, EVENT_UNKNOWN);
}

EventCause event_cause_named(const char *name)
{
    return (EventCause)(text_index(name, causes, COUNT_OF(causes)) % COUNT_OF(causes));
}
