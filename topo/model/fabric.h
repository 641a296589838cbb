/* The fabric model. Every source fills one through builder.h; after that it does not change.
 * Unknown is never confused with absent: what could not be read is listed in `holes`.
 * Snapshots store the numbers of the enums here, so add to them at the end only. */
#pragma once

#include "base/array.h"
#include "base/clock.h"
#include "base/map.h"
#include "base/text.h"
#include "topo/model/lft.h"
#include "topo/model/port_attributes.h"
#include "topo/model/rate.h"

#include <stdatomic.h>

#define DESCRIPTION_BYTES 64
#define PORT_NUMBER_MAX 254
#define PANEL_LABEL_BYTES 19
#define MULTICAST_LID_FIRST 0xC000
/* In widths_enabled: the source gives what the port supports, which may be more than it enables. */
#define RATES_ONLY_SUPPORTED 1U

typedef uint32_t NodeId;    /* an index into Fabric.nodes, or NONE */
typedef uint32_t PortId;    /* an index into Fabric.ports, or NONE */
typedef uint32_t HostId;    /* an index into Fabric.hosts, or NONE */
typedef uint32_t ChassisId; /* an index into Fabric.chassis, or NONE */

/* What a source holds, or an action needs. topo/parts/registry.c describes each. */
enum {
    PART_TOPOLOGY = 1 << 0, /* nodes, ports, cables and LIDs */
    PART_SWITCH_INFO = 1 << 1,
    PART_SMS = 1 << 2,
    PART_ROUTES = 1 << 3,
    PART_MULTICAST = 1 << 4,
    PART_ERRORS = 1 << 5,
    PART_TRAFFIC = 1 << 6,
    PART_LOCAL = 1 << 7,
    PART_SAMPLES = 1 << 8,
    PART_PARTITIONS = 1 << 9,
    PART_LANES = 1 << 10,
    PART_FIRMWARE = 1 << 11,
    PART_PHY = 1 << 12,
};
typedef uint32_t Parts;
#define PART_BITS 32
#define PARTS_ALL (~(Parts)0)

typedef enum { NODE_CA = 1, NODE_SWITCH, NODE_ROUTER } NodeType;
typedef enum { STATE_UNKNOWN, STATE_DOWN, STATE_INIT, STATE_ARMED, STATE_ACTIVE } PortState;
typedef enum {
    PHYS_UNKNOWN,
    PHYS_SLEEP,
    PHYS_POLLING,
    PHYS_DISABLED,
    PHYS_TRAINING,
    PHYS_LINK_UP
} PhysState;

typedef enum {
    LINK_UNKNOWN, /* the port was not read */
    LINK_NONE,    /* nothing is connected */
    LINK_CABLED,  /* `peer` is the far end */
    LINK_SILENT,  /* the link is up, and the far end is not known */
} LinkKind;

/* The ways in which a user or a file may name a node. */
enum {
    NAME_WHOLE = 1 << 0,      /* "MF0;ib1:MCS8500/L16/U2", "cn001 HCA-1" */
    NAME_FIRST_WORD = 1 << 1, /* "cn001" */
    NAME_SHORT = 1 << 2,      /* "ib1/L16/U2" */
    NAME_SHORT_WORD = 1 << 3, /* the first word of that */
    NAME_LABEL = 1 << 4,      /* with the GUID, where the name is shared */
    NAME_SYSTEM = 1 << 5,     /* "ib1" */
    NAME_RAW = 1 << 6,        /* the description, whole or short, of a node that has an alias */
    NAME_RAW_WORD = 1 << 7,
};
typedef unsigned NameForms;

typedef struct {
    char *text; /* printable and trimmed */
    NameForms forms;
} NodeName;

