#include "report/postmortem_tables.h"

#include "analysis/table/columns.h"

static bool open_event(Row *row)
{
    const Event *event = row->item;
    return !event_is_housekeeping(event) &&
           window_holds(*(const Window *)row->table->data, event->time);
}

static GETTER(get_event_name)
{
    return cell_label(row, label("%s", ((const Event *)row->item)->name));
}

static GETTER(get_event_hosts)
{
    const Event *event = row->item;
    return event->hosts.count ? cell_hosts(&event->hosts) : cell_text(NULL);
}

Table timeline_table(const History *history)
{
    static const Column columns[] = {
        {"time", "TIME", TIME_FIELD(Event, time)},
        {"event", "EVENT", FIELD(Event, kind), .name_of = event_kind_name},
        {"guid", NULL, GUID_FIELD(Event, guid), .names_nodes = true},
        {"name", NULL, .get = get_event_name, .names_nodes = true},
        {"detail", "DETAIL", FIELD(Event, detail), .names_nodes = true},
        {"since", NULL, TIME_FIELD(Event, since)},
        {"snapshot", NULL, FIELD(Event, snapshot)},
        {"source", NULL, FIELD(Event, source)},
        {"count", NULL, FIELD(Event, count)},
        {"hosts", NULL, .get = get_event_hosts, .names_nodes = true},
    };
    return (Table){"timeline", TABLE_COLUMNS(columns), TABLE_ITEMS(history->timeline),
                   .data = &history->window, .open_row = open_event};
}

enum { FROM, UNTIL };

static GETTER(get_outage_hosts)
{
    return cell_hosts(&((const Outage *)row->item)->hosts);
}

static GETTER(get_outage_end)
{
    const Outage *outage = row->item;
    const Event *event = argument == FROM ? outage->began : outage->ended;
    return event ? cell_label(row, time_label(event->time)) : cell_text(NULL);
}

enum { SHORTEST, LONGEST };

static GETTER(get_outage_seconds)
{
    const Outage *outage = row->item;
    if (!outage->ended)
        return cell_text(NULL);
    const Millis span =
        (argument == SHORTEST ? shortest_between : longest_between)(outage->began, outage->ended);
    return cell_shown_as(row, cell_real_if(true, (double)span / 1000), duration_label(span));
}

Table outages_table(const Outages *outages)
{
    static const Column columns[] = {
        {"incident", "INCIDENT", FIELD(Outage, incident)},
        {"reason", "REASON", FIELD(Outage, reason), .name_of = outage_reason_name},
        {"from", "FROM", get_outage_end, .argument = FROM},
        {"until", "UNTIL", get_outage_end, .argument = UNTIL},
        {"seconds_min", "AT LEAST", get_outage_seconds, .argument = SHORTEST},
        {"seconds_max", "AT MOST", get_outage_seconds, .argument = LONGEST},
        {"hosts", "HOSTS", get_outage_hosts, .names_nodes = true},
    };
    return (Table){"outages", TABLE_COLUMNS(columns), TABLE_ITEMS(*outages)};
}

static GETTER(get_term_end)
{
    const MasterTerm *term = row->item;
    const Label time = time_label(argument == FROM ? term->from : term->until);
    const bool is_exact = argument == FROM ? term->began : term->ended;
    return cell_shown_as(row, cell_label(row, time),
                         label("%s%s", time.text,
                               is_exact           ? ""
                               : argument == FROM ? " or earlier"
                                                  : " or later"));
}

Table masters_table(const History *history)
{
    static const Column columns[] = {
        {"name", "MASTER", FIELD(MasterTerm, name), .names_nodes = true},
        {"guid", NULL, GUID_FIELD(MasterTerm, guid), .names_nodes = true},
        {"from", "FROM", get_term_end, .argument = FROM},
        {"until", "UNTIL", get_term_end, .argument = UNTIL},
        {"began", NULL, FIELD(MasterTerm, began)},
        {"ended", NULL, FIELD(MasterTerm, ended)},
        {"source", NULL, FIELD(MasterTerm, source)},
    };
    return (Table){"masters", TABLE_COLUMNS(columns), TABLE_ITEMS(history->digest.terms)};
}

