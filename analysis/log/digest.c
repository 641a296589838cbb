#include "analysis/log/digest.h"

#include "analysis/log/presence.h"
#include "analysis/log/storms.h"
#include "analysis/log/traps.h"
#include "analysis/log/writers.h"

#include <string.h>

typedef struct {
    Teller teller;
    Lids *lids;
    Succession *succession;
    Presence presence;
    Traps traps;
    Storms storms;
} Readers;

static void survey(void *context, const Sighting *sighting)
{
    Readers *readers = context;
    succession_take(readers->succession, sighting);
    lids_survey(readers->lids, sighting);
    conduct_advance(conduct_of(&readers->teller, sighting), sighting);
}

static void follow(void *context, const Sighting *sighting)
{
    Readers *readers = context;
    const FactKind kind = sighting->kind;
    lids_follow(readers->lids, sighting);
    traps_take(&readers->traps, sighting);
    if ((kind == FACT_LEFT || kind == FACT_CAME) && presence_take(&readers->presence, sighting))
        traps_explain(&readers->traps, sighting->kept->fact.guid);
    if ((kind == FACT_ERROR || kind == FACT_MISS) && !is_missed_poll(&readers->teller, sighting))
        storms_take(&readers->storms, sighting);
    if (kind == FACT_PORT_DOWN)
        storms_blame_own_port(&readers->storms, sighting);
    conduct_advance(conduct_of(&readers->teller, sighting), sighting);
}

static void replay(Readers *readers, SightingHandler *handler)
{
    const Logs *logs = readers->teller.logs;
    for (size_t i = 0; i < logs->writers.count; i++)
        readers->teller.conducts[i] = (Conduct){.state = SM_UNKNOWN};
    logs_replay(logs, handler, readers);
}

static char *name_writers(const Logs *logs, const Atlas *atlas, uint32_t file)
{
    Text names = {0};
    Map named = {0};
    ARRAY_EACH (const Stream, stream, logs->streams) {
        const Writer *writer = &logs->writers.items[stream->writer];
        if (stream->file != file || map_tally(&named, stream->writer) > 1 ||
            !(writer->port_guid || *logs->streams.items[writer->stream].host))
            continue;
        text_separate(&names, ", ");
        text_add(&names, "%s%s", writer_name(logs, atlas, stream->writer).text,
                 writer->is_inferred ? " (inferred)" : "");
    }
    map_free(&named);
    return names.length ? text_release(&names) : NULL;
}

LogDigest logs_digest(Logs *logs, const Atlas *atlas, Window window, Strings *notes)
{
    LogDigest digest = {0};
    writers_identify(logs, atlas);
    presence_drop_blind_sweeps(logs);
    Readers readers = {.teller = {logs, atlas, window, &digest.events, notes,
                                  .conducts = NEW(Conduct, logs->writers.count)}};
    Teller *teller = &readers.teller;
    readers.lids = lids_create(teller);
    readers.succession = succession_create(teller);
    replay(&readers, survey);
    digest.reigns = succession_finish(readers.succession);

    readers.presence = (Presence){.teller = teller};
    readers.traps = (Traps){.links.teller = teller, .lids = readers.lids};
    readers.storms = (Storms){teller, .lids = readers.lids};
    replay(&readers, follow);
    presence_finish(&readers.presence);
    traps_finish(&readers.traps);
    storms_finish(&readers.storms);
    lids_destroy(readers.lids);
    free(teller->conducts);

    for (uint32_t file = 0; file < logs->files.count; file++)
        ARRAY_PUSH(digest.writers, name_writers(logs, atlas, file));
    logs_drop_entries(logs);
    timeline_sort(&digest.events);
    presence_group(&digest.events);
    digest.is_whole = !teller->left_out;
    if (teller->left_out)
        ARRAY_PUSH(
            *notes,
            mem_copy_text(label("the logs give more than the limit of %s events or %s changes of "
                                "master; some from %s on are left out, and --since shows them",
                                grouped_digits(LIMIT_LOG_EVENTS).text,
                                grouped_digits(LIMIT_LOG_REIGNS).text,
                                time_label(teller->first_left_out).text)
                              .text));
    return digest;
}

void log_digest_free(LogDigest *digest)
{
    timeline_free(&digest->events);
    ARRAY_EACH (const Reign, reign, digest->reigns)
        free(reign->name);
    ARRAY_FREE(digest->reigns);
    strings_free(&digest->writers);
}