typedef struct {
    uint64_t guid; /* 0 in dumps that give port GUIDs only */
    uint64_t system_guid;
    uint32_t vendor_id;
    uint16_t device_id;
    uint8_t type;
    uint8_t port_count;
    bool port_count_known; /* otherwise it is the highest number seen */
    bool has_description, has_switch_info, enhanced_port0;
    bool port_state_changed;                 /* a port went up or down and no SM has looked since */
    bool is_marked_aggregation;              /* the device says so; see node_is_aggregation */
    char description[DESCRIPTION_BYTES + 1]; /* raw: never print it */
    char *alias;                             /* from a name map, printable; may be NULL */
    Lft lft;

    /* Derived by the builder. */
    char *name;        /* the alias, or else the description; printable */
    char *short_name;  /* "leaf1" for "MF0;leaf1:MQM8700/U1"; mostly just the name, trimmed */
    char *whole_label; /* the name, with the GUID if that is empty or shared */
    char *label; /* for people: the short name if no other node has it, or else the whole label */
    NodeName *names; /* every distinct spelling; Fabric.name_index leads back to the node */
    uint8_t name_count;
    PortId first_port; /* of port 0, which only switches use */

    /* Derived by sealing. */
    bool is_built_in; /* an aggregation node, or a router that is part of its switch */
    HostId host;
    ChassisId chassis; /* the innermost */
} Node;

/* A machine with its adapters, which by convention are called "HOST DEVICE". Letter case is
 * ignored. An adapter with a factory name is a host of its own. */
typedef struct {
    const char *name;      /* NULL for a factory name */
    uint32_t first, count; /* in Fabric.adapters */
} Host;

/* A director ("ib1") or one of its modules ("ib1/L16"), known from the names of its chips. */
typedef struct {
    char *name;
    ChassisId parent;
    uint32_t chips;
} Chassis;

typedef struct {
    NodeId node;
    NameForms forms;
    uint32_t next; /* with the same name, or NONE */
} NameEntry;

typedef struct {
    uint64_t guid; /* 0 if unknown; a switch has it on port 0 */
    NodeId node;
    PortId peer;
    uint8_t number;
    uint8_t link;                                  /* a LinkKind */
    uint8_t state, phys_state, mtu_code, vls_code; /* 0 if unknown */
    Rate rate;
    uint16_t widths_enabled; /* bit n: n lanes. 0 if unknown */
    uint16_t speeds_enabled; /* a bit for each Speed. 0 if unknown */
    PortAttributes attributes;
    bool is_marked_internal;                 /* the device says that it is not on its panel */
    char panel_label[PANEL_LABEL_BYTES + 1]; /* "1/17/1"; empty if unknown, or just the number */

    /* Endpoints only: adapter and router ports, and port 0 of a switch. */
    bool has_lid, has_lmc, has_sm_lid;
    bool is_sm;
    uint8_t lmc;
    uint16_t lid, sm_lid;
} Port;

/* What a hole is a hole in. The topology has several kinds, and every other part one. */
typedef struct {
    const char *key;     /* in JSON */
    const char *subject; /* "the counters of ", which a place follows */
    Parts affects;       /* its part, and every part that needs that one */
    uint8_t number;      /* in snapshots */
} HoleKind;

extern const HoleKind hole_peer, hole_node, hole_description, hole_port, hole_file;

/* The first release refuses a snapshot with any other cause, so tell a new one in the note. */
typedef enum {
    CAUSE_SILENT,
    CAUSE_REFUSED,
    CAUSE_NONSENSE,
    CAUSE_CHANGED,
    CAUSE_TOO_FAR,
    CAUSE_LIMIT,
    CAUSE_UNREACHABLE,
    CAUSE_NOT_IN_FILE,
    CAUSE_COUNT,
} HoleCause;

/* Something that should have been read, and was not. */
typedef struct {
    const HoleKind *kind;
    uint8_t cause;
    uint8_t port; /* its number; 0 for the whole node */
    NodeId node;  /* may be NONE */
    char *note;   /* printable, and replaces the usual wording; may be NULL */
} Hole;

typedef struct {
    Millis started, finished; /* 0 if unknown */
    char host[65], device[64];
    uint8_t device_port;
    uint64_t queries;
    char
        generated[32]; /* a dump's own date, "2021-02-23 14:02:06"; few give a zone. May be empty */
} ScanInfo;

