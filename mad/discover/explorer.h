/* The state of one pass over the fabric, shared by the files that make up a scan. */
#pragma once

#include "mad/discover/attributes.h"
#include "mad/discover/request.h"
#include "mad/engine/engine.h"

#define TWINS_MAX 256 /* agents with one GUID that are compared with each other */

typedef struct Explorer Explorer;
typedef struct Agent Agent;
typedef struct Claim Claim;

typedef struct {
    Port info;
    Agent *peer;
    uint8_t peer_port;
    Claim *claim; /* a probe from elsewhere says that it came in here; not yet confirmed */
    bool was_probed;
    bool is_chosen;       /* in a partial walk, only these are probed */
    Rate seen_rate;       /* in a partial walk, also of a link that is not followed */
    HoleCause peer_fault; /* why the far end is not known, if it stays so */
} AgentPort;

/* What answers at the end of one directed route: a switch, or one port of an adapter or router. */
struct Agent {
    Explorer *explorer;
    NodeInfo info;
    Node node; /* what is read of it before the fabric is assembled */
    Capabilities capabilities;
    SwitchInfo switch_info;
    AgentPort *ports; /* by number */
    DirectedPath path;
    Agent *parent;    /* the hop before it; NULL for the local one */
    Agent *next_twin; /* another agent with this GUID */
    uint64_t identified_at, answered_at;
    bool expanded; /* its ports have been asked for */
    bool being_identified, must_identify;
    bool lost;              /* its route no longer leads to it */
    bool is_limited;        /* as a member of the default partition; see mad/read/membership.h */
    bool lossy, unanswered; /* a query needed a retry; one got no answer at all */
    NodeId id;              /* in the finished fabric */
};

typedef struct {
    Agent *agent;
    uint8_t port;
} AgentPlace;

typedef struct {
    AgentPlace place;
    const HoleKind *kind;
    HoleCause cause;
    const char *reason; /* a constant that replaces the cause's wording; may be NULL */
} Fault;

/* What came of asking limited members of the default partition from one. */
typedef struct {
    bool has_answered, was_silent;
} LimitedTrial;

struct Explorer {
    Engine *engine;
    const ScanRequest *request;
    Progress *progress;
    ARRAY(Agent *) agents; /* the local one first */
    ARRAY(Claim *) claims;
    ARRAY(Fault) faults;
    Map agents_by_guid; /* the first of each */
    size_t port_total;
    const Map *avoided; /* cables that failed in the pass before; they are probed last */
    ARRAY(AgentPlace) put_off;
    size_t claims_double_checked;
    bool is_second_pass, at_limit;
    bool is_partial; /* only chosen cables are followed */
    bool saw_change; /* cables moved under the scan */
    bool knows_membership;
    LimitedTrial limited_switches, limited_adapters;
    Fabric *fabric;        /* once the topology is assembled */
    Agent **agent_of_port; /* by PortId, for endpoints */
};
