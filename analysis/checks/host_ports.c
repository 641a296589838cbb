/* --check-local: is this host fit for a job? */
#include "analysis/checks/host_ports.h"

#include "analysis/checks/baseline.h"
#include "analysis/compare/host_pairing.h"
#include "topo/model/labels.h"

#include <string.h>

#define DOWNS_FROM 5 /* as Azure's node health checks count within a day */
#define ONE_MORE_DOWN_MS (7LL * 86400 * 1000)
#define DOWNS_SATURATED 255
#define PORTS_NAMED 3

static const Rule rule_port_count = {
    .name = "local-port-count",
    .severity = SEVERITY_ERROR,
    .rank = 440,
    .meaning =
        "This host has fewer InfiniBand ports than it should. An adapter has dropped off the "
        "PCIe bus, or its driver is not loaded.",
    .remedy = "Look at lspci and dmesg, and power-cycle the host if an adapter is missing.",
};

static const Rule rule_port_down = {
    .name = "local-port-down",
    .severity = SEVERITY_ERROR,
    .rank = 441,
    .meaning = "A port of this host is not Active. One that is Down has no link; one in Init has a "
               "link, and no SM has configured it.",
    .remedy = "Check the cable and the switch port, or the SM. If the port is unused, give "
              "--expect-ports or a baseline.",
};

static const Rule rule_port_slow = {
    .name = "local-port-slow",
    .severity = SEVERITY_ERROR,
    .rank = 442,
    .meaning = "A port of this host runs below the expected rate, or on one lane.",
    .remedy = "Reseat the cable, and replace it if the link stays slow.",
};

static const Rule rule_flapping = {
    .name = "local-link-flapping",
    .severity = SEVERITY_WARNING,
    .rank = 444,
    .meaning = "A link of this host has gone down at least five times since the driver was loaded, "
               "and once more for each week that the host has been up.",
    .remedy = "Reseat or replace the cable. A reboot clears the count.",
};

static const Rule rule_pcie_slow = {
    .name = "local-pcie-slow",
    .severity = SEVERITY_WARNING,
    .rank = 445,
    .meaning =
        "An adapter's PCIe link is narrower or slower than both it and its slot allow, or its "
        "slot cannot carry the port's rate.",
    .remedy = "Reseat the adapter or its riser, or move it to a better slot.",
};

typedef struct {
    uint32_t active, unused, ethernet, hops_checked, hops_unread;
    bool is_in_baseline;
    const HostPort *slowest, *fastest; /* of the Active ports with a known rate; may be NULL */
    ARRAY(const HostPort *) undecided; /* Active, and too little is known to judge the rate */
} HostTally;

typedef struct {
    const HostPort *port;
    PortRef expected; /* in the baseline; both are NULL without one */
    MinimumRate rate;
    PcieLink pcie;
} PortFault;

static Finding *report(Audit *audit, const Rule *rule, PortFault fault, Describe *describe)
{
    Finding *finding = WITH_DETAILS(finding_add(&audit->findings, rule, NULL, describe), fault);
    finding->also[0] = fault.expected;
    if (fault.port) {
        finding->name = fault.port->device;
        finding->guid = fault.port->node_guid;
        finding->port = fault.port->number;
    }
    return finding;
}

static DESCRIBE(describe_down)
{
    const HostPort *own = ((const PortFault *)finding->details)->port;
    if (!own->state)
        text_add(text, "the state of %s cannot be read", host_port_label(own).text);
    else
        text_add(text, "%s is %s (%s)", host_port_label(own).text, port_state_name(own->state),
                 own->state == STATE_DOWN ? or_unknown(phys_state_name(own->phys_state))
                                          : "no SM has configured it");
}

static Label port_rate_label(const HostPort *port)
{
    if (rate_is_known(port->rate))
        return rate_label(port->rate);
    if (port->stated_gbps <= 0)
        return rate_width_label(port->rate);
    return port->rate.lanes
               ? label("%g Gb/s (%s)", port->stated_gbps, rate_width_label(port->rate).text)
               : label("%g Gb/s", port->stated_gbps);
}

static DESCRIBE(describe_slow)
{
    const PortFault *fault = finding->details;
    text_add(text, "%s runs at %s", host_port_label(fault->port).text,
             port_rate_label(fault->port).text);
    if (minimum_rate_is_given(fault->rate))
        text_add(text, ", not %s", minimum_rate_label(fault->rate).text);
}

static DESCRIBE(describe_flapping)
{
    const HostPort *own = ((const PortFault *)finding->details)->port;
    text_add(text, "%s went down %s", host_port_label(own).text,
             counted((uint64_t)own->link_downed, "time").text);
}

static DESCRIBE(describe_pcie)
{
    const PortFault *fault = finding->details;
    text_add(text, "%s has PCIe x%u at %g GT/s, not x%u at %g GT/s", fault->port->device,
             fault->port->pcie.lanes, fault->port->pcie.gigatransfers, fault->pcie.lanes,
             fault->pcie.gigatransfers);
}

