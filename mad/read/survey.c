#include "mad/read/survey.h"

#include "mad/discover/agent.h"
#include "mad/read/membership.h"
#include "mad/read/reach.h"
#include "topo/model/builder.h"
#include "topo/parts/firmware.h"

#define TRIES 3
#define ONLY_TRY_TIMEOUT_MS 1000
#define SILENCES_MAX 3
/* Hosts hang of their own accord, so among adapters one more may be silent for so many that are
 * not. */
#define ADAPTERS_PER_SILENCE 100
#define STATUS_NO_SUCH_REGISTER 0x14

struct DeviceModel {
    SurveyTarget *first, *end;
    unsigned silences[MAD_CLASS_COUNT];
    bool is_stopped[MAD_CLASS_COUNT];
    unsigned answering; /* nodes that have answered anything */

    /* For the kind of query in hand. */
    SurveyTarget *next;
    unsigned active;
    bool has_replied;
};

static uint64_t model_key(const SurveyTarget *target)
{
    const NodeInfo *info = &target->agent->info;
    return (uint64_t)info->vendor_id << 24 | (uint64_t)info->device_id << 8 | info->type;
}

static bool runs_an_sm(const SurveyTarget *target)
{
    return agent_port(target->agent, agent_endpoint(target->agent))->is_sm;
}

/* Within a model the order is scattered, so that one dead rack does not speak for all. A query is
 * not tried out on a subnet manager's node. */
static int compare_targets(const void *left, const void *right)
{
    const SurveyTarget *a = left, *b = right;
    if (model_key(a) != model_key(b))
        return ORDER(model_key(a), model_key(b));
    if (runs_an_sm(a) != runs_an_sm(b))
        return ORDER(runs_an_sm(a), runs_an_sm(b));
    return ORDER(hash_mix(a->agent->info.port_guid), hash_mix(b->agent->info.port_guid));
}

void survey_add(Survey *survey, Agent *agent)
{
    ARRAY_PUSH(survey->targets, (SurveyTarget){.agent = agent,
                                               .notes = mem_zeroed(1, survey->notes_size),
                                               .survey = survey});
}

static void group_by_model(Survey *survey)
{
    ARRAY_SORT(survey->targets, compare_targets);
    ARRAY_EACH (SurveyTarget, target, survey->targets) {
        if (!survey->models.count ||
            model_key(ARRAY_LAST(survey->models).first) != model_key(target))
            ARRAY_PUSH(survey->models, (DeviceModel){.first = target});
        ARRAY_LAST(survey->models).end = target + 1;
    }
    ARRAY_EACH (DeviceModel, model, survey->models)
        for (SurveyTarget *target = model->first; target < model->end; target++)
            target->model = model;
}

static bool is_owed(const SurveyTarget *target)
{
    const SurveyQuery *query_kind = target->survey->query_kind;
    return !query_kind->has_other_way || !query_kind->has_other_way(target);
}

/* As it bears on the kind of query in hand. */
static VsKey vs_key_of(const SurveyTarget *target)
{
    const Agent *agent = target->agent;
    return target->survey->query_kind->mad_class == MAD_VENDOR
               ? node_firmware(agent->explorer->fabric, agent_node(agent))->vs_key
               : VS_KEY_NOT_ANNOUNCED;
}

static void suspect_vs_key(const DeviceModel *model)
{
    for (const SurveyTarget *target = model->first; target < model->end; target++)
        firmware_edit(target->agent->explorer->fabric, agent_node(target->agent))->vs_key =
            VS_KEY_SUSPECTED;
}

/* It is asked no more in this class. Whether silence is a hole shows only in the end. */
static void miss(SurveyTarget *target, HoleCause cause)
{
    const MadClass mad_class = target->survey->query_kind->mad_class;
    target->missed[mad_class] = true;
    target->cause[mad_class] = (uint8_t)cause;
    if (!is_owed(target))
        return;
    if (mad_class != MAD_SMP && membership_bars(target->agent))
        membership_fault(target->agent, target->survey->hole);
    else if ((cause == CAUSE_SILENT || cause == CAUSE_LIMIT) &&
             vs_key_of(target) == VS_KEY_SUSPECTED)
        target->missed_needs_key = true;
    else if (cause == CAUSE_SILENT)
        target->missed_no_answer = true;
    else if (cause == CAUSE_LIMIT)
        target->missed_not_asked = true;
    else
        agent_fault(target->agent, target->survey->hole, cause, agent_endpoint(target->agent));
}

