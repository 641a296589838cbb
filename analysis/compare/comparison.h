/* Compares a fabric with the one that was expected, for --diff, the baseline, the cabling audit,
 * the recorder and the post-mortem. What could not be read is never missing. */
#pragma once

#include "analysis/compare/cables.h"
#include "topo/model/hosts.h"

typedef enum {
    DIFF_NODE_MISSING,
    DIFF_NODE_SILENT,
    DIFF_NODE_UNVERIFIED,
    DIFF_NODE_REPLACED,
    DIFF_NODE_ADDED,
    DIFF_CABLE_MISSING,
    DIFF_CABLE_UNVERIFIED,
    DIFF_CABLE_MOVED,
    DIFF_CABLE_SWAPPED, /* one of two */
    DIFF_CABLE_SLOWER,
    DIFF_CABLE_ADDED,
    DIFF_KIND_COUNT,
} DifferenceKind;

typedef uint32_t DifferenceId; /* an index into Comparison.differences, or NONE */

typedef struct {
    DifferenceKind kind;
    /* A node's main port or a cable's first end, in each fabric. Either may be NULL. */
    const Port *expected, *actual;
    const CableMatch *cable;   /* for a cable that was expected */
    const CableMatch *partner; /* the cable that it is swapped with */
    const Absence *absence;    /* for a node without a partner */
    Doubt doubt;
    DifferenceId caused_by; /* never one that has a cause itself */

    /* For a cause, these include all that it explains. */
    HostSet hosts;
    bool hosts_remain; /* some of them are on both fabrics */
    uint32_t chips;    /* of its own lost chassis */
    uint32_t switches; /* besides itself and those */
    uint32_t adapters, cables;
    uint32_t shared_causes; /* other lost switches that also led to those switches */
} Difference;

typedef struct {
    Pairing pairing;
    const Fabric *expected, *actual;
    Absence *missing, *added; /* by the expected and the actual NodeId */
    CableMatches cables;
    ARRAY(Difference) differences;
    DifferenceId *of_expected_node, *of_actual_node;
    size_t nodes_paired;
    size_t links_without_rate; /* on either side, so that a slower rate would not show */
} Comparison;

/* Takes the pairing. */
Comparison comparison_make(Pairing pairing);
void comparison_free(Comparison *comparison);

/* The difference that explains it, or else itself. */
const Difference *difference_cause(const Comparison *comparison, const Difference *difference);
/* The cause of whichever end of the cable is a node that differs in this way, or NONE. */
DifferenceId cause_at_ends(const Comparison *comparison, const Port *port, DifferenceKind kind);
/* Whether both nodes of an expected cable are on the fabric. */
bool cable_nodes_are_present(const Comparison *comparison, const CableMatch *cable);
/* Against an earlier state: whether it is known, and is not a detail of a node's difference. */
bool difference_is_a_fault(const Comparison *comparison, const Difference *difference);

/* "leaf2 is gone, with cn[009-016]". For a cause, it covers all that it explains. */
Label difference_label(const Comparison *comparison, const Difference *difference);
/* "leaf1:3 and leaf2:3", for a swap. */
Label swapped_ports_label(const Comparison *comparison, const Difference *difference);
