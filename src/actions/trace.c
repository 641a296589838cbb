/* --trace: the route there and back. */
#include "src/cli/action.h"

#include "report/trace.h"
#include "src/actions/selecting.h"

typedef struct {
    const char *from_text, *to_text;
    EndPairs pairs;
} TraceState;

static bool validate(const Run *run, Error *error)
{
    const TraceState *trace_state = run->state;
    return (trace_state->from_text && trace_state->to_text) ||
           FAIL(error, "--trace FROM and --to TO go together");
}

static void add_needs(const Run *run, ScanNeeds *needs)
{
    const TraceState *trace_state = run->state;
    needs->request.trace_from = trace_state->from_text;
    needs->request.trace_to = trace_state->to_text;
    needs->request.may_be_partial = needs->is_alone;
}

static ExitStatus find_ends(Run *run, Error *error)
{
    TraceState *trace_state = run->state;
    const EndLookup result = trace_find_pairs(run->fabric, trace_state->from_text,
                                              trace_state->to_text, &trace_state->pairs, error);
    return result == END_FOUND       ? EXIT_DONE
           : result == END_NOT_FOUND ? status_of_not_found(run->fabric, error)
                                     : EXIT_USAGE;
}

static void run_trace(Run *run)
{
    const EndPairs *pairs = &((const TraceState *)run->state)->pairs;
    AUTO_FREE TracedRails rails = {.pairs = pairs};
    run->found |= pairs->unpaired.count != 0;
    ARRAY_EACH (const EndPair, ends, *pairs) {
        const Rail rail = {*ends, trace_route(run->fabric, ends->from.port, ends->to.lid),
                           trace_route(run->fabric, ends->to.port, ends->from.lid)};
        const bool is_unknown = rail.there.fate == FATE_UNKNOWN || rail.back.fate == FATE_UNKNOWN;
        run->needed |= PART_TOPOLOGY | (is_unknown ? PART_ROUTES : 0U);
        run->found |= trace_is_broken(&rail.there) || trace_is_broken(&rail.back);
        run->incomplete |= is_unknown;
        ARRAY_PUSH(rails, rail);
    }
    report_rails(&run->output, run->fabric, &rails);
    ARRAY_EACH (Rail, rail, rails) {
        trace_free(&rail->there);
        trace_free(&rail->back);
    }
}

static void free_state(void *state)
{
    end_pairs_free(&((TraceState *)state)->pairs);
}

static const Option rows[] = {
    {"trace", 0, "FROM", SECTION_ACTIONS, set_text, offsetof(TraceState, from_text),
     .help = "the route in both directions, by name, LID or GUID"},
    {"to", 0, "TO", SECTION_ACTIONS, set_text, offsetof(TraceState, to_text),
     .help = "the other end for --trace"},
    {0},
};

const Action action_trace = {
    .options = rows,
    .traits = ACTION_SCANS | ACTION_REPORTS | ACTION_TAKES_AUDIT_FILES,
    .site_use = site_use_map,
    .state_size = sizeof(TraceState),
    .validate = validate,
    .add_needs = add_needs,
    .prepare = find_ends,
    .run = run_trace,
    .free = free_state,
};
