/* The `sm` area. */
#include "analysis/checks/sm.h"

#include "analysis/list/list.h"
#include "topo/model/labels.h"
#include "topo/parts/sms.h"

static const Rule rule_sm_no_master = {
    .name = "sm-no-master",
    .symptom = SYMPTOM_NO_MASTER,
    .severity = SEVERITY_ERROR,
    .rank = 100,
    .meaning = "No subnet manager is master. Traffic follows the old tables, but new connections "
               "fail and nothing is rerouted.",
    .remedy = "Start OpenSM, or find out from its log why the standby has not taken over.",
};

static const Rule rule_sm_multiple_masters = {
    .name = "sm-multiple-masters",
    .is_fabric_wide = true,
    .severity = SEVERITY_ERROR,
    .rank = 110,
    .meaning = "Several subnet managers are master at once, and overwrite each other's LIDs and "
               "tables. For a few seconds after two subnets join, this is normal.",
    .remedy = "Give every SM the same SM_Key and a priority of its own, or stop the one that "
              "should not run.",
};

static const Rule rule_sm_stale_lid = {
    .name = "sm-stale-lid",
    .is_fabric_wide = true,
    .severity = SEVERITY_ERROR,
    .rank = 190,
    .meaning = "Ports send their SA queries and traps to a LID that is not the master's, so their "
               "path lookups fail.",
    .remedy = "If a takeover is under way, wait for its sweep to end; otherwise make the master "
              "sweep (SIGHUP to OpenSM).",
};

static const Rule rule_sm_unresponsive = {
    .name = "sm-unresponsive",
    .is_fabric_wide = true,
    .severity = SEVERITY_WARNING,
    .rank = 340,
    .meaning =
        "A port claims to run a subnet manager, and that SM does not answer. It may only be busy: "
        "OpenSM answers nothing while it computes routes, which can take many seconds.",
    .remedy = "Check again in a minute, and leave it running meanwhile. If it still does not "
              "answer, check in its log and with ps whether it is working, stopped or hung.",
};

static const Rule rule_sm_no_standby = {
    .name = "sm-no-standby",
    .is_fabric_wide = true,
    .severity = SEVERITY_WARNING,
    .rank = 390,
    .meaning = "Only one subnet manager runs. If it dies, nothing takes over.",
    .remedy =
        "Run a second OpenSM on another host, with a lower priority and the same guid2lid file.",
};

static bool names_an_sm(const Port *port)
{
    return port->has_sm_lid && port_lid_count(port);
}

/* The LID that most ports have as their SM's, or 0. */
static uint16_t commonest_sm_lid(const Fabric *fabric)
{
    AUTO(vote_free) Vote vote = {0};
    PORTS_EACH (port, fabric, fabric->endpoints)
        if (names_an_sm(port))
            vote_add(&vote, port->sm_lid);
    return (uint16_t)vote.leader;
}

static Label sm_lid_label(const Fabric *fabric, uint16_t lid)
{
    const Port *owner = fabric_lid_owner(fabric, lid);
    return label("LID %s (%s)", lid_label(lid).text,
                 owner ? port_label(fabric, owner).text : "which no port has");
}

/* The SM that the ports name may still be master if it is the one that could not be asked. */
static bool master_may_be_unseen(const Fabric *fabric, uint16_t named)
{
    const Port *owner = fabric_lid_owner(fabric, named);
    if (!owner)
        return lid_is_unicast(named) && fabric_may_hide_nodes(fabric);
    ARRAY_EACH (const Sm, sm, *fabric_sms(fabric))
        if (fabric_port(fabric, sm->port) == owner)
            return sm->state == SM_UNKNOWN;
    return false;
}

static DESCRIBE(describe_no_master)
{
    const uint16_t named = *(const uint16_t *)finding->details;
    text_add(text, "no subnet manager is %s", fabric_sms(fabric)->count ? "master" : "running");
    if (lid_is_unicast(named))
        text_add(text, "; the ports still point at %s", sm_lid_label(fabric, named).text);
    ARRAY_EACH (const Sm, sm, *fabric_sms(fabric))
        text_add(text, "; %s %s", port_label(fabric, fabric_port(fabric, sm->port)).text,
                 sm->state == SM_UNKNOWN ? "does not answer, and may be busy taking over"
                                         : label("is %s", sm_state_name(sm->state)).text);
}

