/* The `phy` area. */
#include "analysis/findings/area.h"

#include "topo/model/chassis.h"
#include "topo/model/labels.h"
#include "topo/parts/phy.h"

#include <string.h>

static const Rule rule_fec_mismatch = {
    .name = "fec-mismatch",
    .severity = SEVERITY_WARNING,
    .rank = 354,
    .is_about_a_cable = true,
    .meaning = "The two ends of a link name different modes of forward error correction.",
    .remedy = "Look for a FEC mode that was forced at one end, then reset the link.",
};

static const Rule rule_module_alarm = {
    .name = "module-alarm",
    .severity = SEVERITY_WARNING,
    .rank = 356,
    .is_about_a_cable = true,
    .meaning = "A module's temperature, supply or optical power is outside the alarm limits that "
               "the module itself gives.",
    .remedy = "Replace this module.",
};

static const Rule rule_ber_high = {
    .name = "ber-high",
    .severity = SEVERITY_WARNING,
    .rank = 358,
    .is_about_a_cable = true,
    .meaning = "After error correction, the port still receives more bad bits than --ber-limit "
               "allows. The ratio covers the time since its counters were last cleared.",
    .remedy = "Reseat the cable and clean its connectors; if the errors go on, replace it.",
};

static const Rule rule_fec_uncorrectable = {
    .name = "fec-uncorrectable",
    .severity = SEVERITY_WARNING,
    .rank = 359,
    .is_about_a_cable = true,
    .meaning = "The port received blocks that FEC could not correct, since the baseline or during "
               "--sample. It is only a note on a link that retransmits them.",
    .remedy = "Reseat the cable and clean its connectors; if the errors go on, replace it.",
};

static const char *const gauge_remedies[GAUGE_COUNT] = {
    [GAUGE_TEMPERATURE] =
        "Check the airflow and the fans at this port before replacing the module.",
    [GAUGE_SUPPLY] = "Reseat the module; if others beside it have the same, suspect the device.",
    [GAUGE_RX_POWER] =
        "Clean the connectors, and check the fibre and the light sent at its far end.",
    [GAUGE_TX_POWER] = "The laser is failing: replace this module.",
};

static const Module *module_at(const Fabric *fabric, const Port *port)
{
    return &port_phy(fabric, port)->module;
}

/* "; the cable is ...", from whichever end knows it. Transceivers have a serial each. */
static Label module_clause(const Fabric *fabric, const Port *port)
{
    const Module *near = module_at(fabric, port), *far = module_at(fabric, port_peer(fabric, port));
    if (*near->serial && *far->serial && strcmp(near->serial, far->serial) != 0)
        return label("; the module is %s, and at the far end serial %s", module_label(near).text,
                     far->serial);
    const Module *known = *near->serial || !*module_label(far).text ? near : far;
    if (!*module_label(known).text)
        return (Label){""};
    const char *what = known->medium != MEDIUM_TRANSCEIVER ? "cable"
                       : known == near                     ? "module"
                                                           : "module at the far end";
    return label("; the %s is %s", what, module_label(known).text);
}

static Ber residual_ber(const Fabric *fabric, const Port *port)
{
    const Phy *phy = port_phy(fabric, port);
    return phy->ber[phy_residual_ber(phy)];
}

/* The details are the limit. */
static DESCRIBE(describe_ber)
{
    const Ber far = residual_ber(fabric, port_peer(fabric, port));
    text_add(text, "%s: %s BER %s", cable_label(fabric, port).text,
             ber_name(phy_residual_ber(port_phy(fabric, port))),
             ber_label(residual_ber(fabric, port)).text);
    if (ber_value(far) > *(const double *)finding->details)
        text_add(text, ", and %s at the far end", ber_label(far).text);
    text_add(text, "%s", module_clause(fabric, port).text);
}

static DESCRIBE(describe_alarm)
{
    text_add(text, "%s: %s%s", cable_label(fabric, port).text, module_alarms(fabric, port).text,
             module_clause(fabric, port).text);
}

