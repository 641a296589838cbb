#include "analysis/checks/differences.h"

#include "analysis/findings/causes.h"

static void add_key(Finding *finding, Symptom symptom, const Port *port, bool folds)
{
    if (!port)
        return;
    ARRAY_PUSH(finding->keys, key_at_cable(symptom, finding->fabric, port));
    ARRAY_LAST(finding->keys).folds = folds;
}

static void add_cable_keys(Finding *finding, const Difference *difference, bool folds)
{
    const DifferenceKind kind = difference->kind;
    const bool is_moved = kind == DIFF_CABLE_MOVED || kind == DIFF_CABLE_SWAPPED;
    for (size_t end = 0; end < 2; end++) {
        const Port *socket = difference->cable->sockets[end],
                   *actual = difference->cable->actual[end];
        if (kind == DIFF_CABLE_SLOWER)
            add_key(finding, SYMPTOM_SLOW, actual, folds);
        else if (socket && socket->link == LINK_NONE)
            add_key(finding, SYMPTOM_DOWN, socket, folds && !is_moved);
        else if (kind == DIFF_CABLE_UNVERIFIED)
            add_key(finding, SYMPTOM_SILENT, socket, folds);
        if (is_moved) {
            add_key(finding, SYMPTOM_MISPLACED, actual, false);
            add_key(finding, SYMPTOM_MISROUTED, socket, folds);
        }
    }
}

void finding_add_difference(Finding *finding, const Comparison *comparison,
                            const Difference *difference, bool folds)
{
    const Difference *cause = difference_cause(comparison, difference);
    finding->is_difference = true;
    host_set_add_all(&finding->hosts, difference->partner ? &cause->hosts : &difference->hosts);

    if (difference->cable)
        add_cable_keys(finding, difference, folds);
    if (difference->partner)
        add_key(finding, SYMPTOM_MISPLACED, difference->partner->actual[0], false);
    if (difference->kind == DIFF_CABLE_ADDED)
        add_key(finding, SYMPTOM_MISPLACED, difference->actual, false);
    if (difference->kind != DIFF_NODE_MISSING && difference->kind != DIFF_CABLE_MISSING)
        return;
    ARRAY_EACH (const Host *const, host, difference->hosts) {
        ARRAY_PUSH(finding->keys, key_at_host(SYMPTOM_ADAPTER_LOST, *host));
        ARRAY_LAST(finding->keys).folds = folds && cause->kind == DIFF_NODE_MISSING &&
                                          !port_on_switch(comparison->expected, cause->expected);
    }
}
