/* Findings on the P_Keys that a standby would give. */
#include "analysis/failover/findings.h"

const Rule rule_failover_partitions = {
    .name = "failover-partitions",
    .is_fabric_wide = true,
    .is_hypothetical = true,
    .severity = SEVERITY_ERROR,
    .rank = 262,
    .meaning =
        "If the standby takes over, ports join or leave partitions. Hosts lose their storage "
        "or their peers, or are no longer isolated from each other.",
    .remedy =
        "Copy the master's partitions.conf to the standby. It reads the file when it takes over.",
};

typedef struct {
    const PartitionPlan *plan;
    PkeyMove move; /* the same for all of the ports */
    Label owners;
} PkeyChange;

static DESCRIBE(describe_change)
{
    const PkeyChange *change = finding->details;
    const PkeyMove *move = &change->move;
    const PartitionPlan *plan = change->plan;
    text_add(text, "%s would ", change->owners.text);
    if (plan->why_unused) {
        text_add(text,
                 "no longer be isolated, since %s would make every port a full member of the "
                 "default partition, and of no other: %s",
                 owner_name(fabric, port), plan->why_unused);
        return;
    }
    const Label pkey = pkey_label(move->pkey);
    if (!move->after)
        text_add(text, "lose partition %s", pkey.text);
    else if (!move->before)
        text_add(text, "join partition %s as %s", pkey.text, membership_name(move->after));
    else
        text_add(text, "go from %s to %s in partition %s", membership_name(move->before),
                 membership_name(move->after), pkey.text);
    if (move->line)
        text_add(text, " (%s:%u)", plan->file, move->line);
    else
        text_add(text, " (%s has no line for that)", plan->file);
}

static uint32_t kind_of(const PkeyMove *move)
{
    return (uint32_t)move->pkey << 4 | move->before << 2 | move->after;
}

static int compare_moves(const void *left, const void *right)
{
    const PkeyMove *a = left, *b = right;
    return kind_of(a) != kind_of(b) ? ORDER(kind_of(a), kind_of(b)) : ORDER(a->line, b->line);
}

/* One finding for each kind of change to each partition; or one in all, if no file is in effect. */
void report_new_pkeys(const Takeover *takeover, Audit *audit)
{
    const PartitionPlan *plan = takeover->standby.files->partitions;
    AUTO_FREE ARRAY(PkeyMove) moves = {0};
    ARRAY_EACH (const PkeyMove, move, takeover->pkeys.moves)
        ARRAY_PUSH(moves, *move);
    ARRAY_SORT(moves, compare_moves);
    for (size_t first = 0, end; first < moves.count; first = end) {
        AUTO_FREE Indices ports = {0};
        AUTO(map_free) Map seen = {0};
        for (end = first;
             end < moves.count &&
             (plan->why_unused || kind_of(&moves.items[end]) == kind_of(&moves.items[first]));
             end++)
            if (map_tally(&seen, moves.items[end].port) == 1)
                ARRAY_PUSH(ports, moves.items[end].port);
        const PkeyChange change = {plan, moves.items[first], owners_label(audit->fabric, &ports)};
        WITH_DETAILS(takeover_finding_add(audit, &rule_failover_partitions, takeover, &ports,
                                          describe_change),
                     change)
            ->line = change.move.line;
    }
}
