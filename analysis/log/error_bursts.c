#include "analysis/log/error_bursts.h"

#include "topo/model/labels.h"

#include <string.h>

#define PLACES_MAX 20 /* of one error at one time; any more share one event */

#define TIMEOUTS_APART_MS 2000

typedef struct {
    ResolvedPort resolved;
    uint64_t guid; /* of a port that no fabric has */
    uint64_t key;
} Site;

static Site locate(const Bursts *bursts, const LogEntry *entry)
{
    const EventBuilder *builder = bursts->builder;
    const KeptFact *kept = entry->kept;
    const Fact *fact = &kept->fact;
    Site site = {.guid = fact->guid  ? fact->guid
                         : fact->lid ? lids_owner(bursts->lids, fact->lid)
                                     : 0};
    site.resolved =
        site.guid ? resolver_find(builder->resolver, site.guid)
                  : resolver_follow(builder->resolver,
                                    builder->logs->writers.items[entry->stream->writer].origin,
                                    kept->path);
    const Node *node =
        site.resolved.port ? port_node(site.resolved.fabric, site.resolved.port) : NULL;
    if (node && fact->port && fact->port <= node->port_count)
        site.resolved.port = node_port(site.resolved.fabric, node, fact->port);
    site.key =
        node ? hash_mix(node_any_guid(site.resolved.fabric, node)) + site.resolved.port->number
        : site.guid ? hash_mix(site.guid) + fact->port
                    : hash_text(kept->path) + ((uint64_t)fact->lid << 8 | fact->port);
    return site;
}

static Label site_name(const EventBuilder *builder, const Site *site, const Fact *fact)
{
    if (site->resolved.port)
        return site->resolved.is_beyond ? (Label){""}
                                        : port_label(site->resolved.fabric, site->resolved.port);
    const Label node = site->guid  ? resolver_name(builder->resolver, site->guid, "")
                       : fact->lid ? label("LID %s", lid_label(fact->lid).text)
                                   : (Label){""};
    return *node.text && fact->port ? label("%s port %u", node.text, fact->port) : node;
}

static Label site_place(const EventBuilder *builder, const Site *site, const KeptFact *kept)
{
    const ResolvedPort *resolved = &site->resolved;
    const bool by_path = *kept->path && !site->guid;
    const Label what =
        !resolved->port ? site_name(builder, site, &kept->fact)
        : resolved->is_beyond
            ? label("whatever is behind %s", port_label(resolved->fabric, resolved->port).text)
        : port_on_switch(resolved->fabric, resolved->port)
            ? cable_label(resolved->fabric, resolved->port)
            : place_label(resolved->fabric, resolved->port);
    if (by_path)
        return label(" at %s%sthe end of path %s", what.text, *what.text ? ", " : "", kept->path);
    return *what.text ? label(" at %s", what.text) : what;
}

static Burst *ongoing(const Bursts *bursts, uint64_t key, Millis time)
{
    const uint32_t index = map_get(&bursts->burst_index, key);
    Burst *burst = index == NONE ? NULL : &bursts->bursts.items[index];
    return burst && burst->count && time - burst->ended <= EPISODE_GAP_MS ? burst : NULL;
}

/* Counts another place, and says whether it is one too many. */
static bool is_widespread(Bursts *bursts, uint64_t topic, Millis time)
{
    const uint32_t at = map_number(&bursts->spread_index, topic);
    if (at == bursts->spreads.count)
        ARRAY_PUSH(bursts->spreads, (Spread){0});
    Spread *spread = &bursts->spreads.items[at];
    if (time - spread->latest > EPISODE_GAP_MS)
        *spread = (Spread){time, 0};
    if (spread->places >= PLACES_MAX)
        return true;
    spread->places++;
    return false;
}

static Burst *begin(Bursts *bursts, uint64_t key, const LogEntry *entry, const Site *site)
{
    const EventBuilder *builder = bursts->builder;
    if (!event_builder_has_room(bursts->builder, bursts->bursts.count, entry->time))
        return NULL;
    const bool is_node = site && site->resolved.port && !site->resolved.is_beyond;
    map_put(&bursts->burst_index, key, (uint32_t)bursts->bursts.count);
    ARRAY_PUSH(bursts->bursts,
               (Burst){entry->kept, entry->source,
                       mem_copy_text(site ? site_name(builder, site, &entry->kept->fact).text : ""),
                       mem_copy_text(site ? site_place(builder, site, entry->kept).text
                                          : " at yet other places"),
                       entry->stream->writer,
                       is_node
                           ? node_any_guid(site->resolved.fabric,
                                           port_node(site->resolved.fabric, site->resolved.port))
                       : site ? site->guid
                              : 0,
                       .began = entry->time});
    return &ARRAY_LAST(bursts->bursts);
}

