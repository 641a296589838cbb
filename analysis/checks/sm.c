/* The `sm` area. */
#include "analysis/findings/area.h"

#include "topo/model/labels.h"
#include "topo/parts/sms.h"

static const Rule rule_sm_no_master = {
    .name = "sm-no-master",
    .severity = SEVERITY_ERROR,
    .rank = 100,
    .meaning = "No subnet manager is master. Traffic follows the old tables, but new connections "
               "fail and nothing is rerouted.",
    .remedy = "Start OpenSM, or find out from its log why the standby has not taken over.",
};

static const Rule rule_sm_multiple_masters = {
    .name = "sm-multiple-masters",
    .severity = SEVERITY_ERROR,
    .rank = 110,
    .meaning = "Several subnet managers are master at once, and overwrite each other's LIDs and "
               "tables. For a few seconds after two subnets join, this is normal.",
    .remedy = "Give every SM the same SM_Key and a priority of its own, or stop the one that "
              "should not run.",
};

static const Rule rule_sm_stale_lid = {
    .name = "sm-stale-lid",
    .severity = SEVERITY_ERROR,
    .rank = 190,
    .meaning = "Ports send their SA queries and traps to a LID that is not the master's, so their "
               "path lookups fail.",
    .remedy = "If a takeover is under way, wait for its sweep to end; otherwise make the master "
              "sweep (SIGHUP to OpenSM).",
};

static const Rule rule_sm_unresponsive = {
    .name = "sm-unresponsive",
    .severity = SEVERITY_WARNING,
    .rank = 340,
    .meaning =
        "A port claims to run a subnet manager, and that does not answer. It may only be busy: "
        "OpenSM answers nothing while it computes routes, which can take many seconds.",
    .remedy = "Check again in a minute, and leave it running meanwhile. If it is still silent, see "
              "in its log and with ps whether it is working, stopped or hung.",
};

static const Rule rule_sm_no_standby = {
    .name = "sm-no-standby",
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

/* How many ports name each LID as their SM's. */
static Map count_believers(const Fabric *fabric, uint16_t *commonest)
{
    Map believers = {0};
    uint32_t most = 0;
    ARRAY_EACH (const PortId, id, fabric->endpoints) {
        const Port *port = fabric_port(fabric, *id);
        const uint32_t count = names_an_sm(port) ? map_tally(&believers, port->sm_lid) : 0;
        if (count > most) {
            most = count;
            *commonest = port->sm_lid;
        }
    }
    return believers;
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

static void report_no_master(const Fabric *fabric, uint16_t named, Findings *findings)
{
    Text message = {0};
    text_add(&message, "no subnet manager is %s", fabric_sms(fabric)->count ? "master" : "running");
    if (lid_is_unicast(named))
        text_add(&message, "; the ports still point at %s", sm_lid_label(fabric, named).text);
    ARRAY_EACH (const Sm, sm, *fabric_sms(fabric))
        text_add(&message, "; %s %s", port_label(fabric, fabric_port(fabric, sm->port)).text,
                 sm->state == SM_UNKNOWN ? "does not answer, and may be busy taking over"
                                         : label("is %s", sm_state_name(sm->state)).text);
    finding_add(findings, &rule_sm_no_master, NULL, "%s", text_of(&message));
    text_free(&message);
}

static void report_masters(const Fabric *fabric, size_t count, Findings *findings)
{
    Text masters = {0};
    ARRAY_EACH (const Sm, sm, *fabric_sms(fabric)) {
        if (sm->state == SM_MASTER) {
            text_separate(&masters, ", ");
            text_add(&masters, "%s with priority %u",
                     place_label(fabric, fabric_port(fabric, sm->port)).text, sm->priority);
        }
    }
    finding_add(findings, &rule_sm_multiple_masters,
                fabric_port(fabric, fabric_master(fabric)->port),
                "%zu subnet managers are master: %s", count, text_of(&masters));
    text_free(&masters);
}

/* One finding for each wrong LID, however many ports hold it. */
static void check_stale(const Fabric *fabric, const Port *master, Map *believers,
                        Findings *findings)
{
    ARRAY_EACH (const PortId, id, fabric->endpoints) {
        const Port *port = fabric_port(fabric, *id);
        const uint32_t count = names_an_sm(port) && !port_owns_lid(master, port->sm_lid)
                                   ? map_get(believers, port->sm_lid)
                                   : 0;
        if (!count)
            continue;
        map_put(believers, port->sm_lid, 0);
        const Label others = count > 1
                                 ? label(" and %s take", counted(count - 1, "other port").text)
                                 : label(" takes");
        finding_add(findings, &rule_sm_stale_lid, port, "%s%s %s for the SM, but the master is %s",
                    place_label(fabric, port).text, others.text,
                    sm_lid_label(fabric, port->sm_lid).text,
                    sm_lid_label(fabric, master->lid).text);
    }
}

static void check_sms(const Fabric *fabric, Findings *findings)
{
    size_t in_state[SM_UNKNOWN + 1] = {0};
    uint16_t named = 0;
    Map believers = count_believers(fabric, &named);
    ARRAY_EACH (const Sm, sm, *fabric_sms(fabric)) {
        const Port *port = fabric_port(fabric, sm->port);
        in_state[sm->state]++;
        if (sm->state == SM_UNKNOWN)
            finding_add(findings, &rule_sm_unresponsive, port,
                        "%s claims to run a subnet manager, which does not answer%s",
                        place_label(fabric, port).text,
                        port_owns_lid(port, named)
                            ? "; the ports take it for their master, and it may be busy routing"
                            : "");
    }

    if (in_state[SM_MASTER] > 1) {
        report_masters(fabric, in_state[SM_MASTER], findings);
    } else if (in_state[SM_MASTER]) {
        const Port *master = fabric_port(fabric, fabric_master(fabric)->port);
        check_stale(fabric, master, &believers, findings);
        if (!in_state[SM_STANDBY] && !in_state[SM_UNKNOWN])
            finding_add(findings, &rule_sm_no_standby, master, "the master on %s has no standby",
                        port_label(fabric, master).text);
    } else if (!master_may_be_unseen(fabric, named)) {
        report_no_master(fabric, named, findings);
    }
    map_free(&believers);
}

static void run(const Fabric *fabric, const AuditRequest *request, Audit *audit)
{
    (void)request;
    check_sms(fabric, &audit->findings);
}

const AreaKind area_sm = {
    .name = "sm",
    .needs = PART_TOPOLOGY | PART_SMS,
    .run = run,
    .rules = RULES(&rule_sm_no_master, &rule_sm_multiple_masters, &rule_sm_stale_lid,
                   &rule_sm_unresponsive, &rule_sm_no_standby),
};
