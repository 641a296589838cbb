#include "report/postmortem_view.h"

const char *const history_table_names[TABLE_ALL] = {
    [TABLE_TIMELINE] = "timeline", [TABLE_INCIDENTS] = "incidents", [TABLE_OUTAGES] = "outages",
    [TABLE_MASTERS] = "masters",   [TABLE_FLAPPING] = "flapping",   [TABLE_SOURCES] = "sources",
};

static void tell_stories(HistoryView *view, const LidPlan *plan)
{
    const History *history = view->history;
    ARRAY_EACH (const Incident, incident, history->incidents) {
        const uint32_t number = (uint32_t)view->summaries.count + 1;
        const IncidentSummary summary = {incident,
                                         number,
                                         evidence_gather(history, incident, plan),
                                         outages_of(&view->outages, number),
                                         incident_spared_all_hosts(&history->timeline, incident),
                                         plan != NULL};
        ARRAY_PUSH(view->summaries, summary);
        json_array_append_new(view->summary_rows.objects, incident_json(&summary));
        view->is_whole &= !summary.evidence.damaged;
    }
}

static bool chooses_rows(const TableQuery *query)
{
    return query->match.count || query->where.count || query->has_limit;
}

static void mark_chosen_events(HistoryView *view)
{
    const Table *shown = &view->shown[TABLE_TIMELINE].table;
    view->is_chosen = NEW(bool, view->history->timeline.count);
    for (size_t row = 0; row < shown->row_count; row++)
        view->is_chosen[history_view_index(view, TABLE_TIMELINE, row)] = true;
}

static bool has_chosen_event(const HistoryView *view, const Incident *incident)
{
    bool has_one = false;
    for (size_t i = incident->first; i < incident->end; i++)
        has_one |= view->is_chosen[i];
    return has_one;
}

static void keep_incidents_of_chosen_events(HistoryView *view)
{
    Table *incidents = &view->shown[TABLE_INCIDENTS].table,
          *outages = &view->shown[TABLE_OUTAGES].table;
    Indices kept = {0};
    ARRAY_EACH (const IncidentSummary, summary, view->summaries)
        if (has_chosen_event(view, summary->incident))
            ARRAY_PUSH(incidents->ids, summary->number - 1);
    incidents->row_count = incidents->ids.count;
    for (size_t row = 0; row < outages->row_count; row++) {
        const uint32_t index = (uint32_t)history_view_index(view, TABLE_OUTAGES, row);
        if (has_chosen_event(
                view, view->summaries.items[view->outages.items[index].incident - 1].incident))
            ARRAY_PUSH(kept, index);
    }
    ARRAY_FREE(outages->ids);
    outages->ids = kept;
    outages->row_count = kept.count;
}

static bool select_rows(HistoryView *view, Error *error)
{
    const HistoryTable queried = view->wanted == TABLE_ALL ? TABLE_TIMELINE : view->wanted;
    const TableQuery none = {0}, by_name = {.match = view->query->match};
    for (HistoryTable table = 0; table < TABLE_ALL; table++) {
        const bool is_by_name = table == TABLE_OUTAGES || table == TABLE_FLAPPING;
        if (!table_select(&view->whole[table],
                          table == queried ? view->query
                          : is_by_name     ? &by_name
                                           : &none,
                          &view->shown[table], error))
            return false;
    }
    mark_chosen_events(view);
    if (view->wanted == TABLE_ALL && chooses_rows(view->query))
        keep_incidents_of_chosen_events(view);
    return true;
}

bool history_view_make(HistoryView *view, const History *history, HistoryTable wanted,
                       const TableQuery *query, const LidPlan *plan, Error *error)
{
    *view = (HistoryView){history,
                          wanted,
                          query,
                          .is_whole = true,
                          .outages = outages_find(&history->timeline, &history->incidents),
                          .flapping = timeline_flapping_links(&history->timeline, history->window),
                          .sources = source_rows(history)};
    const Incident nothing = {0};
    const IncidentSummary blank = {.incident = &nothing};
    view->whole[TABLE_INCIDENTS] = objects_table(history_table_names[TABLE_INCIDENTS],
                                                 incident_json(&blank), &view->summary_rows);
    if (wanted == TABLE_ALL || wanted == TABLE_INCIDENTS)
        tell_stories(view, plan);
    view->whole[TABLE_INCIDENTS].row_count = view->summaries.count;
    view->whole[TABLE_TIMELINE] = timeline_table(history);
    view->whole[TABLE_OUTAGES] = outages_table(&view->outages);
    view->whole[TABLE_MASTERS] = masters_table(history);
    view->whole[TABLE_FLAPPING] = flapping_table(&view->flapping);
    view->whole[TABLE_SOURCES] = sources_table(&view->sources);
    return select_rows(view, error);
}

void history_view_free(HistoryView *view)
{
    for (HistoryTable table = 0; table < TABLE_ALL; table++)
        table_free(&view->shown[table].table);
    ARRAY_EACH (IncidentSummary, summary, view->summaries)
        evidence_free(&summary->evidence);
    ARRAY_FREE(view->summaries);
    object_rows_free(&view->summary_rows);
    outages_free(&view->outages);
    ARRAY_FREE(view->flapping);
    ARRAY_FREE(view->sources);
    free(view->is_chosen);
}

size_t history_view_index(const HistoryView *view, HistoryTable table, size_t row)
{
    const Indices *ids = &view->shown[table].table.ids;
    return ids->count ? ids->items[row] : row;
}

Window history_span(const History *history)
{
    Window span = {INT64_MAX, INT64_MIN};
    ARRAY_EACH (const Recorded, recording, history->recordings)
        if (recording->events)
            span = (Window){MIN(span.since, recording->first), MAX(span.until, recording->last)};
    ARRAY_EACH (const LogFile, file, history->logs.files)
        if (file->first)
            span = (Window){MIN(span.since, file->first), MAX(span.until, file->last)};
    return span;
}
