/* --check-partitions: is every port in exactly the partitions that the file gives it? */
#include "analysis/checks/partitions.h"

#include "io/plan/plan_files.h"
#include "topo/model/labels.h"
#include "topo/parts/sms.h"
#include "topo/plan/partition_plan.h"

static const Rule rule_extra = {
    .name = "pkey-extra",
    .severity = SEVERITY_ERROR,
    .rank = 224,
    .meaning = "A port is in a partition that partitions.conf does not give it, so it is not "
               "isolated from the members.",
    .remedy = "Check that the master SM reads this same file and logs no PARSE ERROR, then make it "
              "sweep (SIGHUP to OpenSM).",
};

static const Rule rule_missing = {
    .name = "pkey-missing",
    .severity = SEVERITY_ERROR,
    .rank = 225,
    .meaning = "A port is not in a partition that partitions.conf gives it.",
    .remedy = "Check that the master SM reads this same file and logs no PARSE ERROR, then make it "
              "sweep (SIGHUP to OpenSM).",
};

static const Rule rule_membership = {
    .name = "pkey-membership",
    .severity = SEVERITY_ERROR,
    .rank = 226,
    .meaning = "A port is a full member where partitions.conf makes it a limited one, or the other "
               "way round. If several entries name a port, the last one applies.",
    .remedy = "Check that the master SM reads this same file and logs no PARSE ERROR, then make it "
              "sweep (SIGHUP to OpenSM).",
};

static const Rule rule_file_rejected = {
    .name = "pkey-file-rejected",
    .severity = SEVERITY_WARNING,
    .rank = 340,
    .meaning = "OpenSM cannot read partitions.conf as it is saved. It then makes every port a full "
               "member of the default partition, so nothing is isolated.",
    .remedy =
        "Save the file as plain text with Unix line ends (dos2unix), before any SM reads it again.",
};

static const Rule rule_unknown_guid = {
    .name = "pkey-unknown-guid",
    .severity = SEVERITY_WARNING,
    .rank = 341,
    .meaning =
        "partitions.conf names a GUID that no port on the fabric has, and OpenSM ignores it "
        "without a message. It may be a node GUID, a typing error, an adapter that was replaced "
        "or is down, or a virtual port.",
    .remedy = "Write the port's GUID, as '--list ports --json' gives it, or remove the entry.",
};

typedef struct {
    const Fabric *fabric;
    const PartitionPlan *plan;
    PortId self;       /* the master SM's port, or NONE */
    bool allows_both;  /* OpenSM runs with allow_both_pkeys; without it "both" means "full" */
    uint32_t *planned; /* by P_Key: the last `visit` in which the port in hand should hold it */
    uint32_t visit;
    bool *is_unjudged; /* by partition: it is keyless, and has members on the fabric */
} Auditor;

#define DEVIATIONS_SHOWN 8

typedef struct {
    const PlannedPartition *partition; /* NULL for a P_Key that is not in the file */
    uint16_t pkey;
    uint32_t line;
    Membership held, given;
} PkeyMismatch;

/* How a port differs from the plan in one way. */
typedef struct {
    PkeyMismatch shown[DEVIATIONS_SHOWN];
    uint32_t count;
    uint32_t keyless, keyless_missing; /* its partitions whose P_Key OpenSM chooses */
} Deviation;

typedef struct {
    Deviation missing, extra, membership;
} Deviations;

static void deviate(Deviation *deviation, PkeyMismatch mismatch)
{
    if (deviation->count < DEVIATIONS_SHOWN)
        deviation->shown[deviation->count] = mismatch;
    deviation->count++;
}

static Label line_label(uint32_t line)
{
    return line ? label("line %u", line) : label("OpenSM's default");
}

static Label key_label(const PartitionPlan *plan, uint16_t pkey)
{
    const PlannedPartition *partition = partition_plan_find(plan, pkey);
    return partition ? planned_label(partition) : pkey_label(pkey);
}

static void compare_share(const Auditor *auditor, const PlannedMembership *share,
                          const PkeyTable *table, Deviations *found)
{
    const Membership held = pkeys_membership(table, share->partition->pkey),
                     given = share->grant.membership;
    const PkeyMismatch mismatch = {share->partition, .line = share->grant.line, .held = held,
                                   .given = given};
    if (!held)
        deviate(&found->missing, mismatch);
    else if (held != given &&
             !(given == MEMBER_BOTH && held == MEMBER_FULL && !auditor->allows_both))
        deviate(&found->membership, mismatch);
}