static const Port *first_switch_port(const HostPort *port)
{
    return port->first_hop
               ? port_peer(port->first_hop, fabric_port(port->first_hop, port->first_hop->origin))
               : NULL;
}

static DESCRIBE(describe_moved)
{
    const PortFault *fault = finding->details;
    const Fabric *baseline = fault->expected.fabric;
    text_add(text, "%s is on %s, not %s", host_port_label(fault->port).text,
             port_label(fault->port->first_hop, first_switch_port(fault->port)).text,
             port_label(baseline, port_peer(baseline, fault->expected.port)).text);
}

static DESCRIBE(describe_missing)
{
    const PortRef expected = ((const PortFault *)finding->details)->expected;
    text_add(text, "%s is missing", place_label(expected.fabric, expected.port).text);
}

static DESCRIBE(describe_count)
{
    const uint32_t *counts = finding->details;
    if (counts[1])
        text_add(text, "%s, not %u", counted(counts[0], "InfiniBand port").text, counts[1]);
    else
        text_add(text, "no RDMA device was found");
}

static double pcie_gbps(PcieLink link)
{
    return link.lanes * link.gigatransfers * (link.gigatransfers < 8 ? 8.0 / 10 : 128.0 / 130);
}

/* An adapter in an older or narrower slot is at no fault while that carries the port's rate. */
static void check_pcie(PortFault fault, Audit *audit)
{
    const HostPort *port = fault.port;
    const PcieLink now = port->pcie, own = port->pcie_of_adapter, slot = port->pcie_of_slot;
    if (pcie_gbps(now) <= 0 || pcie_gbps(own) <= 0)
        return;
    const bool slot_limits = pcie_gbps(slot) > 0 && pcie_gbps(now) >= host_port_gbps(port);
    fault.pcie = slot_limits ? (PcieLink){MIN(own.lanes, slot.lanes),
                                          MIN(own.gigatransfers, slot.gigatransfers)}
                             : own;
    bool is_reported = false;
    ARRAY_EACH (const Finding, finding, audit->findings)
        is_reported |= finding->rule == &rule_pcie_slow && !strcmp(finding->name, port->device);
    if (!is_reported &&
        (now.lanes < fault.pcie.lanes || now.gigatransfers < fault.pcie.gigatransfers))
        report(audit, &rule_pcie_slow, fault, describe_pcie);
}

/* A switch that the baseline does not know has replaced the one that it does. */
static bool is_in_place(const HostPort *port, PortRef expected)
{
    const Port *now = first_switch_port(port), *was = port_peer(expected.fabric, expected.port);
    const Node *found = port_node(port->first_hop, now), *known = port_node(expected.fabric, was);
    return now->number == was->number && (found->guid == node_any_guid(expected.fabric, known) ||
                                          !fabric_find_node(expected.fabric, found->guid));
}

typedef enum { RATE_SUFFICIENT, RATE_TOO_LOW, RATE_UNDECIDED } RateVerdict;

/* Without a minimum, only a single lane is too slow. */
static RateVerdict judge_rate(const HostPort *port, MinimumRate minimum)
{
    if (!minimum_rate_is_given(minimum))
        minimum.rate.lanes = 2;
    if (rate_is_known(port->rate))
        return minimum_rate_is_met(minimum, port->rate) ? RATE_SUFFICIENT : RATE_TOO_LOW;
    const double least_gbps = minimum.gbps ? minimum.gbps : rate_data_gbps(minimum.rate);
    if (least_gbps > 0 && port->stated_gbps > 0)
        return port->stated_gbps >= least_gbps ? RATE_SUFFICIENT : RATE_TOO_LOW;
    if (least_gbps > 0 || !port->rate.lanes)
        return RATE_UNDECIDED;
    if (port->rate.lanes < minimum.rate.lanes)
        return RATE_TOO_LOW;
    return port->stated_gbps > 0 ? RATE_SUFFICIENT : RATE_UNDECIDED;
}

static void check_active_port(PortFault fault, const HostExpectations *wanted, Audit *audit)
{
    HostTally *tally = audit->results[AREA_HOST_PORTS];
    const HostPort *port = fault.port;
    const double gbps = host_port_gbps(port);
    if (gbps > 0 && (!tally->slowest || gbps < host_port_gbps(tally->slowest)))
        tally->slowest = port;
    if (gbps > 0 && (!tally->fastest || gbps > host_port_gbps(tally->fastest)))
        tally->fastest = port;
    tally->active++;

    fault.rate = wanted->rate;
    if (!minimum_rate_is_given(fault.rate) && fault.expected.port &&
        rate_is_known(link_rate(fault.expected.fabric, fault.expected.port)))
        fault.rate.rate = link_rate(fault.expected.fabric, fault.expected.port);
    const RateVerdict verdict = judge_rate(port, fault.rate);
    if (verdict == RATE_TOO_LOW)
        report(audit, &rule_port_slow, fault, describe_slow);
    else if (verdict == RATE_UNDECIDED)
        ARRAY_PUSH(tally->undecided, port);
    if (port->link_downed >=
        MIN(DOWNS_FROM + wanted->host->uptime / ONE_MORE_DOWN_MS, DOWNS_SATURATED))
        report(audit, &rule_flapping, fault, describe_flapping);
    check_pcie(fault, audit);
    if (!fault.expected.port)
        return;
    tally->hops_checked += first_switch_port(port) != NULL;
    tally->hops_unread += first_switch_port(port) == NULL;
    if (first_switch_port(port) && !is_in_place(port, fault.expected))
        report(audit, &rule_link_moved, fault, describe_moved)->severity = SEVERITY_ERROR;
}

