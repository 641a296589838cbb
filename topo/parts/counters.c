#include "topo/parts/counters.h"

#include "topo/change/changes.h"
#include "topo/model/labels.h"

#include <inttypes.h>

static const struct {
    CounterNames names;
    uint64_t threshold;
} counters_table[COUNTER_COUNT] = {
    [COUNTER_SYMBOL_ERRORS] = {{"symbol_errors", "SymbolErrorCounter"}, 10},
    [COUNTER_LINK_RECOVERIES] = {{"link_recoveries", "LinkErrorRecoveryCounter"}, 10},
    [COUNTER_LINK_DOWNED] = {{"link_downed", "LinkDownedCounter"}, 10},
    [COUNTER_RCV_ERRORS] = {{"rcv_errors", "PortRcvErrors"}, 10},
    [COUNTER_RCV_REMOTE_ERRORS] = {{"rcv_remote_errors", "PortRcvRemotePhysicalErrors"}, 100},
    [COUNTER_RELAY_ERRORS] = {{"relay_errors", "PortRcvSwitchRelayErrors"}, 100},
    [COUNTER_XMIT_DISCARDS] = {{"xmit_discards", "PortXmitDiscards"}, 100},
    [COUNTER_XMIT_CONSTRAINT] = {{"xmit_constraint_errors", "PortXmitConstraintErrors"}, 100},
    [COUNTER_RCV_CONSTRAINT] = {{"rcv_constraint_errors", "PortRcvConstraintErrors"}, 100},
    [COUNTER_LINK_INTEGRITY] = {{"link_integrity_errors", "LocalLinkIntegrityErrors"}, 10},
    [COUNTER_BUFFER_OVERRUNS] = {{"buffer_overruns", "ExcessiveBufferOverrunErrors"}, 10},
    [COUNTER_VL15_DROPPED] = {{"vl15_dropped", "VL15Dropped"}, 100},
    [COUNTER_XMIT_WAIT] = {{"xmit_wait", "PortXmitWait"}, 1000},
    [COUNTER_XMIT_BYTES] = {{"xmit_bytes", "PortXmitData"}, 0},
    [COUNTER_RCV_BYTES] = {{"rcv_bytes", "PortRcvData"}, 0},
    [COUNTER_XMIT_PACKETS] = {{"xmit_packets", "PortXmitPkts"}, 0},
    [COUNTER_RCV_PACKETS] = {{"rcv_packets", "PortRcvPkts"}, 0},
};

const CounterNames *counter_names(Counter counter)
{
    return &counters_table[counter].names;
}

bool counter_is_known(const Counters *counters, Counter counter)
{
    return counters && (counters->known >> counter & 1);
}

bool counter_is_saturated(const Counters *counters, Counter counter)
{
    return counters && (counters->saturated >> counter & 1);
}

void counter_set(Counters *counters, Counter counter, uint64_t value, bool saturated)
{
    const uint32_t bit = 1U << counter;
    counters->value[counter] = value;
    counters->known |= bit;
    counters->saturated = saturated ? counters->saturated | bit : counters->saturated & ~bit;
}

Label counter_reading(const Counters *counters, Counter counter)
{
    return label("%s %s%s", counter_names(counter)->name,
                 grouped_digits(counters->value[counter]).text,
                 counter_is_saturated(counters, counter) ? " (saturated)" : "");
}

uint64_t counters_error_total(const Counters *counters)
{
    uint64_t total = 0;
    for (Counter counter = 0; counter < ERROR_COUNTER_COUNT; counter++)
        if (__builtin_add_overflow(total, counters->value[counter], &total))
            return UINT64_MAX;
    return total;
}

Thresholds thresholds_default(void)
{
    Thresholds thresholds = {0};
    for (Counter counter = 0; counter < THRESHOLD_COUNTER_COUNT; counter++)
        thresholds.limit[counter] = counters_table[counter].threshold;
    return thresholds;
}

bool fabric_has_counters(const Fabric *fabric)
{
    return part_data(fabric, PART_ERRORS);
}

const Counters *port_counters(const Fabric *fabric, const Port *port)
{
    const Counters *all = part_data(fabric, PART_ERRORS);
    return all && all[port_id(fabric, port)].known ? &all[port_id(fabric, port)] : NULL;
}

Counters *fabric_edit_counters(Fabric *fabric)
{
    return part_edit(fabric, &part_errors);
}

/* The values of counters that only a later release knows come last, and are left unread. */
void code_counters(Codec *codec, Counters *counters)
{
    codec_u32(codec, &counters->known);
    codec_u32(codec, &counters->saturated);
    counters->known &= (1U << COUNTER_COUNT) - 1;
    counters->saturated &= (1U << COUNTER_COUNT) - 1;
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (counter_is_known(counters, counter))
            codec_u64(codec, &counters->value[counter]);
}