static DESCRIBE(describe_masters)
{
    Join masters = {0};
    ARRAY_EACH (const Sm, sm, *fabric_sms(fabric))
        if (sm->state == SM_MASTER)
            join_add(&masters, "%s with priority %u",
                     place_label(fabric, fabric_port(fabric, sm->port)).text, sm->priority);
    text_add(text, "%zu subnet managers are master: %s", masters.count, join_label(&masters).text);
}

static DESCRIBE(describe_stale)
{
    const Label others = finding->count > 1
                             ? label(" and %s use", counted(finding->count - 1, "other port").text)
                             : label(" uses");
    text_add(text, "%s%s %s as the SM LID, but the master is %s", place_label(fabric, port).text,
             others.text, sm_lid_label(fabric, port->sm_lid).text,
             sm_lid_label(fabric, fabric_port(fabric, fabric_master(fabric)->port)->lid).text);
}

static DESCRIBE(describe_unresponsive)
{
    text_add(text, "%s claims to run a subnet manager, which does not answer%s",
             place_label(fabric, port).text,
             port_owns_lid(port, *(const uint16_t *)finding->details)
                 ? "; the ports take it for their master, and it may be busy routing"
                 : "");
}

static DESCRIBE(describe_no_standby)
{
    text_add(text, "the master on %s has no standby", port_label(fabric, port).text);
}

/* One finding for each wrong LID, however many ports hold it. */
static void check_stale(const Fabric *fabric, const Port *master, Findings *findings)
{
    AUTO(map_free) Map by_lid = {0};
    PORTS_EACH (port, fabric, fabric->endpoints) {
        if (!names_an_sm(port) || port_owns_lid(master, port->sm_lid))
            continue;
        if (map_get(&by_lid, port->sm_lid) == NONE) {
            map_put(&by_lid, port->sm_lid, (uint32_t)findings->count);
            finding_add(findings, &rule_sm_stale_lid, port, describe_stale);
        }
        Finding *finding = &findings->items[map_get(&by_lid, port->sm_lid)];
        finding->count++;
        host_set_add_cable(&finding->hosts, fabric, port);
    }
}

/* The source lacks an SM's answer, so that one may be master or standby. */
static bool has_unasked_sm(const Fabric *fabric)
{
    ARRAY_EACH (const Hole, hole, fabric->holes)
        if (hole->kind == &part_sms.hole && hole->cause == CAUSE_NOT_IN_FILE)
            return true;
    return false;
}

void check_sms(const Fabric *fabric, Audit *audit)
{
    Findings *findings = &audit->findings;
    size_t in_state[SM_UNKNOWN + 1] = {0};
    const uint16_t named = commonest_sm_lid(fabric);
    ARRAY_EACH (const Sm, sm, *fabric_sms(fabric)) {
        in_state[sm->state]++;
        if (sm->state == SM_UNKNOWN)
            WITH_DETAILS(finding_add(findings, &rule_sm_unresponsive, fabric_port(fabric, sm->port),
                                     describe_unresponsive),
                         named);
    }
    const Port *master =
        in_state[SM_MASTER] ? fabric_port(fabric, fabric_master(fabric)->port) : NULL;
    if (in_state[SM_MASTER] > 1) {
        finding_add(findings, &rule_sm_multiple_masters, master, describe_masters);
    } else if (master) {
        check_stale(fabric, master, findings);
        if (!in_state[SM_STANDBY] && !in_state[SM_UNKNOWN] && !fabric->is_partial &&
            !has_unasked_sm(fabric))
            finding_add(findings, &rule_sm_no_standby, master, describe_no_standby);
    } else if (!master_may_be_unseen(fabric, named) && !has_unasked_sm(fabric)) {
        WITH_DETAILS(finding_add(findings, &rule_sm_no_master, NULL, describe_no_master), named);
    }
}

static AreaFact summarize(const Audit *audit)
{
    return fabric_sms(audit->fabric)->count
               ? (AreaFact){.table = list_table(&list_sms, audit->fabric, NULL)}
               : (AreaFact){0};
}

const AreaKind area_sm = {
    .name = "sm",
    .needs = PART_TOPOLOGY | PART_SMS,
    .run = check_sms,
    .summarize = summarize,
    .rules = RULES(&rule_sm_no_master, &rule_sm_multiple_masters, &rule_sm_stale_lid,
                   &rule_sm_unresponsive, &rule_sm_no_standby),
};
