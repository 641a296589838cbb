/* The `counters` area. */
#include "analysis/findings/area.h"

#include "topo/change/counterpart.h"
#include "topo/model/labels.h"
#include "topo/parts/counters.h"
#include "topo/parts/samples.h"

/* Every busy port waits now and then. It matters from this share of the time that was watched or,
 * without two samples, of the time that the port spent sending. */
#define TOLERABLE_WAITING 0.02
#define USUAL_BYTES_PER_TICK 8 /* Quantum's, for a device whose own is not known */

static const Rule rule_port_errors = {
    .name = "port-errors",
    .severity = SEVERITY_WARNING,
    .rank = 360,
    .is_about_a_cable = true,
    .meaning =
        "An error counter is above its threshold. Counters add up since they were last "
        "reset, which fabscan never does; --baseline or --sample shows whether they still grow.",
    .remedy = "Symbol and CRC errors mean a bad signal: clean or replace this cable.",
};

static const Rule rule_port_congestion = {
    .name = "port-congestion",
    .severity = SEVERITY_WARNING,
    .rank = 400,
    .is_about_a_cable = true,
    .meaning = "The port has spent much time waiting for credits, because its far end or something "
               "behind that is slow to receive.",
    .remedy = "Follow the waiting ports downstream to a slow receiver or an overloaded link.",
};

static const char *remedy_for(Counter counter)
{
    switch (counter) {
    case COUNTER_LINK_DOWNED:
        return "Unless the host was rebooted that often, the link flaps: reseat or replace this "
               "cable.";
    case COUNTER_RCV_REMOTE_ERRORS:
        return "These packets were damaged further upstream: look for symbol errors on another "
               "cable.";
    case COUNTER_RELAY_ERRORS:
        return "Packets arrived for LIDs without a route: run --check=routes, and look for senders "
               "with old LIDs.";
    case COUNTER_XMIT_DISCARDS:
        return "The port was down or blocked too long: look for a slow or hung receiver at its far "
               "end.";
    case COUNTER_XMIT_CONSTRAINT:
    case COUNTER_RCV_CONSTRAINT:
        return "Packets were refused by partition: compare the host's P_Keys with the SM's "
               "partitions.";
    case COUNTER_BUFFER_OVERRUNS:
        return "The ends disagree about buffer space: check MTU and VLs, then the cable.";
    case COUNTER_VL15_DROPPED:
        return "Management packets were dropped: look for several SMs or scanners working at once.";
    default: return rule_port_errors.remedy;
    }
}

/* What is judged of one port. */
typedef struct {
    Counters values;
    uint32_t grown;     /* a bit for each Counter whose value is a difference */
    uint32_t excessive; /* and for each that is reported */
    double waiting;     /* as such a share; 0 if the tick or the traffic is not known */
    bool is_sampled;    /* so any growth of an error counter is too much */
} Reading;

/* A counter that is stuck at its maximum may have grown by any amount. */
static Reading since_baseline(const Counters *now, const Counters *before,
                              const AuditRequest *request)
{
    Reading reading = {.values = *now};
    for (Counter counter = 0; before && counter < COUNTER_COUNT; counter++) {
        if (!counter_is_known(before, counter) || !counter_is_known(now, counter) ||
            counter_is_saturated(now, counter))
            continue;
        if (request->keeps_old_errors && counter < ERROR_COUNTER_COUNT &&
            before->value[counter] > request->thresholds->limit[counter])
            continue;
        reading.grown |= 1U << counter;
        reading.values.value[counter] = counter_growth(before, now, counter);
    }
    return reading;
}

static Reading between_samples(const Counters *now, const Counters *growth)
{
    Reading reading = {.is_sampled = true};
    if (growth) {
        reading.values = *growth;
        reading.grown = growth->known;
    }
    for (Counter counter = 0; counter < THRESHOLD_COUNTER_COUNT; counter++)
        if (counter_is_saturated(now, counter)) {
            counter_set(&reading.values, counter, now->value[counter], true);
            reading.grown &= ~(1U << counter);
        }
    return reading;
}

static Reading reading_of(const Fabric *fabric, const Port *port, const AuditRequest *request)
{
    const Counters *now = port_counters(fabric, port);
    if (request->wants_growth)
        return between_samples(now, port_growth(fabric, port));
    const Fabric *baseline = request->inputs[AREA_BASELINE];
    const Port *was = baseline ? port_counterpart(fabric, port, baseline) : NULL;
    return since_baseline(now, was ? port_counters(baseline, was) : NULL, request);
}