void bursts_take(Bursts *bursts, const LogEntry *entry)
{
    if (!window_holds(bursts->builder->window, entry->time))
        return;
    const Site site = locate(bursts, entry);
    const Fact *fact = &entry->kept->fact;
    const bool is_engine = !strcmp(fact->topic, TOPIC_ENGINE);
    const uint64_t topic = hash_mix(hash_text(fact->topic) + entry->stream->writer) +
                           fact->wording +
                           hash_text(is_engine       ? entry->kept->about
                                     : fact->meaning ? fact->meaning
                                                     : "");
    const uint64_t here = hash_mix(topic ^ site.key);
    Burst *burst = ongoing(bursts, here, entry->time);
    if (!burst && !is_widespread(bursts, topic, entry->time))
        burst = begin(bursts, here, entry, &site);
    else if (!burst && !(burst = ongoing(bursts, topic, entry->time)))
        burst = begin(bursts, topic, entry, NULL);
    if (burst) {
        if (is_engine && !burst->count)
            ARRAY_PUSH(bursts->failed_engines, (uint32_t)(burst - bursts->bursts.items));
        burst->count += entry->count;
        burst->ended = MAX(burst->ended, entry->last);
    }
}

void bursts_note_engine(Bursts *bursts, const LogEntry *entry)
{
    ARRAY_EACH (const uint32_t, index, bursts->failed_engines) {
        Burst *burst = &bursts->bursts.items[*index];
        if (burst->writer == entry->stream->writer &&
            strcmp(burst->first->about, entry->kept->about) != 0)
            burst->engine = entry->kept->about;
    }
    ARRAY_KEEP_IF(index, bursts->failed_engines,
                  bursts->bursts.items[*index].writer != entry->stream->writer);
}

void bursts_blame_own_port(Bursts *bursts, const LogEntry *entry)
{
    uint64_t count = 0;
    Millis began = entry->time;
    for (size_t i = bursts->bursts.count; i-- &&
                                          entry->time - bursts->bursts.items[i].began <= SWEEP_MS &&
                                          bursts->bursts.count - i <= PLACES_MAX * 2UL;) {
        Burst *burst = &bursts->bursts.items[i];
        if (burst->count && burst->writer == entry->stream->writer &&
            !strcmp(burst->first->fact.topic, "ERR 3113") &&
            began - burst->ended <= TIMEOUTS_APART_MS) {
            count += burst->count;
            burst->count = 0;
            began = MIN(began, burst->began);
        }
    }
    if (!count || !event_builder_has_room(bursts->builder, bursts->bursts.count, began))
        return;
    Event *event = event_builder_add(
        bursts->builder, EVENT_SM_ERROR, entry->time, 0, (Label){""},
        label(
            "ERR 3113, %s: the SM's requests got no answer, just before it found its own port down",
            how_often(count, entry->time - began).text),
        entry->source);
    event->since = began;
    event->count = count;
}

static EventKind kind_of(const Burst *burst)
{
    const char *topic = burst->first->fact.topic;
    return !strcmp(topic, TOPIC_PARTITIONS) ? EVENT_PARTITIONS_REJECTED
           : !strcmp(topic, TOPIC_ENGINE)   ? EVENT_ROUTING_FALLBACK
                                            : EVENT_SM_ERROR;
}

static Label burst_label(const Burst *burst)
{
    const KeptFact *kept = burst->first;
    const Label count = how_often(burst->count, burst->ended - burst->began);
    if (kind_of(burst) == EVENT_PARTITIONS_REJECTED)
        return label("partitions.conf was rejected %s%s%s; %s", count.text,
                     *kept->about ? ", at " : "", kept->about, kept->fact.meaning);
    if (kind_of(burst) == EVENT_ROUTING_FALLBACK)
        return label("the routing engine %s %s, %s; %s", kept->about, kept->fact.meaning,
                     count.text,
                     burst->engine ? label("%s routes the fabric", burst->engine).text
                                   : "the log does not say which took its place");
    return label("%s%s, %s: %s%s", kept->fact.topic, burst->place, count.text,
                 kept->fact.meaning ? kept->fact.meaning
                                    : label("OpenSM says \"%s\"", kept->example).text,
                 *kept->about ? label("; the first was %s", kept->about).text : "");
}

void bursts_finish(Bursts *bursts)
{
    ARRAY_EACH (const Burst, burst, bursts->bursts) {
        if (burst->count)
            event_builder_add(bursts->builder, kind_of(burst), burst->began, burst->guid,
                              label("%s", burst->name), burst_label(burst), burst->source)
                ->count = burst->count;
        free(burst->name);
        free(burst->place);
    }
    map_free(&bursts->burst_index);
    map_free(&bursts->spread_index);
    ARRAY_FREE(bursts->bursts);
    ARRAY_FREE(bursts->spreads);
    ARRAY_FREE(bursts->failed_engines);
}