Table flapping_table(const FlappingLinks *flapping)
{
    static const Column columns[] = {
        {"downs", "DOWNS", FIELD(FlappingLink, downs)},
        {"name", "FLAPPING LINK", FIELD(FlappingLink, name), .names_nodes = true},
        {"guid", NULL, GUID_FIELD(FlappingLink, guid), .names_nodes = true},
        {"peer_guid", NULL, GUID_FIELD(FlappingLink, peer_guid), .names_nodes = true},
        {"first", "FROM", TIME_FIELD(FlappingLink, first)},
        {"last", NULL, TIME_FIELD(FlappingLink, last)},
    };
    return (Table){"flapping", TABLE_COLUMNS(columns), TABLE_ITEMS(*flapping)};
}

SourceRows source_rows(const History *history)
{
    SourceRows rows = {0};
    ARRAY_EACH (const Recorded, recording, history->recordings)
        ARRAY_PUSH(rows, (SourceRow){recording->name, "recording", NULL, recording->first,
                                     recording->last, recording->events + recording->damaged,
                                     recording->damaged, .routine = -1});
    ARRAY_EACH (const LogFile, file, history->logs.files)
        ARRAY_PUSH(rows,
                   (SourceRow){file->name, "log",
                               history->digest.writers.items[file - history->logs.files.items],
                               file->first, file->last, file->lines, file->unknown,
                               (int64_t)file->routine, file->clock});
    return rows;
}

Table sources_table(const SourceRows *rows)
{
    static const Column columns[] = {
        {"path", "SOURCE", FIELD(SourceRow, path)},
        {"kind", "KIND", FIELD(SourceRow, kind)},
        {"sm", "SM", FIELD(SourceRow, writer), .names_nodes = true},
        {"first", "FIRST", TIME_FIELD(SourceRow, first)},
        {"last", "LAST", TIME_FIELD(SourceRow, last)},
        {"lines", "LINES", FIELD(SourceRow, lines)},
        {"unknown_lines", "UNKNOWN", FIELD(SourceRow, unknown)},
        {"routine_messages", NULL, FIELD(SourceRow, routine)},
        {"clock", "CLOCK", FIELD(SourceRow, clock)},
    };
    return (Table){"sources", TABLE_COLUMNS(columns), TABLE_ITEMS(*rows)};
}

static GETTER(get_member)
{
    ObjectRows *rows = (ObjectRows *)row->table->data;
    const json_t *value = json_object_get(json_array_get(rows->objects, row->index),
                                          rows->columns.items[argument].key);
    if (json_is_integer(value))
        return cell_number((uint64_t)json_integer_value(value));
    if (json_is_real(value))
        return cell_real_if(true, json_real_value(value));
    if (!json_is_array(value))
        return cell_text(json_string_value(value));
    text_free(&rows->joined);
    for (size_t i = 0; i < json_array_size(value); i++) {
        text_separate(&rows->joined, "; ");
        text_add(&rows->joined, "%s", json_string_value(json_array_get(value, i)));
    }
    return cell_text(text_of(&rows->joined));
}

Table objects_table(const char *key, json_t *model, ObjectRows *rows)
{
    *rows = (ObjectRows){json_array(), .model = model};
    for (void *at = json_object_iter(model); at; at = json_object_iter_next(model, at)) {
        const Column column = {json_object_iter_key(at), json_object_iter_key(at), get_member,
                               .argument = rows->columns.count, .names_nodes = true};
        ARRAY_PUSH(rows->columns, column);
    }
    return (Table){key, rows->columns.items, rows->columns.count, .data = rows};
}

void object_rows_free(ObjectRows *rows)
{
    json_decref(rows->objects);
    json_decref(rows->model);
    ARRAY_FREE(rows->columns);
    text_free(&rows->joined);
}