static DESCRIBE(describe_fec)
{
    const Fec *modes = finding->details;
    text_add(text, "%s: FEC is %s here, and %s at the far end", cable_label(fabric, port).text,
             fec_name(modes[0]), fec_name(modes[1]));
}

/* The details say whether it was sampled. */
static DESCRIBE(describe_blocks)
{
    text_add(text, "%s: uncorrectable FEC blocks +%s %s%s%s", cable_label(fabric, port).text,
             grouped_digits(finding->count).text,
             *(const bool *)finding->details ? "while it was watched" : "since the baseline",
             phy_retransmits(port_phy(fabric, port)) ? ", which the link retransmits" : "",
             module_clause(fabric, port).text);
}

static void check_blocks(const Fabric *fabric, const Port *port, Audit *audit)
{
    const Phy *phy = port_phy(fabric, port);
    const Fabric *baseline = audit->request.inputs[AREA_BASELINE];
    const bool is_sampled = audit->request.wants_growth;
    const uint64_t growth = is_sampled ? phy->blocks.growth
                            : baseline ? port_lost_blocks_since(fabric, port, baseline)
                                       : 0;
    if (!growth)
        return;
    Finding *finding = WITH_DETAILS(
        finding_add(&audit->findings, &rule_fec_uncorrectable, port, describe_blocks), is_sampled);
    finding->count = growth;
    finding->sort_weight = (double)growth;
    finding->severity = phy_retransmits(phy) ? SEVERITY_INFO : finding->severity;
}

/* A cable that is bad both ways is one finding, at its worse end. */
static void check_ber(const Fabric *fabric, const Port *port, double limit, Findings *findings)
{
    const Port *peer = port_peer(fabric, port);
    const Ber near = residual_ber(fabric, port), far = residual_ber(fabric, peer);
    const int order = ORDER(ber_value(near), ber_value(far));
    if (ber_value(near) <= limit || order < 0 || (!order && !port_is_first_end(fabric, port)))
        return;
    Finding *finding =
        WITH_DETAILS(finding_add(findings, &rule_ber_high, port, describe_ber), limit);
    finding->sort_weight = ber_value(near);
    if (link_is_internal(fabric, port) || module_at(fabric, port)->medium == MEDIUM_BACKPLANE)
        finding->remedy = "This link is inside a chassis: reseat the modules at its two ends.";
}

/* A module may serve several ports, which then share its temperature and supply. */
static bool is_reported_earlier(const Fabric *fabric, const Port *port, Gauge gauge)
{
    if (gauge != GAUGE_TEMPERATURE && gauge != GAUGE_SUPPLY)
        return false;
    for (const Port *other = port - port->number; other < port; other++)
        if (ports_share_module(fabric, other, port) && gauge_alarm(fabric, other, gauge).is_raised)
            return true;
    return false;
}

static void check_module(const Fabric *fabric, const Port *port, Findings *findings)
{
    const char *remedy = NULL;
    for (Gauge gauge = 0; !remedy && gauge < GAUGE_COUNT; gauge++)
        if (gauge_alarm(fabric, port, gauge).is_raised && !is_reported_earlier(fabric, port, gauge))
            remedy = gauge_remedies[gauge];
    if (remedy)
        finding_add(findings, &rule_module_alarm, port, describe_alarm)->remedy = remedy;
}

static void check_fec(const Fabric *fabric, const Port *port, Findings *findings)
{
    Fec modes[2];
    if (port_is_first_end(fabric, port) &&
        fec_differs(port_phy(fabric, port), port_phy(fabric, port_peer(fabric, port)), &modes[0],
                    &modes[1]))
        WITH_DETAILS(finding_add(findings, &rule_fec_mismatch, port, describe_fec), modes);
}

/* How many ports have a link, and of how many each thing could be judged. */
typedef struct {
    size_t ports, ber, fec, module;
    size_t unmonitored;     /* copper and backplanes, which have nothing to judge */
    size_t without_light;   /* of `module`, those whose received light cannot be judged */
    size_t blocks, sampled; /* with counts of FEC blocks, and with their growth */
} Coverage;