/* Which P_Keys OpenSM chose is not known, but a port must hold one of no other partition for each
 * keyless one. */
static void compare_rest(const Auditor *auditor, const PkeyTable *table, Deviation *keyless,
                         Deviations *found)
{
    uint32_t spare = 0;
    ARRAY_EACH (const Member, member, table->members)
        spare += !partition_plan_find(auditor->plan, member->pkey);
    ARRAY_EACH (const Member, member, table->members) {
        const PlannedPartition *partition = partition_plan_find(auditor->plan, member->pkey);
        if (auditor->planned[member->pkey] != auditor->visit &&
            (partition || spare > keyless->count))
            deviate(&found->extra, (PkeyMismatch){partition, .pkey = member->pkey});
    }
    found->extra.keyless = found->missing.keyless = keyless->count;
    if (spare >= keyless->count)
        return;
    found->missing.keyless_missing = keyless->count - spare;
    for (uint32_t i = 0; i < keyless->count; i++)
        deviate(&found->missing, keyless->shown[MIN(i, DEVIATIONS_SHOWN - 1)]);
}

/* OpenSM may give a keyless partition the P_Key that a later line names, which merges the two. */
static bool may_be_merged(const PartitionPlan *plan, const PlannedPartition *partition)
{
    return partition->is_keyless && partition_plan_find(plan, partition->pkey);
}

static Deviations compare_port(Auditor *auditor, const Port *port, bool is_self)
{
    const PartitionPlan *plan = auditor->plan;
    const PkeyTable *table = port_pkeys(auditor->fabric, port);
    AUTO_FREE PlannedMemberships shares = partition_plan_memberships(
        plan, port->guid, port_node(auditor->fabric, port)->type, is_self);
    Deviations found = {0};
    Deviation keyless = {0};
    auditor->visit++;
    ARRAY_EACH (const PlannedMembership, share, shares) {
        const PlannedPartition *partition = share->partition;
        auditor->is_unjudged[partition - plan->partitions.items] |= partition->is_keyless;
        if (partition->is_keyless &&
            !(may_be_merged(plan, partition) && pkeys_membership(table, partition->pkey))) {
            deviate(&keyless, (PkeyMismatch){partition, .line = share->grant.line});
            continue;
        }
        auditor->planned[partition->pkey] = auditor->visit;
        if (!partition->is_keyless)
            compare_share(auditor, share, table, &found);
    }
    compare_rest(auditor, table, &keyless, &found);

    return found;
}

static uint32_t count_deviations(Auditor *auditor, const Port *port, bool is_self)
{
    const Deviations found = compare_port(auditor, port, is_self);
    return found.missing.count + found.extra.count + found.membership.count;
}

static Label mismatch_label(const Deviation *found, const PkeyMismatch *one)
{
    const Label name = one->partition ? planned_label(one->partition) : pkey_label(one->pkey);
    if (one->held)
        return label("%s in %s where %s makes it %s", membership_name(one->held), name.text,
                     line_label(one->line).text, membership_name(one->given));
    if (one->given)
        return label("%s by %s", name.text, line_label(one->line).text);
    return label("%s%s", name.text,
                 one->partition   ? ""
                 : found->keyless ? " (unless OpenSM chose that P_Key)"
                                  : " (not in the file)");
}

static DESCRIBE(describe_deviation)
{
    const Deviation *found = finding->details;
    const Rule *rule = finding->rule;
    text_add(text, "%s %s ", place_label(fabric, port).text,
             rule == &rule_extra     ? "should not be in"
             : rule == &rule_missing ? "should be in"
                                     : "is");
    Join list = {0};
    for (uint32_t i = 0; i < MIN(found->count, DEVIATIONS_SHOWN); i++) {
        const bool is_some_of_keyless =
            rule == &rule_missing && i + found->keyless == found->count && found->keyless_missing &&
            found->keyless_missing < found->keyless;
        join_add(&list, "%s%s",
                 is_some_of_keyless ? label("%u of ", found->keyless_missing).text : "",
                 mismatch_label(found, &found->shown[i]).text);
    }
    join_add_unlisted(&list, found->count - list.count);
    text_add(text, "%s", join_label(&list).text);
    if (finding->count)
        text_add(text, "; its table is full, at %s", counted(finding->count, "P_Key").text);
}