static bool was_read(const void *counters)
{
    return ((const Counters *)counters)->known;
}

static void code_reading(Codec *codec, void *of_port)
{
    Counters *counters = of_port;
    code_counters(codec, counters);
    counters->saturated &= counters->known;
}

static const Counter drop_counters[DROP_KINDS] = {
    [DROP_RELAY] = COUNTER_RELAY_ERRORS, [DROP_DISCARD] = COUNTER_XMIT_DISCARDS};

static uint64_t whole_growth(const Counters *before, const Counters *now, Counter counter)
{
    return now->value[counter] -
           (now->value[counter] >= before->value[counter] ? before->value[counter] : 0);
}

static uint32_t own_drops_between(const Counters *before, const Counters *now, DropKind kind)
{
    const uint32_t shown = before->own[kind].total - before->own[kind].pending;
    return now->own[kind].total - MIN(shown, now->own[kind].total);
}

uint64_t counter_growth(const Counters *before, const Counters *now, Counter counter)
{
    uint64_t growth = whole_growth(before, now, counter);
    for (DropKind kind = 0; kind < DROP_KINDS; kind++)
        if (counter == drop_counters[kind])
            growth -= MIN(growth, own_drops_between(before, now, kind));
    return growth;
}

void counters_settle_own_drops(const Counters *before, Counters *now)
{
    for (DropKind kind = 0; kind < DROP_KINDS; kind++) {
        const uint64_t possible = own_drops_between(before, now, kind),
                       shown = MIN(possible, whole_growth(before, now, drop_counters[kind]));
        now->own[kind].pending = (uint32_t)MIN(now->own[kind].pending, possible - shown);
    }
}

static Label describe_errors(const Diff *diff, const Change *change)
{
    const Counters *before = port_counters(diff->before, change->was),
                   *after = port_counters(diff->after, change->subject.port);
    Join grown = {0};
    for (Counter counter = 0; counter < ERROR_COUNTER_COUNT; counter++)
        if (counter_is_known(before, counter) && counter_growth(before, after, counter))
            join_add(&grown, "%s +%" PRIu64 "%s", counter_names(counter)->name,
                     counter_growth(before, after, counter),
                     after->value[counter] < before->value[counter] ? " since it was cleared" : "");
    return label("%s: %s", cable_label(diff->after, change->subject.port).text,
                 join_label(&grown).text);
}

static void diff_errors(Diff *diff, const Port *was, const Port *port)
{
    const Counters *before = port_counters(diff->before, was),
                   *after = port_counters(diff->after, port);
    uint64_t growth = 0;
    for (Counter counter = 0; before && after && counter < ERROR_COUNTER_COUNT; counter++)
        growth += counter_is_known(before, counter) ? counter_growth(before, after, counter) : 0;
    if (!growth)
        return;
    Change *change =
        add_port_change(diff, CHANGE_ERRORS, port, NULL, value_number(counters_error_total(before)),
                        value_number(counters_error_total(after)));
    change->weight = growth;
    change->describe = describe_errors;
}

const PartKind part_errors = {
    .bit = PART_ERRORS,
    .key = "counters",
    .noun = "counters",
    .hole = {"counters", "the counters of ", PART_ERRORS | PART_TRAFFIC | PART_SAMPLES,
             .number = 8},
    .size_per_port = sizeof(Counters),
    .tag = 5,
    .tag_count = 1,
    .is_stored = was_read,
    .code = code_reading,
    .diff_port = diff_errors,
};

const PartKind part_traffic = {
    .bit = PART_TRAFFIC,
    .key = "traffic",
    .noun = "traffic counters",
    .needs = PART_ERRORS,
};

/* From NVIDIA's manual for ibdiagnet. No source gives an adapter's tick. */
unsigned port_bytes_per_wait_tick(const Fabric *fabric, const Port *port)
{
    enum {
        SWITCH_X = 0xC738,
        SWITCH_IB = 0xCB20,
        SWITCH_IB_2 = 0xCF08,
        QUANTUM = 0xD2F0,
        QUANTUM_2 = 0xD2F2,
        QUANTUM_3 = 0xD2F4
    };
    switch (port_on_switch(fabric, port) ? port_node(fabric, port)->device_id : 0) {
    case SWITCH_X:
    case SWITCH_IB:
    case SWITCH_IB_2: return 32U * link_rate(fabric, port).lanes;
    case QUANTUM:
    case QUANTUM_2:
    case QUANTUM_3: return 8;
    default: return 0;
    }
}
