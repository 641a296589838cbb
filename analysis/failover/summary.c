#include "analysis/failover/summary.h"

#include <string.h>

static Label election_label(const Fabric *fabric, const Failover *failover, const Takeover *next)
{
    const char *standby = owner_name(fabric, next->standby.port);
    const Label wait = next->standby.files
                           ? label("after %g to %g s", (double)next->wait_min / 1000,
                                   (double)next->wait_max / 1000)
                           : label("(after 50 to 60 s, if it has OpenSM's default timers)");
    return failover->master.port
               ? label("If %s fails, %s takes over %s.", owner_name(fabric, failover->master.port),
                       standby, wait.text)
               : label("There is no master, and %s is next; a standby takes over %s.", standby,
                       wait.text);
}

static void add_lines(const Fabric *fabric, const Failover *failover, const Takeover *next,
                      Strings *lines)
{
    strings_add(lines, "%s", election_label(fabric, failover, next).text);
    if (!next->standby.files)
        return;
    Join kept = {.last_separator = " or "};
    if (next->are_lids_known && !next->lids.count)
        join_add(&kept, "LID");
    if (next->is_prefix_known && !next->new_prefix.count)
        join_add(&kept, "GID");
    if (next->are_pkeys_known && !next->pkeys.moves.count)
        join_add(&kept, "P_Key");
    const bool self_moves = next->pkeys.self_moves.count && !next->pkeys.moves.count;
    if (kept.count)
        strings_add(lines, "No %s changes%s.", join_label(&kept).text,
                    self_moves ? label(", except what SELF gives to %s",
                                       owners_label(fabric, &next->pkeys.self_moves).text)
                                     .text
                               : "");
    strings_add(lines, "A host that is off at the time returns with %s.",
                sm_honours_guid2lid(&next->standby.files->config)
                    ? "the LID in the standby's guid2lid"
                    : "the lowest free LID");
}

/* The hosts and switches that own the ports, each once; null if they are not all known. */
static json_t *owners_json(const Fabric *fabric, const Indices *ports, bool are_known)
{
    if (!are_known)
        return json_null();
    AUTO_FREE ARRAY(const char *) names = {0};
    PORTS_EACH (port, fabric, *ports)
        ARRAY_PUSH(names, owner_name(fabric, port));
    ARRAY_SORT(names, text_compare_natural);
    json_t *list = json_array();
    for (size_t i = 0; i < names.count; i++)
        if (!i || strcmp(names.items[i - 1], names.items[i]) != 0)
            json_array_append_new(list, json_string(names.items[i]));
    return list;
}

static json_t *seconds_json(const Takeover *takeover, Millis wait)
{
    return takeover->standby.files ? json_real((double)wait / 1000) : json_null();
}

static json_t *takeover_json(const Fabric *fabric, const Port *master, const Takeover *next)
{
    AUTO_FREE Indices lids = {0}, pkeys = {0};
    ARRAY_EACH (const LidMove, move, next->lids)
        ARRAY_PUSH(lids, move->port);
    ARRAY_EACH (const PkeyMove, move, next->pkeys.moves)
        ARRAY_PUSH(pkeys, move->port);
    ARRAY_EACH (const PortId, port, next->pkeys.self_moves)
        ARRAY_PUSH(pkeys, *port);
    return json_pack("{s:s?, s:s?, s:o, s:o, s:o, s:o, s:o}", "master",
                     master ? owner_name(fabric, master) : NULL, "standby",
                     next->standby.port ? owner_name(fabric, next->standby.port) : NULL,
                     "takeover_seconds", seconds_json(next, next->wait_max), "takeover_seconds_min",
                     seconds_json(next, next->wait_min), "lids_changing",
                     owners_json(fabric, &lids, next->are_lids_known), "pkeys_changing",
                     owners_json(fabric, &pkeys, next->are_pkeys_known), "gids_changing",
                     owners_json(fabric, &next->new_prefix, next->is_prefix_known));
}

AreaFact failover_summary(const Fabric *fabric, const Failover *failover)
{
    static const Takeover none;
    const Takeover *next = failover->takeovers.count ? failover->takeovers.items : &none;
    AreaFact fact = {.title = "Failover",
                     .key = "failover",
                     .value = takeover_json(fabric, failover->master.port, next),
                     .precedes_findings = true,
                     .is_answer = true};
    if (next->standby.port)
        add_lines(fabric, failover, next, &fact.lines);
    return fact;
}