static Coverage coverage_of(const Fabric *fabric)
{
    Coverage coverage = {0};
    ARRAY_EACH (const Port, port, fabric->ports) {
        const Phy *phy = port_phy(fabric, port);
        if (!port_has_phy_link(fabric, port))
            continue;
        bool has_limits = false;
        for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
            has_limits |= gauge_has_limits(&phy->module, gauge);
        coverage.ports++;
        coverage.blocks += phy->blocks.known;
        coverage.sampled += phy->blocks.is_sampled;
        coverage.ber += ber_is_known(residual_ber(fabric, port));
        coverage.fec += phy_fec(phy) != FEC_UNKNOWN;
        coverage.module += has_limits;
        coverage.without_light += has_limits && !gauge_has_limits(&phy->module, GAUGE_RX_POWER);
        coverage.unmonitored += !has_limits && (phy->module.medium == MEDIUM_COPPER ||
                                                phy->module.medium == MEDIUM_BACKPLANE ||
                                                link_is_internal(fabric, port));
    }
    return coverage;
}

static Label why_empty(const Fabric *fabric)
{
    const Coverage known = coverage_of(fabric);
    return known.ber || known.fec || known.module
               ? (Label){""}
               : label("No port reported a bit error rate, a FEC mode or module limits.");
}

static void remark_on_unknown(Audit *audit, const char *what, size_t known, size_t ports)
{
    if (known < ports)
        strings_add(&audit->remarks, "%s unknown at %s of %s with a link.", what,
                    grouped_digits(ports - known).text, counted(ports, "port").text);
}

static void remark_on_growth(Audit *audit, const Coverage *known)
{
    const Fabric *baseline = audit->request.inputs[AREA_BASELINE];
    if (audit->request.wants_growth && known->sampled < known->blocks)
        strings_add(&audit->undecided,
                    "whether uncorrectable FEC blocks grow on %s, whose counters were cleared "
                    "meanwhile or not read twice.",
                    counted(known->blocks - known->sampled, "port").text);
    if (audit->request.wants_growth || (baseline && (baseline->parts & PART_PHY)))
        remark_on_unknown(audit, "The count of uncorrectable FEC blocks is", known->blocks,
                          known->ports);
    else if (baseline && known->blocks)
        strings_add(&audit->remarks, "The baseline was saved without --with phy, so the growth of "
                                     "uncorrectable FEC blocks is unknown.");
}

static void run(const Fabric *fabric, Audit *audit)
{
    const double limit =
        audit->request.ber_limit > 0 ? audit->request.ber_limit : BER_LIMIT_DEFAULT;
    ARRAY_EACH (const Port, port, fabric->ports) {
        check_ber(fabric, port, limit, &audit->findings);
        check_module(fabric, port, &audit->findings);
        check_fec(fabric, port, &audit->findings);
        check_blocks(fabric, port, audit);
    }
    const Coverage known = coverage_of(fabric);
    if (known.ber)
        strings_add(&audit->remarks, "The limit for the BER after correction is %g (%s).", limit,
                    audit->request.ber_limit > 0
                        ? "--ber-limit"
                        : "ibdiagnet's traditional one; --ber-limit sets another");
    remark_on_unknown(audit, "The BER is", known.ber, known.ports);
    remark_on_unknown(audit, "The FEC mode is", known.fec, known.ports);
    remark_on_unknown(audit, "The module's readings or limits are",
                      known.module + known.unmonitored, known.ports);
    remark_on_unknown(audit, "Of a module's readings, the optical power is",
                      known.ports - known.without_light, known.ports);
    remark_on_growth(audit, &known);
}

const AreaKind area_phy = {
    .name = "phy",
    .use = AREA_WITH_NAME,
    .needs = PART_TOPOLOGY | PART_PHY,
    .why_empty = why_empty,
    .run = run,
    .rules = RULES(&rule_fec_mismatch, &rule_module_alarm, &rule_ber_high, &rule_fec_uncorrectable),
};