static void note_silence(SurveyTarget *target)
{
    DeviceModel *model = target->model;
    const MadClass mad_class = target->survey->query_kind->mad_class;
    const unsigned allowance =
        agent_is_switch(target->agent) ? 0 : model->answering / ADAPTERS_PER_SILENCE;
    model->is_stopped[mad_class] |= ++model->silences[mad_class] >= SILENCES_MAX + allowance;
    if (vs_key_of(target) == VS_KEY_SUPPORTED)
        suspect_vs_key(model);
    miss(target, CAUSE_SILENT);
}

static bool may_be_asked(const Query *query)
{
    const SurveyTarget *target = query->context;
    const MadClass mad_class = query->request.mad_class;
    const bool is_unproven = target->model->silences[mad_class] && !target->model->has_replied;
    return !target->model->is_stopped[mad_class] && !(is_unproven && runs_an_sm(target)) &&
           vs_key_of(target) != VS_KEY_SUSPECTED && !agent_is_cut_off(target->agent) &&
           (mad_class == MAD_SMP || !membership_bars(target->agent));
}

static QueryDone on_reply;

static bool build_request(const SurveyTarget *target, MadRequest *request)
{
    const SurveyQuery *kind = target->survey->query_kind;
    request->attribute = kind->attribute;
    request->modifier = kind->modifier + (kind->mad_class == MAD_SMP ? target->index : 0);
    request->payload[PMA_PORT_SELECT] = kind->mad_class == MAD_PMA ? (uint8_t)target->index : 0;
    return kind->applies(target) && (!kind->build || kind->build(target, request));
}

/* Sends the target's next query. False if it has none. */
static bool advance(SurveyTarget *target)
{
    const SurveyQuery *query_kind = target->survey->query_kind;
    const MadClass mad_class = query_kind->mad_class;
    Agent *agent = target->agent;
    Query query = mad_class == MAD_SMP ? agent_query(agent, 0, 0, on_reply)
                                       : lid_query(agent, mad_class, 0, 0, on_reply);
    const unsigned last = query_kind->indices_per_port * agent->info.port_count;
    while (target->index <= last && !build_request(target, &query.request))
        target->index++;
    if (target->index > last)
        return false;
    if (target->missed[mad_class]) {
        miss(target, target->cause[mad_class]);
        return false;
    }
    query.kind = QUERY_DOUBTFUL;
    query.is_alone = true;
    query.tries = vs_key_of(target) ? 1 : TRIES;
    query.timeout_ms = MAX(query_kind->timeout_ms, vs_key_of(target) ? ONLY_TRY_TIMEOUT_MS : 0U);
    query.wanted = may_be_asked;
    query.context = target;
    engine_submit(agent->explorer->engine, &query);
    return true;
}

static void admit(DeviceModel *model)
{
    while (model->next < model->end && (model->has_replied || !model->active)) {
        SurveyTarget *target = model->next++;
        target->index = target->survey->query_kind->indices_per_port ? 1 : 0;
        target->knows_kind = false;
        if (advance(target))
            model->active++;
        else
            target->survey->explorer->progress->done++;
    }
}

static void take_answer(SurveyTarget *target, const uint8_t *data)
{
    const SurveyQuery *query_kind = target->survey->query_kind;
    target->model->answering += !target->has_answered;
    target->has_answered = target->knows_kind = true;
    if (!query_kind->take(target, data))
        miss(target, CAUSE_NONSENSE);
}

/* Returns whether to go on to its next index. A register may fail for one port alone. */
static bool take_refusal(SurveyTarget *target, const Reply *reply)
{
    const SurveyQuery *query_kind = target->survey->query_kind;
    const unsigned code = reply->status & STATUS_CODE;
    if (reply_is_unsupported(reply) || code == STATUS_NO_SUCH_REGISTER)
        return target->knows_kind;
    if (code == STATUS_BAD_VALUE) /* that is: not for this index */
        return true;
    if (!query_kind->build || (reply->status & STATUS_BUSY))
        miss(target, CAUSE_REFUSED);
    else if (!query_kind->is_sparse)
        agent_fault(target->agent, target->survey->hole, CAUSE_REFUSED, (uint8_t)target->index);
    return !target->missed[query_kind->mad_class];
}

