#include "analysis/history/evidence.h"

#include "analysis/compare/comparison.h"
#include "analysis/compare/diff.h"
#include "analysis/compare/pairing.h"
#include "base/files.h"
#include "io/snapshot/snapshot.h"
#include "topo/model/labels.h"

#define MIDWAY_SNAPSHOTS_MAX 4

static const Fabric *open_snapshot(const History *history, const Event *event, char **shown_path,
                                   Evidence *evidence)
{
    Error *failure = &evidence->failure;
    if (!event)
        return FAIL_WITH(NULL, failure, "a snapshot from before or after is missing");
    AUTO_FREE char *path = history_snapshot_path(history, event);
    *shown_path = text_printable(path);
    const Fabric *fabric =
        file_exists(path) ? snapshot_read_path(path, history->names, failure) : NULL;
    if (!file_exists(path))
        error_set(failure, "%s has been pruned", event->snapshot);
    else if (!fabric)
        evidence->damaged = true;
    return fabric;
}

static void find_new_strays(const Fabric *before, const Fabric *after, const LidPlan *plan,
                            Strings *strays)
{
    AUTO(placement_free) Placement was = placement_make(plan, before),
                                   now = placement_make(plan, after);
    ARRAY_EACH (const PortId, id, after->endpoints) {
        const Port *port = fabric_port(after, *id);
        const Port *old = port_counterpart(after, port, before);
        if (!placement_is_stray(&now, after, port) ||
            (old && port_is_endpoint(before, old) && placement_is_stray(&was, before, old)))
            continue;
        const LidClass *lid_class = placement_class(&now, *id);
        strings_add(strays, "%s now has %s, but [%s] is %s", place_label(after, port).text,
                    port_lids_label(port).text, lid_class->name,
                    lid_ranges_label(&lid_class->ranges).text);
    }
}

static bool is_listed(const Map *listed, const Port *port)
{
    return port && map_get(listed, port->node) != NONE;
}

/* `listed` holds the NodeIds, and the ports and kinds, that have a line already. A scan that met a
 * node while it was failing shows it as silent, or short of some cables. */
static bool needs_line(const Comparison *comparison, const Difference *difference, Map *listed)
{
    const Port *port = difference->expected;
    if (!difference_is_a_fault(comparison, difference) || difference->caused_by != NONE || !port)
        return false;
    if (difference->absence)
        return map_tally(listed, port->node) == 1;
    return !is_listed(listed, port) && !is_listed(listed, port_peer(comparison->expected, port)) &&
           map_tally(listed,
                     (uint64_t)difference->kind << 32 | port_id(comparison->expected, port)) == 1;
}

static void add_differences(const Comparison *comparison, const char *suffix, Map *listed,
                            Strings *lines)
{
    ARRAY_EACH (const Difference, difference, comparison->differences)
        if (needs_line(comparison, difference, listed))
            strings_add(lines, "%s%s", difference_label(comparison, difference).text, suffix);
}

static bool is_a_loss(const Event *event)
{
    return event->kind == CHANGE_NODE_REMOVED || event->kind == CHANGE_LINK_REMOVED;
}

/* A log may show that a node had left after the first snapshot, but before the incident. */
static void pass_over_earlier(const Timeline *timeline, const Incident *incident,
                              const Fabric *before, Map *listed)
{
    AUTO(map_free) Map seen = {0};
    for (size_t i = incident->first; i-- && timeline->items[i].time >= before->scan.started;) {
        const Event *event = &timeline->items[i];
        const bool left = event->kind == CHANGE_NODE_REMOVED;
        const Node *node = fabric_find_node(before, event->guid);
        if (!node || !(left || event->kind == CHANGE_NODE_ADDED) ||
            map_tally(&seen, event->guid) > 1 || !left)
            continue;
        map_tally(listed, node_id(before, node));
    }
}

/* What died and came back within the incident shows only in the snapshots between. */
static void find_hardware(const History *history, const Incident *incident,
                          const FabricDiff *result, Strings *lines)
{
    const Fabric *before = result->diff.before;
    AUTO(map_free) Map listed = {0}, opened = {0};
    pass_over_earlier(&history->timeline, incident, before, &listed);
    add_differences(&result->comparison, "", &listed, lines);
    map_tally(&opened, hash_text(incident->after->snapshot));
    for (size_t i = incident->first; i < incident->end && opened.count <= MIDWAY_SNAPSHOTS_MAX;
         i++) {
        const Event *event = &history->timeline.items[i];
        if (!is_a_loss(event) || !*event->snapshot ||
            map_tally(&opened, hash_text(event->snapshot)) > 1)
            continue;
        Error unused;
        AUTO_FREE char *path = history_snapshot_path(history, event);
        AUTO_FABRIC const Fabric *midway = snapshot_read_path(path, history->names, &unused);
        if (midway) {
            AUTO(comparison_free) Comparison comparison =
                comparison_make(pair_by_guid(before, midway));
            add_differences(&comparison, " (only for a while)", &listed, lines);
        }
    }
}

static void list_events(const Timeline *timeline, const Incident *incident, EventKind kind,
                        Strings *lines)
{
    for (size_t i = incident->first; i < incident->end; i++)
        if (timeline->items[i].kind == kind && !timeline->items[i].is_consequence)
            ARRAY_PUSH(*lines, mem_copy_text(timeline->items[i].detail));
}

static int compare_worst_first(const void *left, const void *right)
{
    const Change *a = *(const Change *const *)left, *b = *(const Change *const *)right;
    return a->weight != b->weight ? ORDER(b->weight, a->weight) : ORDER(a, b);
}

static void list_changes(const Diff *diff, EventKind kind, Strings *lines)
{
    AUTO_FREE ARRAY(const Change *) changes = {0};
    ARRAY_EACH (const Change, change, diff->changes)
        if (change->kind == kind)
            ARRAY_PUSH(changes, change);
    ARRAY_SORT(changes, compare_worst_first);
    ARRAY_EACH (const Change *const, change, changes)
        strings_add(lines, "%s", change_label(diff, *change).text);
}

Evidence evidence_gather(const History *history, const Incident *incident, const LidPlan *plan)
{
    Evidence evidence = {0};
    AUTO_FABRIC const Fabric *before =
        open_snapshot(history, incident->before, &evidence.before, &evidence);
    AUTO_FABRIC const Fabric *after =
        open_snapshot(history, incident->after, &evidence.after, &evidence);
    evidence.compared = before && after;
    if (evidence.compared) {
        AUTO(fabric_diff_free) FabricDiff result = fabric_diff(before, after);
        list_changes(&result.diff, CHANGE_LID, &evidence.lids);
        list_changes(&result.diff, CHANGE_PREFIX, &evidence.prefixes);
        list_changes(&result.diff, CHANGE_ROUTES, &evidence.tables);
        find_new_strays(before, after, plan, &evidence.strays);
        find_hardware(history, incident, &result, &evidence.hardware);
    } else {
        list_events(&history->timeline, incident, CHANGE_NODE_REMOVED, &evidence.hardware);
        if (!evidence.hardware.count)
            list_events(&history->timeline, incident, CHANGE_LINK_REMOVED, &evidence.hardware);
    }
    return evidence;
}

void evidence_free(Evidence *evidence)
{
    free(evidence->before);
    free(evidence->after);
    strings_free(&evidence->lids);
    strings_free(&evidence->prefixes);
    strings_free(&evidence->tables);
    strings_free(&evidence->strays);
    strings_free(&evidence->hardware);
}