/* What one optional part holds; see part.h. */
typedef struct {
    void *data;
    void (*free)(void *data); /* may be NULL */
} PartStore;

typedef struct Fabric {
    ARRAY(Node) nodes; /* in GUID order; twins with one GUID are neighbours */
    ARRAY(Port) ports; /* node by node, each from port 0 */
    ARRAY(Hole) holes;
    PartStore stores[PART_BITS]; /* by the number of the part's bit */
    Parts parts;
    PortId origin; /* where the scan started */
    ScanInfo scan;
    bool is_sealed;
    bool is_partial; /* a scan followed a few routes only: most nodes are missing, with no hole */

    /* For fabric_derive. */
    const struct Fabric *base; /* it owns all that the two share */
    atomic_uint *borrowers;    /* on a base: how many derived fabrics there are */

    /* Derived by the builder. */
    Indices switches;                 /* NodeIds */
    Indices links;                    /* the first end of each cable */
    Indices endpoints;                /* PortIds in LID order, those without a LID last */
    PortId *lid_owner;                /* for each LID its first owner, or NONE */
    uint8_t *lid_owner_count;         /* stops at 255 */
    Map nodes_by_guid, ports_by_guid; /* the first with each GUID */
    Map name_index;                   /* by name_key: the first of name_entries */
    ARRAY(NameEntry) name_entries;

    /* Derived by sealing. */
    ARRAY(Host) hosts;
    Indices adapters; /* NodeIds, host by host, in the order of their names */
    ARRAY(Chassis) chassis;
    Map chassis_index; /* by name_key */
} Fabric;

/* A port together with its fabric, where several fabrics are in use. Both are NULL for none. */
typedef struct {
    const Fabric *fabric;
    const Port *port;
} PortRef;

void fabric_free(const Fabric *sealed);
void fabric_free_at(const Fabric *const *sealed);
#define AUTO_FABRIC AUTO(fabric_free_at)
/* Frees what is derived from the names, so that it can be derived again. */
void fabric_clear_names(Fabric *fabric);
void fabric_clear_groups(Fabric *fabric);
/* A fabric that shares all with a sealed one but its holes and the stores of `replaced`, which
 * start empty. Only those may be changed, before is_sealed is set. Either can be freed first, on
 * any thread. What is derived from a derived fabric must replace the same parts. */
Fabric *fabric_derive(const Fabric *from, Parts replaced);

static inline const Node *fabric_node(const Fabric *fabric, NodeId id)
{
    return &fabric->nodes.items[id];
}

static inline const Port *fabric_port(const Fabric *fabric, PortId id)
{
    return &fabric->ports.items[id];
}

static inline NodeId node_id(const Fabric *fabric, const Node *node)
{
    return (NodeId)(node - fabric->nodes.items);
}

static inline PortId port_id(const Fabric *fabric, const Port *port)
{
    return (PortId)(port - fabric->ports.items);
}

static inline const Node *port_node(const Fabric *fabric, const Port *port)
{
    return fabric_node(fabric, port->node);
}

static inline const Port *node_port(const Fabric *fabric, const Node *node, unsigned number)
{
    return fabric_port(fabric, node->first_port + number);
}

/* NULL unless the port is cabled. */
static inline const Port *port_peer(const Fabric *fabric, const Port *port)
{
    return port->peer == NONE ? NULL : fabric_port(fabric, port->peer);
}

static inline bool port_on_switch(const Fabric *fabric, const Port *port)
{
    return port_node(fabric, port)->type == NODE_SWITCH;
}

static inline bool lid_is_unicast(uint32_t lid)
{
    return lid >= 1 && lid <= LID_MAX;
}

/* How many LIDs the port owns: none if it has not been given a valid one. */
static inline uint32_t port_lid_count(const Port *port)
{
    return lid_is_unicast(port->lid) ? MIN(1U << port->lmc, (uint32_t)LID_SPACE - port->lid) : 0;
}