/* The same, for any outcome. */
static bool take_reply(SurveyTarget *target, const Reply *reply)
{
    const MadClass mad_class = target->survey->query_kind->mad_class;
    if (mad_class != MAD_SMP)
        membership_note(target->agent, reply);
    if (reply->outcome == OUTCOME_SKIPPED) {
        miss(target, agent_is_cut_off(target->agent) ? CAUSE_CHANGED : CAUSE_LIMIT);
        return false;
    }
    if (reply->outcome == OUTCOME_SILENT) {
        note_silence(target);
        return false;
    }
    target->model->has_replied = true;
    if (mad_class == MAD_SMP)
        agent_heard(target->agent, reply);
    if (reply->outcome != OUTCOME_ANSWERED)
        return take_refusal(target, reply);
    take_answer(target, reply->data);
    return !target->missed[mad_class];
}

static void on_reply(const Query *query, const Reply *reply)
{
    SurveyTarget *target = query->context;
    const bool goes_on = take_reply(target, reply);
    target->index++;
    if (!goes_on || !advance(target)) {
        target->model->active--;
        target->survey->explorer->progress->done++;
    }
    admit(target->model);
}

static void note_model_hole(const Survey *survey, const DeviceModel *model, size_t nodes,
                            const char *reason)
{
    if (!nodes)
        return;
    const Label note =
        label("%s%s with device ID 0x%04x: %s", survey->hole->subject, counted(nodes, "node").text,
              model->first->agent->info.device_id, reason);
    fabric_add_noted_hole(survey->explorer->fabric, survey->hole, CAUSE_SILENT, NONE, 0, note.text);
}

static void note_silent_holes(const Survey *survey, const DeviceModel *model)
{
    size_t spared = 0, locked = 0;
    for (const SurveyTarget *target = model->first; target < model->end; target++) {
        if (target->missed_no_answer)
            agent_fault(target->agent, survey->hole, CAUSE_SILENT, agent_endpoint(target->agent));
        else
            spared += target->missed_not_asked;
        locked += target->missed_needs_key;
    }
    note_model_hole(survey, model, spared,
                    "not asked further, after others of that model gave no answer");
    note_model_hole(survey, model, locked,
                    "not asked further, after one gave no answer; " VS_KEY_REASON);
}

static void rule_out_unreachable(SurveyTarget *target)
{
    Agent *agent = target->agent;
    if (!lid_is_unreachable(agent->explorer->fabric, agent_port(agent, agent_endpoint(agent))))
        return;
    for (MadClass mad_class = 0; mad_class < MAD_CLASS_COUNT; mad_class++) {
        target->missed[mad_class] = mad_class != MAD_SMP;
        target->cause[mad_class] = CAUSE_UNREACHABLE;
    }
}

bool survey_run(Survey *survey, const SurveyQuery *queries, size_t count)
{
    if (!membership_read(survey->explorer))
        return false;
    group_by_model(survey);
    ARRAY_EACH (SurveyTarget, target, survey->targets)
        rule_out_unreachable(target);
    survey->explorer->progress->total += (unsigned)(count * survey->targets.count);
    for (survey->query_kind = queries; survey->query_kind < queries + count; survey->query_kind++) {
        if (survey->query_kind->prepare && !survey->query_kind->prepare(survey))
            return false;
        ARRAY_EACH (DeviceModel, model, survey->models) {
            model->next = model->first;
            model->has_replied = false;
            admit(model);
        }
        if (!engine_run(survey->explorer->engine))
            return false;
    }
    ARRAY_EACH (const DeviceModel, model, survey->models)
        if (survey->is_announced || model->answering)
            note_silent_holes(survey, model);
    return true;
}

void survey_free(Survey *survey)
{
    ARRAY_EACH (SurveyTarget, target, survey->targets)
        free(target->notes);
    ARRAY_FREE(survey->targets);
    ARRAY_FREE(survey->models);
}