static DESCRIBE(describe_reading)
{
    const Reading *reading = finding->details;
    Join list = {0};
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if ((reading->excessive & reading->grown) >> counter & 1)
            join_add(&list, "%s +%s", counter_names(counter)->name,
                     grouped_digits(reading->values.value[counter]).text);
        else if (reading->excessive >> counter & 1)
            join_add(&list, "%s", counter_reading(&reading->values, counter).text);
    text_add(text, "%s: %s", cable_label(fabric, port).text, join_label(&list).text);
    if (reading->excessive & reading->grown)
        text_add(text, reading->is_sampled ? " while it was watched" : " since the baseline");
    if (reading->waiting > 0 && reading->is_sampled)
        text_add(text, "; it waited %.0f%% of the time", reading->waiting * 100);
    else if (reading->waiting > 0)
        text_add(text, "; it waited %.0f%% as long as it sent", reading->waiting * 100);
}

static bool is_above(const Reading *reading, const Thresholds *thresholds, Counter counter)
{
    const uint64_t limit =
        reading->is_sampled && counter < ERROR_COUNTER_COUNT ? 0 : thresholds->limit[counter];
    return reading->values.value[counter] > limit ||
           counter_is_saturated(&reading->values, counter);
}

static void check_errors(const Port *port, Reading *reading, const Thresholds *thresholds,
                         Findings *findings)
{
    const char *remedy = NULL;
    double weight = 0;
    for (Counter counter = 0; counter < ERROR_COUNTER_COUNT; counter++) {
        if (!is_above(reading, thresholds, counter))
            continue;
        reading->excessive |= 1U << counter;
        /* A saturated counter may stand for any number. */
        weight += (counter_is_saturated(&reading->values, counter)
                       ? (double)UINT32_MAX
                       : (double)reading->values.value[counter]) /
                  (double)MAX(thresholds->limit[counter], 1);
        /* A bad signal causes most other errors, so its remedy comes first. */
        if (!remedy || remedy_for(counter) == rule_port_errors.remedy)
            remedy = remedy_for(counter);
    }
    if (remedy) {
        Finding *finding = WITH_DETAILS(
            finding_add(findings, &rule_port_errors, port, describe_reading), *reading);
        finding->remedy = remedy;
        finding->sort_weight = weight;
    }
}

static void check_waiting(const Port *port, Reading *reading, const Thresholds *thresholds,
                          Findings *findings)
{
    const uint64_t *value = reading->values.value;
    const unsigned tick = port_bytes_per_wait_tick(findings->fabric, port);
    const bool is_stuck = counter_is_saturated(&reading->values, COUNTER_XMIT_WAIT);
    const double lost = (double)value[COUNTER_XMIT_WAIT] * (tick ? tick : USUAL_BYTES_PER_TICK),
                 sent = (double)value[COUNTER_XMIT_BYTES];
    const bool is_timed =
        reading->is_sampled && port_wait_share(findings->fabric, port, &reading->waiting);
    if (!reading->is_sampled && tick && sent > 0 && !is_stuck)
        reading->waiting = lost / sent;
    const bool outweighs_traffic =
        thresholds->wait_is_absolute || is_stuck ||
        (is_timed ? reading->waiting > TOLERABLE_WAITING : lost > sent * TOLERABLE_WAITING);
    reading->excessive = 1U << COUNTER_XMIT_WAIT;
    if (is_above(reading, thresholds, COUNTER_XMIT_WAIT) && outweighs_traffic)
        WITH_DETAILS(finding_add(findings, &rule_port_congestion, port, describe_reading), *reading)
            ->sort_weight = (double)value[COUNTER_XMIT_WAIT];
}

/* Whether an error counter was read, and yet what it did between the samples is not known. */
static bool lacks_growth(const Counters *now, const Reading *reading)
{
    return now->known & ~reading->values.known & ((1U << ERROR_COUNTER_COUNT) - 1);
}

static void run(const Fabric *fabric, Audit *audit)
{
    const AuditRequest *request = &audit->request;
    const Fabric *baseline = request->inputs[AREA_BASELINE];
    size_t unknown = 0;
    ARRAY_EACH (const Port, port, fabric->ports) {
        if (!port_counters(fabric, port))
            continue;
        Reading reading = reading_of(fabric, port, request);
        check_errors(port, &reading, request->thresholds, &audit->findings);
        check_waiting(port, &reading, request->thresholds, &audit->findings);
        unknown += lacks_growth(port_counters(fabric, port), &reading);
    }
    if (unknown)
        strings_add(&audit->undecided,
                    "whether errors grow on %s, whose counters were cleared "
                    "meanwhile or not read twice.",
                    counted(unknown, "port").text);
    if (!request->wants_growth && baseline && !(baseline->parts & PART_ERRORS))
        strings_add(&audit->remarks,
                    "The baseline holds no counters, so they are judged by their totals.");
}

const AreaKind area_counters = {
    .name = "counters",
    .needs = PART_TOPOLOGY | PART_ERRORS,
    .run = run,
    .rules = RULES(&rule_port_errors, &rule_port_congestion),
};