static inline bool port_owns_lid(const Port *port, uint32_t lid)
{
    return lid >= port->lid && lid - port->lid < port_lid_count(port);
}

/* The upper half of the port's GIDs. False if the source lacks it, or no SM has set the port up. */
static inline bool port_subnet_prefix(const Port *port, uint64_t *prefix)
{
    const uint32_t *value = port->attributes.value;
    *prefix = (uint64_t)value[PORT_PREFIX_HIGH] << 32 | value[PORT_PREFIX_LOW];
    return port_lid_count(port) && port_attribute_is_known(&port->attributes, PORT_PREFIX_LOW);
}

/* The ports or nodes whose ids an array holds. A break ends both of the loops inside. */
#define PORTS_EACH(port, fabric, ids) BY_ID_EACH(const Port, port, (fabric)->ports, ids)
#define NODES_EACH(node, fabric, ids) BY_ID_EACH(const Node, node, (fabric)->nodes, ids)
#define BY_ID_EACH(type, item, all, ids)                                                           \
    for (size_t item##_at = 0, item##_in = 0; !item##_in && item##_at < (ids).count; item##_at++)  \
        for (type *item = &(all).items[(ids).items[item##_at]]; (item##_in = !item##_in);)

/* Ports 1 and up. */
#define NODE_PORTS_EACH(port, fabric, node)                                                        \
    for (const Port *port = node_port(fabric, node, 0) + 1,                                        \
                    *port##_end = port + (node)->port_count;                                       \
         port != port##_end; port++)

/* The node at the far end of the cable, or NULL; and the same only if it is a switch. */
const Node *port_neighbour(const Fabric *fabric, const Port *port);
const Node *port_neighbour_switch(const Fabric *fabric, const Port *port);
/* The port that holds this one's LID: itself, or port 0 on a switch. */
const Port *port_endpoint(const Fabric *fabric, const Port *port);
/* The port that stands for a node: a switch's port 0, or an adapter's first that is cabled. */
const Port *node_main_port(const Fabric *fabric, const Node *node);
/* The first port that has a port GUID, or else port 0. */
const Port *node_first_endpoint(const Fabric *fabric, const Node *node);
uint32_t node_count_ports(const Fabric *fabric, const Node *node,
                          bool (*test)(const Fabric *, const Port *));
/* False for an adapter's port that was never reached: it may be on another fabric. */
bool port_is_present(const Fabric *fabric, const Port *port);
bool port_is_endpoint(const Fabric *fabric, const Port *port);
/* Of each cable one end stands for it: the switch's, if it has one. */
bool port_is_first_end(const Fabric *fabric, const Port *port);
/* A SHARP aggregation node: an adapter inside a switch. */
bool node_is_aggregation(const Node *node);
/* An adapter or router that carries users' traffic, and is no part of a switch. */
bool node_is_host(const Node *node);
/* Whether the port is a host's, and has a LID. `port` may be NULL. */
bool is_host_with_lid(const Fabric *fabric, const Port *port);
/* The node GUID or, failing that, the first known port GUID. */
uint64_t node_any_guid(const Fabric *fabric, const Node *node);
/* The rate of the cable at this port, from whichever end knows it best. */
Rate link_rate(const Fabric *fabric, const Port *port);
/* Whether both ends carry data, as far as is known. */
bool link_is_active(const Fabric *fabric, const Port *port);

const Node *fabric_find_node(const Fabric *fabric, uint64_t guid);
const Port *fabric_find_port(const Fabric *fabric, uint64_t port_guid);
const Port *fabric_lid_owner(const Fabric *fabric, uint32_t lid);

/* Whether the hole matters to something that needs these parts. */
bool hole_affects(const Hole *hole, Parts needs);
bool fabric_has_holes(const Fabric *fabric, Parts needs);
/* By NodeId: whether a hole at that node matters to these parts. The caller frees it. */
bool *nodes_with_holes(const Fabric *fabric, Parts needs);
/* Whether nodes may exist that the fabric does not list. */
bool fabric_may_hide_nodes(const Fabric *fabric);