static void report(const Auditor *auditor, const Rule *rule, const Port *port,
                   const Deviation *deviation, Findings *findings)
{
    if (!deviation->count)
        return;
    const PkeyTable *table = port_pkeys(auditor->fabric, port);
    Finding *finding =
        WITH_DETAILS(finding_add(findings, rule, port, describe_deviation), *deviation);
    for (size_t i = 0; i < DEVIATIONS_SHOWN && !finding->line; i++)
        finding->line = deviation->shown[i].line;
    if (rule == &rule_missing && pkeys_are_full(table)) {
        finding->count = table->capacity;
        finding->remedy = "Give the port fewer partitions. ALL takes in the switches, whose tables "
                          "are small; ALL_CAS does not.";
    }
}

static void audit_port(Auditor *auditor, const Port *port, Findings *findings)
{
    Deviations found = compare_port(auditor, port, port_id(auditor->fabric, port) == auditor->self);
    report(auditor, &rule_extra, port, &found.extra, findings);
    report(auditor, &rule_missing, port, &found.missing, findings);
    report(auditor, &rule_membership, port, &found.membership, findings);
}

static bool depends_on_self(const Auditor *auditor, const Port *port)
{
    const NodeType type = port_node(auditor->fabric, port)->type;
    AUTO_FREE PlannedMemberships plain = partition_plan_memberships(auditor->plan, port->guid, type,
                                                                    false),
                                 own = partition_plan_memberships(auditor->plan, port->guid, type,
                                                                  true);
    bool differs = plain.count != own.count;
    for (size_t i = 0; !differs && i < own.count; i++)
        differs = plain.items[i].grant.membership != own.items[i].grant.membership;
    return differs;
}

/* With no master, any one port may have been SELF, so one that looks the part is spared. Of
 * several, only the one that the ports remember as their SM can be. */
static PortId spare_one_for_self(Auditor *auditor, Audit *audit)
{
    const Fabric *fabric = auditor->fabric;
    const Port *candidate = NULL, *remembered = NULL;
    size_t candidates = 0;
    bool matters = false;
    PORTS_EACH (port, fabric, fabric->endpoints) {
        if (!port_pkeys(fabric, port) || !depends_on_self(auditor, port))
            continue;
        matters = true;
        if (count_deviations(auditor, port, true) >= count_deviations(auditor, port, false))
            continue;
        candidates++;
        candidate = port;
        remembered = port->has_sm_lid && port_owns_lid(port, port->sm_lid) ? port : remembered;
    }
    const Port *spared = candidates == 1 ? candidate : remembered;
    if (matters)
        strings_add(
            &audit->undecided, "which port is SELF, since no master SM answers%s.",
            spared ? label("; %s holds what SELF would get", port_label(fabric, spared).text).text
                   : "");
    return spared ? port_id(fabric, spared) : NONE;
}

typedef struct {
    const PlannedPartition *partition;
    uint64_t guid;
} UnknownGuid;

static DESCRIBE(describe_unknown_guid)
{
    const UnknownGuid *unknown = finding->details;
    text_add(text, "line %u gives %s to %s, which is ", finding->line,
             planned_label(unknown->partition).text, guid_label(unknown->guid).text);
    if (!port) {
        text_add(text, "not on the fabric");
        return;
    }
    const Node *node = port_node(fabric, port);
    text_add(text, "the node GUID of %s; OpenSM needs its port GUID", node->label);
    for (const Port *own = port; own <= node_port(fabric, node, node->port_count); own++)
        if (own->guid && port_is_endpoint(fabric, own))
            text_add(text, "%s%s", own == port ? ", " : " or ", guid_label(own->guid).text);
}

static void audit_guids(const Auditor *auditor, Findings *findings)
{
    const Fabric *fabric = auditor->fabric;
    const PartitionPlan *plan = auditor->plan;
    const bool may_be_hidden = fabric_may_hide_nodes(fabric);
    ARRAY_EACH (const GuidGrant, grant, plan->guid_grants) {
        const Node *node = fabric_find_node(fabric, grant->guid);
        if ((grant != plan->guid_grants.items && grant[-1].guid == grant->guid) ||
            fabric_find_port(fabric, grant->guid) || (!node && may_be_hidden))
            continue;
        const UnknownGuid unknown = {&plan->partitions.items[grant->partition], grant->guid};
        Finding *finding =
            finding_add(findings, &rule_unknown_guid,
                        node ? node_first_endpoint(fabric, node) : NULL, describe_unknown_guid);
        WITH_DETAILS(finding, unknown)->line = grant->grant.line;
    }
}

