/* The kinds of changes and events, under the names that JSON and the journal give them. */
#pragma once

// clang-format off
/* What differs between two fabrics, in the order of the report. */
#define CHANGE_KINDS(KIND) \
    KIND(CHANGE_SM, "sm-changed") \
    KIND(CHANGE_NODE_REMOVED, "node-removed") \
    KIND(CHANGE_NODE_ADDED, "node-added") \
    KIND(CHANGE_NODE_RENAMED, "node-renamed") \
    KIND(CHANGE_LINK_REMOVED, "link-removed") \
    KIND(CHANGE_LINK_ADDED, "link-added") \
    KIND(CHANGE_LINK_RATE, "link-rate") \
    KIND(CHANGE_MTU, "mtu-changed") \
    KIND(CHANGE_VLS, "vls-changed") \
    KIND(CHANGE_PORT_STATE, "port-state") \
    KIND(CHANGE_LID, "lid-changed") \
    KIND(CHANGE_PREFIX, "prefix-changed") \
    KIND(CHANGE_ROUTES, "routes-changed") \
    KIND(CHANGE_MULTICAST, "mroutes-changed") \
    KIND(CHANGE_PKEYS, "pkeys-changed") \
    KIND(CHANGE_LANES, "lanes-changed") \
    KIND(CHANGE_RESTART, "node-restarted") \
    KIND(CHANGE_FIRMWARE, "firmware-changed") \
    KIND(CHANGE_MODULE, "module-changed") \
    KIND(CHANGE_FEC, "fec-changed") \
    KIND(CHANGE_BER, "ber-grew") \
    KIND(CHANGE_ERRORS, "errors-grew") \
    KIND(CHANGE_LOCAL, "local-changed")

/* To scripts, a moved cable is one link removed and one added. People see these kinds instead. */
#define CAUSE_KINDS(KIND) \
    KIND(EVENT_LINK_SWAPPED, "link-swapped") \
    KIND(EVENT_LINK_MOVED, "link-moved") \
    KIND(EVENT_NODE_REPLACED, "node-replaced")

/* A snapshot is not in the journal. An unknown event is one of a later release. */
#define OTHER_KINDS(KIND) \
    KIND(EVENT_MASTER_LOST, "sm-master-lost") \
    KIND(EVENT_MASTER_ELECTED, "sm-master-elected") \
    KIND(EVENT_TWO_MASTERS, "two-masters") \
    KIND(EVENT_PARTITIONS_REJECTED, "partitions-rejected") \
    KIND(EVENT_ROUTING_FALLBACK, "routing-fallback") \
    KIND(EVENT_SM_SLOW, "sm-slow") \
    KIND(EVENT_SM_ERROR, "sm-error") \
    KIND(EVENT_FLAPPING, "link-flapping") \
    KIND(EVENT_ROUTES_BROKEN, "routes-broken") \
    KIND(EVENT_ROUTES_CONVERGED, "routes-converged") \
    KIND(EVENT_GAP, "recording-gap") \
    KIND(EVENT_STARTED, "recording-started") \
    KIND(EVENT_STOPPED, "recording-stopped") \
    KIND(EVENT_FAULT, "recording-fault") \
    KIND(EVENT_PRUNED, "recording-pruned") \
    KIND(EVENT_SNAPSHOT, "snapshot") \
    KIND(EVENT_INCIDENT_OPENED, "incident-opened") \
    KIND(EVENT_INCIDENT_CLOSED, "incident-closed") \
    KIND(EVENT_INCOMPLETE, "incomplete") \
    KIND(EVENT_UNKNOWN, "unknown")
// clang-format on

#define KIND_NUMBER(kind, name) kind,
typedef enum {
    CHANGE_KINDS(KIND_NUMBER) CAUSE_KINDS(KIND_NUMBER) OTHER_KINDS(KIND_NUMBER)
} EventKind;

/* Why a master was lost; and what distinguishes some other events of one kind. */
typedef enum {
    EVENT_NO_CAUSE,
    LOSS_HANDOVER,
    LOSS_EXITED,
    LOSS_HUNG,
    LOSS_UNREACHABLE,
    LOSS_UNKNOWN,
    GAP_CLOCK_SET_BACK,
    SLOW_GAVE_UP,       /* a standby did; the count is of the polls that it missed */
    REMOVAL_FOUND_LATE, /* by an SM that was taking over */
    REMOVAL_OF_SWITCH,
    FAULT_DROPPED, /* the count says how many events */
} EventCause;

const char *event_kind_name(EventKind kind);
const char *event_cause_name(EventCause cause); /* NULL for none */
EventKind event_kind_named(const char *name);
EventCause event_cause_named(const char *name);
