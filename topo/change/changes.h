/* The changes between two fabrics, and how each part adds its own. */
#pragma once

#include "topo/change/counterpart.h"
#include "topo/event/kinds.h"
#include "topo/model/local.h"
#include "topo/model/part.h"

/* One side of a change: a text, a number, or neither. A number may have a text for people. */
typedef struct {
    char *text;
    bool is_number;
    uint64_t number;
} Value;

typedef struct {
    uint32_t changed, removed, added;
    uint32_t first_lid; /* of those, for multicast */
} TableChanges;

typedef struct Change Change;
struct Change {
    EventKind kind;
    PortRef subject; /* in the new fabric if it has the port; NULL for a device of this host */
    const Port *was; /* the same port in the old fabric; may be NULL */
    bool is_of_node; /* of the subject's node as a whole */
    const LocalDevice *device;
    int device_port; /* -1 for the whole device */
    char *attribute; /* what changed, such as "MTU"; may be NULL */
    Value before, after;
    TableChanges entries;
    uint64_t weight;     /* ranks changes of one kind: new errors, Gb/s lost, or table entries */
    uint32_t difference; /* for a node or link that came or went: its DifferenceId. Or NONE */
    /* NULL for "the ATTRIBUTE of SUBJECT went from BEFORE to AFTER". */
    Label (*describe)(const Diff *diff, const Change *change);
};

/* It borrows both fabrics. */
struct Diff {
    const Fabric *before, *after;
    ARRAY(Change) changes;
    Parts compared;
    size_t links_without_rate; /* on one side or both, so that a change would not show */
    bool complete;             /* nothing that both should hold was unread */
};

void diff_free(Diff *diff);

Value value_text(const char *text); /* NULL is neither */
Value value_number(uint64_t number);
/* These take both values. The subject is in the new fabric, and the result may be adjusted until
 * the next change is added. */
Change *add_port_change(Diff *diff, EventKind kind, const Port *port, const char *attribute,
                        Value before, Value after);
Change *add_node_change(Diff *diff, EventKind kind, const Node *node, const char *attribute,
                        Value before, Value after);

/* For a table of a switch. It adds nothing if no entry differs. */
void add_table_change(Diff *diff, EventKind kind, const Node *node, TableChanges entries);

uint64_t change_guid(const Change *change); /* 0 if unknown */
const char *change_name(const Change *change);
int change_port(const Change *change); /* -1 for a whole node */
/* A sentence that stands alone. */
Label change_label(const Diff *diff, const Change *change);