static void say_keyless(const Auditor *auditor, Audit *audit)
{
    const PartitionPlan *plan = auditor->plan;
    ARRAY_EACH (const PlannedPartition, partition, plan->partitions) {
        if (!auditor->is_unjudged[partition - plan->partitions.items])
            continue;
        const Label merged =
            may_be_merged(plan, partition)
                ? label(" At a fresh start it chooses that of %s, and the two become one.",
                        key_label(plan, partition->pkey).text)
                : (Label){""};
        strings_add(&audit->undecided, "who is in %s, since line %u leaves its P_Key to OpenSM.%s",
                    planned_label(partition).text, partition->line, merged.text);
    }
}

static bool is_unpartitioned(const Fabric *fabric)
{
    const Partitions *partitions = fabric_partitions(fabric);
    return partitions->count == 1 && partitions->items[0].pkey == PKEY_DEFAULT &&
           partitions->items[0].full_members == partitions->items[0].members.count;
}

static DESCRIBE(describe_rejected_file)
{
    const PartitionPlan *plan = *(const PartitionPlan *const *)finding->details;
    text_add(text, "%s:%u: %s; the result is no isolation", plan->file, plan->bad_line,
             plan->bad_encoding);
}

static void audit_file(const PartitionPlan *plan, Audit *audit)
{
    const PartitionPlan *const details[] = {plan};
    if (plan->bad_encoding)
        WITH_DETAILS(
            finding_add(&audit->findings, &rule_file_rejected, NULL, describe_rejected_file),
            details)
            ->line = plan->bad_line;
    if (plan->pitfall)
        ARRAY_PUSH(audit->remarks, mem_copy_text(plan->pitfall));
    if (!plan->has_broadcast_group)
        strings_add(&audit->remarks,
                    "No partition in %s has the flag ipoib, so there is no broadcast group, and "
                    "IPoIB cannot come up.",
                    plan->file);
}

static void run(const Fabric *fabric, Audit *audit)
{
    const PartitionPlan *plan = audit->request.inputs[AREA_PARTITION_PLAN];
    Auditor auditor = {.fabric = fabric,
                       .plan = plan,
                       .planned = NEW(uint32_t, PKEY_SPACE),
                       .is_unjudged = NEW(bool, plan->partitions.count)};
    const Members members = fabric_members(fabric);
    ARRAY_EACH (const Member, member, members)
        auditor.allows_both |= member->membership == MEMBER_BOTH;
    const Sm *master = fabric_master(fabric);
    auditor.self = master ? master->port : spare_one_for_self(&auditor, audit);

    const size_t before = audit->findings.count;
    PORTS_EACH (port, fabric, fabric->endpoints)
        if (port_pkeys(fabric, port))
            audit_port(&auditor, port, &audit->findings);
    if (audit->findings.count > before && is_unpartitioned(fabric)) {
        for (size_t i = before; i < audit->findings.count; i++)
            finding_share_cause(&audit->findings.items[i], (uintptr_t)plan);
        strings_add(&audit->remarks,
                    "Every port is a full member of the default partition and of no "
                    "other, as when OpenSM finds no file or rejects it.");
    }
    audit_file(plan, audit);
    audit_guids(&auditor, &audit->findings);
    say_keyless(&auditor, audit);
    note_unsupported_pkeys(fabric, true, audit);
    free(auditor.planned);
    free(auditor.is_unjudged);
}

static READ_INPUT(read_plan)
{
    return partition_plan_read(paths->items[0], error);
}

static void free_plan(void *plan)
{
    partition_plan_free(plan);
}

const AreaKind area_partition_plan = {
    .name = "partition-plan",
    .use = AREA_WITH_INPUT,
    .needs = PART_TOPOLOGY | PART_SMS | PART_PARTITIONS,
    .shows_all = true,
    .input = {"check-partitions", "FILE", "audit P_Key tables against OpenSM's partitions.conf",
              "Partitions", .starts_audit = true, .read = read_plan, .free = free_plan},
    .run = run,
    .rules = RULES(&rule_extra, &rule_missing, &rule_membership, &rule_unknown_guid,
                   &rule_file_rejected),
};
