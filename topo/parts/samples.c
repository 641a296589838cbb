#include "topo/parts/samples.h"

#define SPAN_PER_SLACK 20 /* so that a rate is right to 5% */
#define LINE_RATE_MARGIN 1.1
#define FASTEST_LINK_GBPS 2400 /* 12xXDR */

const Sample *fabric_samples(const Fabric *fabric)
{
    return part_data(fabric, PART_SAMPLES);
}

Sample *fabric_edit_samples(Fabric *fabric)
{
    return part_edit(fabric, &part_samples);
}

static double gbps_of(double bytes_per_second)
{
    return bytes_per_second * 8 / 1e9;
}

static bool is_believable(Counter counter, uint64_t before, uint64_t after, uint64_t longest_us,
                          Rate rate)
{
    if (after < before)
        return false;
    const double line = rate_is_known(rate) ? rate_data_gbps(rate) : FASTEST_LINK_GBPS;
    return (counter != COUNTER_XMIT_BYTES && counter != COUNTER_RCV_BYTES) ||
           gbps_of((double)(after - before) * 1e6) <= line * LINE_RATE_MARGIN * (double)longest_us;
}

/* Counters are cleared together, so one that fell casts doubt on its whole group: the others may
 * have passed their old values again. */
static bool compare_group(Sample *now, const Counters *after, const Sample *was,
                          const Counters *before, Rate rate, SampleGroup group)
{
    const Moment first = was->read[group], second = now->read[group];
    if (!first.at_us || second.at_us <= first.at_us)
        return true;
    const uint64_t span = second.at_us - first.at_us,
                   slack = (uint64_t)first.slack_us + second.slack_us;
    Counters growth = now->growth;
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
        if (sample_group(counter) != group || !counter_is_known(before, counter) ||
            !counter_is_known(after, counter))
            continue;
        if (!is_believable(counter, before->value[counter], after->value[counter], span + slack,
                           rate))
            return false;
        if (!counter_is_saturated(after, counter))
            counter_set(&growth, counter, counter_growth(before, after, counter), false);
        else if (!counter_is_saturated(before, counter))
            growth.saturated |= 1U << counter;
    }
    now->growth = growth;
    now->span_us[group] = slack * SPAN_PER_SLACK <= span ? span : 0;
    return true;
}

bool sample_compare(Sample *now, const Counters *after, const Sample *was, const Counters *before,
                    Rate rate)
{
    bool follows = true;
    for (SampleGroup group = 0; group < SAMPLE_GROUPS; group++)
        follows &= compare_group(now, after, was, before, rate, group);
    return follows;
}

static bool has_growth(const void *of_port)
{
    const Sample *sample = of_port;
    return sample->growth.known || sample->growth.saturated;
}

const Counters *port_growth(const Fabric *fabric, const Port *port)
{
    const Sample *all = fabric_samples(fabric);
    return all && has_growth(&all[port_id(fabric, port)]) ? &all[port_id(fabric, port)].growth
                                                          : NULL;
}

bool port_sample_seconds(const Fabric *fabric, const Port *port, Counter counter, double *seconds)
{
    if (!port_growth(fabric, port))
        return false;
    const uint64_t span =
        fabric_samples(fabric)[port_id(fabric, port)].span_us[sample_group(counter)];
    *seconds = (double)span / 1e6;
    return span;
}

static bool per_second(const Fabric *fabric, const Port *port, Counter counter, double *rate)
{
    const Counters *growth = port_growth(fabric, port);
    double seconds;
    if (!growth || !counter_is_known(growth, counter) ||
        !port_sample_seconds(fabric, port, counter, &seconds))
        return false;
    *rate = (double)growth->value[counter] / seconds;
    return true;
}

static bool data_gbps(const Fabric *fabric, const Port *port, Counter counter, double *gbps)
{
    double bytes;
    if (!per_second(fabric, port, counter, &bytes))
        return false;
    *gbps = gbps_of(bytes);
    return true;
}

bool port_xmit_gbps(const Fabric *fabric, const Port *port, double *gbps)
{
    return data_gbps(fabric, port, COUNTER_XMIT_BYTES, gbps);
}

bool port_rcv_gbps(const Fabric *fabric, const Port *port, double *gbps)
{
    return data_gbps(fabric, port, COUNTER_RCV_BYTES, gbps);
}

bool port_utilization(const Fabric *fabric, const Port *port, double *share)
{
    const Rate rate = link_rate(fabric, port);
    double out, in;
    if (!rate_is_known(rate) || !port_xmit_gbps(fabric, port, &out) ||
        !port_rcv_gbps(fabric, port, &in))
        return false;
    *share = MIN(MAX(out, in) / rate_data_gbps(rate), 1);
    return true;
}

bool port_wait_per_second(const Fabric *fabric, const Port *port, double *ticks)
{
    return per_second(fabric, port, COUNTER_XMIT_WAIT, ticks);
}

bool port_new_errors(const Fabric *fabric, const Port *port, uint64_t *count)
{
    const uint32_t errors = (1U << ERROR_COUNTER_COUNT) - 1;
    const Counters *growth = port_growth(fabric, port);
    if (!growth)
        return false;
    *count = MIN(counters_error_total(growth), (uint64_t)INT64_MAX);
    return *count || (growth->known & errors) == errors;
}

static void code_sample(Codec *codec, void *of_port)
{
    Sample *sample = of_port;
    for (SampleGroup group = 0; group < SAMPLE_GROUPS; group++)
        codec_u64(codec, &sample->span_us[group]);
    code_counters(codec, &sample->growth);
}

const PartKind part_samples = {
    .bit = PART_SAMPLES,
    .key = "samples",
    .noun = "second sample of the counters",
    .use = READ_WITH_NAME,
    .needs = PART_TRAFFIC,
    .size_per_port = sizeof(Sample),
    .tag = 14,
    .tag_count = 1,
    .is_stored = has_growth,
    .code = code_sample,
};

bool port_wait_share(const Fabric *fabric, const Port *port, double *share)
{
    const double link_bytes = rate_data_gbps(link_rate(fabric, port)) * 1e9 / 8;
    const unsigned bytes = port_bytes_per_wait_tick(fabric, port);
    double ticks;
    if (!bytes || link_bytes == 0 || !port_wait_per_second(fabric, port, &ticks))
        return false;
    *share = MIN(ticks * bytes / link_bytes, 1);
    return true;
}