static uint32_t count_ports(const HostPorts *host, PortState least)
{
    uint32_t count = 0;
    ARRAY_EACH (const HostPort, port, host->ports)
        count += port->layer == LAYER_INFINIBAND && port->state >= least;
    return count;
}

static void check_count(const HostExpectations *wanted, const HostPairing *pairing, Audit *audit)
{
    const uint32_t counts[] = {count_ports(wanted->host, STATE_UNKNOWN), wanted->count};
    const size_t before = audit->findings.count;
    for (size_t i = 0; !wanted->is_partial && i < pairing->missing.count; i++)
        report(audit, &rule_port_count,
               (PortFault){.expected = {wanted->baseline,
                                        fabric_port(wanted->baseline, pairing->missing.items[i])}},
               describe_missing);
    if (audit->findings.count == before &&
        (wanted->has_count ? counts[0] < wanted->count : !wanted->host->ports.count))
        WITH_DETAILS(finding_add(&audit->findings, &rule_port_count, NULL, describe_count), counts);
}

static void note_undecided_rates(const HostTally *tally, Audit *audit)
{
    Join names = {.limit = PORTS_NAMED, .last_separator = " and "};
    ARRAY_EACH (const HostPort *const, port, tally->undecided)
        join_add(&names, "%s", host_port_label(*port).text);
    if (names.count)
        strings_add(&audit->lacking, "the rate of %s is unknown.", join_label(&names).text);
}

static void run(const Fabric *fabric, Audit *audit)
{
    (void)fabric;
    const HostExpectations *wanted = audit->request.inputs[AREA_HOST_PORTS];
    HostTally *tally = audit->results[AREA_HOST_PORTS];
    AUTO(host_pairing_free) HostPairing pairing = host_pairing_make(wanted->host, wanted->baseline);
    const bool lacks_ports =
        wanted->has_count && count_ports(wanted->host, STATE_ACTIVE) < wanted->count;
    tally->is_in_baseline = pairing.is_found;
    check_count(wanted, &pairing, audit);
    for (size_t index = 0; index < wanted->host->ports.count; index++) {
        const HostPort *port = &wanted->host->ports.items[index];
        const Port *expected = pairing.expected[index];
        const PortFault fault = {port, .expected = {expected ? wanted->baseline : NULL, expected}};
        const bool is_in_use =
            pairing.is_found ? expected || (lacks_ports && !pairing.missing.count &&
                                            pairing.count < wanted->count)
                             : !wanted->has_count || lacks_ports || port->state == STATE_ACTIVE;
        if (port->layer != LAYER_INFINIBAND)
            tally->ethernet++;
        else if (!is_in_use)
            tally->unused++;
        else if (port->state != STATE_ACTIVE)
            report(audit, &rule_port_down, fault, describe_down);
        else
            check_active_port(fault, wanted, audit);
    }
    note_undecided_rates(tally, audit);
}

Label host_ports_label(const Audit *audit)
{
    const HostExpectations *wanted = audit->request.inputs[AREA_HOST_PORTS];
    const HostTally *tally = audit->results[AREA_HOST_PORTS];
    Join parts = {0};
    if (!tally->active)
        join_add(&parts, "no InfiniBand port is in use");
    else if (!tally->slowest || tally->undecided.count)
        join_add(&parts, "%s Active", counted(tally->active, "port").text);
    else
        join_add(&parts, "%s Active at %s%s", counted(tally->active, "port").text,
                 port_rate_label(tally->slowest).text,
                 tally->slowest == tally->fastest
                     ? ""
                     : label(" to %s", port_rate_label(tally->fastest).text).text);
    if (tally->hops_unread)
        join_add(&parts, "%s not checked (%s)", counted(tally->hops_unread, "switch port").text,
                 wanted->host->asked_first_hops ? "no answer" : "that needs root");
    else if (tally->hops_checked)
        join_add(&parts, "cabled as in the baseline");
    if (wanted->baseline && !tally->is_in_baseline)
        join_add(&parts, "this host is not in the baseline");
    if (tally->unused)
        join_add(&parts, "%u unused", tally->unused);
    if (tally->ethernet)
        join_add(&parts, "%u Ethernet", tally->ethernet);
    return join_label(&parts);
}

static void free_result(void *result)
{
    ARRAY_FREE(((HostTally *)result)->undecided);
}

const AreaKind area_host_ports = {
    .name = "local-ports",
    .use = AREA_WITH_INPUT,
    .result_size = sizeof(HostTally),
    .run = run,
    .free_result = free_result,
    .rules =
        RULES(&rule_port_count, &rule_port_down, &rule_port_slow, &rule_flapping, &rule_pcie_slow),
};
