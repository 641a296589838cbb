#include "mad/read/pma.h"

#include "mad/discover/agent.h"

#define SILENCES_BEFORE_GIVING_UP 32

enum { HAS_EXTENDED = 1, HAS_EXTENDED_ERRORS = 2, HAS_XMIT_WAIT = 4 };

void silent_run_note(SilentRun *run, const Reply *reply)
{
    if (reply->outcome == OUTCOME_SILENT)
        run->length += reply->answered_at > reply->asked_at;
    else if (reply->outcome != OUTCOME_SKIPPED)
        run->length = 0;
}

bool silent_run_is_hopeless(const SilentRun *run)
{
    return run->length >= SILENCES_BEFORE_GIVING_UP;
}

uint16_t pma_error_attribute(PmaCapabilities capabilities)
{
    return capabilities.extended_errors ? PMA_COUNTERS_EXTENDED : PMA_COUNTERS;
}

bool pma_absorb(const Query *query, const Reply *reply, PmaCapabilities capabilities,
                Counters *counters, Sample *sample)
{
    if (reply->outcome != OUTCOME_ANSWERED ||
        decode_port_select(reply->data) != query->request.payload[PMA_PORT_SELECT])
        return false;
    const bool is_extended = query->request.attribute == PMA_COUNTERS_EXTENDED;
    (is_extended ? decode_extended_counters : decode_counters)(reply->data, capabilities, counters);
    const uint64_t slack = (reply->answered_at - reply->last_asked_at) / 2;
    const Moment moment = {reply->answered_at - slack, (uint32_t)MIN(slack, UINT32_MAX)};
    if (is_extended == capabilities.extended_errors)
        sample->read[SAMPLE_ERRORS] = moment;
    if (is_extended == capabilities.extended)
        sample->read[SAMPLE_TRAFFIC] = moment;
    return true;
}

HoleCause pma_cause(const Reply *reply)
{
    return reply->outcome == OUTCOME_SKIPPED ? CAUSE_SILENT : cause_of(reply);
}

void pma_watch(Sample *sample, PmaCapabilities capabilities)
{
    sample->is_watched = true;
    sample->agent_features = (uint8_t)((capabilities.extended ? HAS_EXTENDED : 0) |
                                       (capabilities.extended_errors ? HAS_EXTENDED_ERRORS : 0) |
                                       (capabilities.xmit_wait ? HAS_XMIT_WAIT : 0));
}

PmaCapabilities pma_recall(const Sample *sample)
{
    return (PmaCapabilities){.extended = sample->agent_features & HAS_EXTENDED,
                             .extended_errors = sample->agent_features & HAS_EXTENDED_ERRORS,
                             .xmit_wait = sample->agent_features & HAS_XMIT_WAIT};
}
