#include "analysis/log/storms.h"

#include "topo/model/labels.h"

#include <string.h>

#define PLACES_MAX 20 /* of one error at one time; any more share one event */

#define TIMEOUTS_APART_MS 2000

typedef struct {
    Locus locus;
    uint64_t guid; /* of a port that no fabric has */
    uint64_t key;
} Site;

static Site locate(const Storms *storms, const Sighting *sighting)
{
    const Teller *teller = storms->teller;
    const KeptFact *kept = sighting->kept;
    const Fact *fact = &kept->fact;
    Site site = {.guid = fact->guid  ? fact->guid
                         : fact->lid ? lids_owner(storms->lids, fact->lid)
                                     : 0};
    site.locus = site.guid
                     ? atlas_find(teller->atlas, site.guid)
                     : atlas_follow(teller->atlas,
                                    teller->logs->writers.items[sighting->stream->writer].origin,
                                    kept->path);
    const Node *node = site.locus.port ? port_node(site.locus.fabric, site.locus.port) : NULL;
    if (node && fact->port && fact->port <= node->port_count)
        site.locus.port = node_port(site.locus.fabric, node, fact->port);
    site.key = node ? hash_mix(node_any_guid(site.locus.fabric, node)) + site.locus.port->number
               : site.guid ? hash_mix(site.guid) + fact->port
                           : hash_text(kept->path) + ((uint64_t)fact->lid << 8 | fact->port);
    return site;
}

static Label site_name(const Teller *teller, const Site *site, const Fact *fact)
{
    if (site->locus.port)
        return site->locus.is_beyond ? (Label){""}
                                     : port_label(site->locus.fabric, site->locus.port);
    const Label node = site->guid  ? atlas_name(teller->atlas, site->guid, "")
                       : fact->lid ? label("LID %s", lid_label(fact->lid).text)
                                   : (Label){""};
    return *node.text && fact->port ? label("%s port %u", node.text, fact->port) : node;
}

static Label site_place(const Teller *teller, const Site *site, const KeptFact *kept)
{
    const Locus *locus = &site->locus;
    const bool by_path = *kept->path && !site->guid;
    const Label what =
        !locus->port ? site_name(teller, site, &kept->fact)
        : locus->is_beyond
            ? label("whatever is behind %s", port_label(locus->fabric, locus->port).text)
        : port_on_switch(locus->fabric, locus->port) ? cable_label(locus->fabric, locus->port)
                                                     : place_label(locus->fabric, locus->port);
    if (by_path)
        return label(" at %s%sthe end of path %s", what.text, *what.text ? ", " : "", kept->path);
    return *what.text ? label(" at %s", what.text) : what;
}

static Storm *ongoing(const Storms *storms, uint64_t key, Millis time)
{
    const uint32_t index = map_get(&storms->storm_index, key);
    Storm *storm = index == NONE ? NULL : &storms->storms.items[index];
    return storm && storm->count && time - storm->ended <= EPISODE_GAP_MS ? storm : NULL;
}

/* Counts another place, and says whether it is one too many. */
static bool is_widespread(Storms *storms, uint64_t topic, Millis time)
{
    if (map_get(&storms->spread_index, topic) == NONE) {
        map_put(&storms->spread_index, topic, (uint32_t)storms->spreads.count);
        ARRAY_PUSH(storms->spreads, (Spread){0});
    }
    Spread *spread = &storms->spreads.items[map_get(&storms->spread_index, topic)];
    if (time - spread->latest > EPISODE_GAP_MS)
        *spread = (Spread){time, 0};
    if (spread->places >= PLACES_MAX)
        return true;
    spread->places++;
    return false;
}

static Storm *begin(Storms *storms, uint64_t key, const Sighting *sighting, const Site *site)
{
    const Teller *teller = storms->teller;
    if (!teller_has_room(storms->teller, storms->storms.count, sighting->time))
        return NULL;
    const bool is_node = site && site->locus.port && !site->locus.is_beyond;
    map_put(&storms->storm_index, key, (uint32_t)storms->storms.count);
    ARRAY_PUSH(
        storms->storms,
        (Storm){sighting->kept, sighting->source,
                mem_copy_text(site ? site_name(teller, site, &sighting->kept->fact).text : ""),
                mem_copy_text(site ? site_place(teller, site, sighting->kept).text
                                   : " at yet other places"),
                sighting->stream->writer,
                is_node ? node_any_guid(site->locus.fabric,
                                        port_node(site->locus.fabric, site->locus.port))
                : site  ? site->guid
                        : 0,
                .began = sighting->time});
    return &ARRAY_LAST(storms->storms);
}

void storms_take(Storms *storms, const Sighting *sighting)
{
    if (!window_holds(storms->teller->window, sighting->time))
        return;
    const Site site = locate(storms, sighting);
    const uint64_t topic =
        hash_mix(hash_text(sighting->kept->fact.topic) + sighting->stream->writer);
    const uint64_t here = hash_mix(topic ^ site.key);
    Storm *storm = ongoing(storms, here, sighting->time);
    if (!storm && !is_widespread(storms, topic, sighting->time))
        storm = begin(storms, here, sighting, &site);
    else if (!storm && !(storm = ongoing(storms, topic, sighting->time)))
        storm = begin(storms, topic, sighting, NULL);
    if (storm) {
        storm->count += sighting->count;
        storm->ended = MAX(storm->ended, sighting->last);
    }
}

void storms_blame_own_port(Storms *storms, const Sighting *sighting)
{
    uint64_t count = 0;
    Millis began = sighting->time;
    for (size_t i = storms->storms.count;
         i-- && sighting->time - storms->storms.items[i].began <= SWEEP_MS &&
         storms->storms.count - i <= PLACES_MAX * 2UL;) {
        Storm *storm = &storms->storms.items[i];
        if (storm->count && storm->writer == sighting->stream->writer &&
            !strcmp(storm->first->fact.topic, "ERR 3113") &&
            began - storm->ended <= TIMEOUTS_APART_MS) {
            count += storm->count;
            storm->count = 0;
            began = MIN(began, storm->began);
        }
    }
    if (!count || !teller_has_room(storms->teller, storms->storms.count, began))
        return;
    Event *event = teller_add(
        storms->teller, EVENT_SM_ERROR, sighting->time, 0, (Label){""},
        label(
            "ERR 3113, %s: the SM's requests got no answer, just before it found its own port down",
            how_often(count, sighting->time - began).text),
        sighting->source);
    event->since = began;
    event->count = count;
}

void storms_finish(Storms *storms)
{
    ARRAY_EACH (const Storm, storm, storms->storms) {
        const KeptFact *kept = storm->first;
        const Label meaning = kept->fact.meaning ? label("%s", kept->fact.meaning)
                                                 : label("OpenSM says \"%s\"", kept->example);
        const Label detail =
            label("%s%s, %s: %s%s", kept->fact.topic, storm->place,
                  how_often(storm->count, storm->ended - storm->began).text, meaning.text,
                  *kept->about ? label("; the first was %s", kept->about).text : "");
        if (storm->count)
            teller_add(storms->teller, EVENT_SM_ERROR, storm->began, storm->guid,
                       label("%s", storm->name), detail, storm->source)
                ->count = storm->count;
        free(storm->name);
        free(storm->place);
    }
    map_free(&storms->storm_index);
    map_free(&storms->spread_index);
    ARRAY_FREE(storms->storms);
    ARRAY_FREE(storms->spreads);
}
