#include "analysis/log/digest.h"

#include "analysis/log/error_bursts.h"
#include "analysis/log/presence.h"
#include "analysis/log/traps.h"
#include "analysis/log/writers.h"

typedef struct {
    EventBuilder builder;
    Lids *lids;
    MasterTracker *tracker;
    Presence presence;
    Traps traps;
    Bursts bursts;
} Readers;

static void survey(void *context, const LogEntry *entry)
{
    Readers *readers = context;
    master_tracker_take(readers->tracker, entry);
    lids_survey(readers->lids, entry);
    sm_status_advance(sm_status_of(&readers->builder, entry), entry);
}

static void follow(void *context, const LogEntry *entry)
{
    Readers *readers = context;
    const FactKind kind = entry->kind;
    lids_follow(readers->lids, entry);
    traps_take(&readers->traps, entry);
    if ((kind == FACT_LEFT || kind == FACT_CAME) && presence_take(&readers->presence, entry))
        traps_explain(&readers->traps, entry->kept->fact.guid);
    if ((kind == FACT_ERROR || kind == FACT_MISS) && !is_missed_poll(&readers->builder, entry))
        bursts_take(&readers->bursts, entry);
    if (kind == FACT_ENGINE)
        bursts_note_engine(&readers->bursts, entry);
    if (kind == FACT_PORT_DOWN)
        bursts_blame_own_port(&readers->bursts, entry);
    sm_status_advance(sm_status_of(&readers->builder, entry), entry);
}

static void replay(Readers *readers, LogEntryHandler *handler)
{
    const Logs *logs = readers->builder.logs;
    for (size_t i = 0; i < logs->writers.count; i++)
        readers->builder.statuses[i] = (SmStatus){.state = SM_UNKNOWN};
    logs_replay(logs, handler, readers);
}

static char *name_writers(const Logs *logs, const NameResolver *resolver, uint32_t file)
{
    Text names = {0};
    AUTO(map_free) Map named = {0};
    ARRAY_EACH (const Stream, stream, logs->streams) {
        const Writer *writer = &logs->writers.items[stream->writer];
        if (stream->file != file || map_tally(&named, stream->writer) > 1 ||
            !(writer->port_guid || *logs->streams.items[writer->stream].host))
            continue;
        text_separate(&names, ", ");
        text_add(&names, "%s%s", writer_name(logs, resolver, stream->writer).text,
                 writer->is_inferred ? " (inferred)" : "");
    }
    return names.length ? text_release(&names) : NULL;
}

static void learn_nodes(NameResolver *resolver, const Logs *logs)
{
    ARRAY_EACH (const KeptFact, kept, logs->facts) {
        if (kept->fact.guid && *kept->name)
            name_map_add(&resolver->logged, kept->fact.guid, kept->name);
        if (kept->fact.guid && (kept->fact.kind == FACT_TRAP || kept->fact.kind == FACT_LINK))
            map_put(&resolver->switches, kept->fact.guid, true);
    }
}

/* By writer. The caller frees it. */
static bool *find_who_discovers_first(const Logs *logs)
{
    bool *found = NEW(bool, logs->writers.count);
    AUTO_FREE Millis *first = NEW(Millis, logs->writers.count);
    ARRAY_EACH (const Stream, stream, logs->streams) {
        ARRAY_EACH (const StoredEntry, stored, stream->entries) {
            const FactKind kind = entry_fact(logs, stored)->fact.kind;
            if (kind > FACT_EXITING && kind != FACT_SUBNET_UP)
                continue;
            if (!first[stream->writer] || stored->time < first[stream->writer]) {
                first[stream->writer] = stored->time;
                found[stream->writer] = kind == FACT_DISCOVERING;
            }
            break;
        }
    }
    return found;
}

LogDigest logs_digest(Logs *logs, const NameResolver *fabrics, Window window, Strings *notes)
{
    LogDigest digest = {0};
    NameResolver with_logged = *fabrics;
    const NameResolver *resolver = &with_logged;
    learn_nodes(&with_logged, logs);
    writers_identify(logs, resolver);
    presence_drop_blind_sweeps(logs);
    Readers readers = {.builder = {logs, resolver, window, &digest.events, notes,
                                   .statuses = NEW(SmStatus, logs->writers.count),
                                   .discovers_first = find_who_discovers_first(logs)}};
    EventBuilder *builder = &readers.builder;
    readers.lids = lids_create(builder);
    readers.tracker = master_tracker_create(builder);
    replay(&readers, survey);
    digest.terms = master_tracker_finish(readers.tracker);

    readers.presence = (Presence){.builder = builder};
    readers.traps = traps_make(builder, readers.lids);
    readers.bursts = (Bursts){builder, .lids = readers.lids};
    replay(&readers, follow);
    presence_finish(&readers.presence);
    traps_finish(&readers.traps);
    bursts_finish(&readers.bursts);
    lids_destroy(readers.lids);
    free(builder->statuses);
    free(builder->discovers_first);

    for (uint32_t file = 0; file < logs->files.count; file++)
        ARRAY_PUSH(digest.writers, name_writers(logs, resolver, file));
    logs_drop_entries(logs);
    timeline_sort(&digest.events);
    presence_group(&digest.events, resolver);
    presence_mark_lost_switches(&digest.events, resolver);
    name_map_free(&with_logged.logged);
    map_free(&with_logged.switches);
    digest.is_whole = !builder->left_out;
    if (builder->left_out)
        strings_add(notes,
                    "the logs give more than the limit of %s events or %s changes of "
                    "master; some from %s on are left out, and --since shows them",
                    grouped_digits(LIMIT_LOG_EVENTS).text, grouped_digits(LIMIT_LOG_TERMS).text,
                    time_label(builder->first_left_out).text);
    return digest;
}

void log_digest_free(LogDigest *digest)
{
    timeline_free(&digest->events);
    ARRAY_EACH (const MasterTerm, term, digest->terms)
        free(term->name);
    ARRAY_FREE(digest->terms);
    strings_free(&digest->writers);
}
