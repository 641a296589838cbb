#include "analysis/log/links.h"

#include "topo/model/labels.h"
#include "topo/parts/counters.h"

#include <string.h>

#define CHANGES_FLAPPING 3 /* down and up again is a cable being replugged */
#define TRAPS_APART_MS 10  /* closer, they are parallel cables that changed together */
#define LINES_APART_MS 200 /* a sweep finds the two ends of one cable one after the other */
#define CABLES_LISTED 4
#define EPISODES_NEARBY 256UL

void links_count(Links *links, LinkEnd near, LinkEnd far, Millis time, const char *source,
                 const KeptFact *line)
{
    if (link_end_key(far) && link_end_key(far) < link_end_key(near) &&
        (!line || resolver_is_switch(links->builder->resolver, far.guid))) {
        const LinkEnd first = far;
        far = near;
        near = first;
    }
    const uint64_t key = hash_mix(hash_mix(link_end_key(near)) + near.port) ^ link_end_key(far);
    const uint32_t latest = map_get(&links->latest, key);
    LinkEpisode *episode = latest == NONE ? NULL : &links->episodes.items[latest];
    if (episode && llabs(time - episode->last) < (near.port ? LINES_APART_MS : TRAPS_APART_MS))
        return;
    if (!episode || time - episode->last > EPISODE_GAP_MS) {
        if (!event_builder_has_room(links->builder, links->episodes.count, time))
            return;
        map_put(&links->latest, key, (uint32_t)links->episodes.count);
        ARRAY_PUSH(links->episodes, (LinkEpisode){near, far, source, time, .key = key});
        episode = &ARRAY_LAST(links->episodes);
    }
    episode->last = time;
    episode->changes++;
    episode->line = line;
    episode->drops += line && line->fact.is_drop;
    map_tally(&links->totals, key);
    /* From ACTIVE to INIT, it went down and came up. */
    if (line && line->fact.is_drop && !strstr(line->about, "DOWN"))
        map_tally(&links->totals, key);
}

static Label end_name(const NameResolver *resolver, LinkEnd end)
{
    const Label node =
        end.guid ? resolver_name(resolver, end.guid, "") : label("LID %s", lid_label(end.lid).text);
    return end.port ? label("%s:%u", node.text, end.port) : node;
}

/* The cables between the two switches in any of the fabrics, by the near end's port number. */
typedef struct {
    ResolvedPort cables[PORT_NUMBER_MAX + 1];
    uint64_t downs[PORT_NUMBER_MAX + 1]; /* the highest LinkDownedCounter read */
    unsigned count, with_downs, unread;
} Bundle;

static void gather_bundle(const NameResolver *resolver, const LinkEpisode *episode, Bundle *bundle)
{
    bool is_read[PORT_NUMBER_MAX + 1] = {false};
    for (size_t i = 0; i < resolver->count && episode->near.guid && episode->far.guid; i++) {
        const Fabric *fabric = resolver->fabrics[i];
        const Port *own = fabric_find_port(fabric, episode->near.guid);
        if (!own)
            continue;
        NODE_PORTS_EACH (port, fabric, port_node(fabric, own)) {
            const Port *peer = port_peer(fabric, port);
            const Counters *counters = port_counters(fabric, port);
            if (peer && port_endpoint(fabric, peer)->guid == episode->far.guid)
                bundle->cables[port->number] = (ResolvedPort){fabric, port, false};
            /* Only a counter read afterwards can clear a cable. */
            if (counter_is_known(counters, COUNTER_LINK_DOWNED) &&
                fabric->scan.started >= episode->last) {
                is_read[port->number] = true;
                bundle->downs[port->number] =
                    MAX(bundle->downs[port->number], counters->value[COUNTER_LINK_DOWNED]);
            }
        }
    }
    for (unsigned number = 1; number <= PORT_NUMBER_MAX; number++) {
        bundle->count += bundle->cables[number].port != NULL;
        bundle->with_downs +=
            bundle->cables[number].port && bundle->downs[number] >= (episode->changes + 1) / 2;
        bundle->unread += bundle->cables[number].port && !is_read[number];
    }
}

typedef struct {
    Label name, subject, remark;
} Wording;

static Wording word_pair(const NameResolver *resolver, const LinkEpisode *episode)
{
    AUTO_FREE Bundle *bundle = NEW(Bundle, 1);
    gather_bundle(resolver, episode, bundle);
    const Label near = end_name(resolver, episode->near), far = end_name(resolver, episode->far);
    Wording wording = {label("%s to %s", near.text, far.text),
                       label("a link between %s and %s", near.text, far.text),
                       label("; their traps came together, and name no port")};
    const bool is_singled_out = bundle->count > 1 && bundle->with_downs == 1 && !bundle->unread;
    Join list = {.limit = CABLES_LISTED};
    for (unsigned number = 1; number <= PORT_NUMBER_MAX; number++) {
        const ResolvedPort *cable = &bundle->cables[number];
        if (!cable->port || (is_singled_out && bundle->downs[number] < (episode->changes + 1) / 2))
            continue;
        const Label name = cable_label(cable->fabric, cable->port);
        if (bundle->count == 1 || is_singled_out)
            wording = (Wording){name, label("the cable %s", name.text),
                                is_singled_out ? label("; of the %u between these switches, only "
                                                       "its LinkDownedCounter shows as much",
                                                       bundle->count)
                                               : (Label){""}};
        else
            join_add(&list, "%s", name.text);
    }
    if (list.count)
        wording.remark =
            label("; it is one of %u cables: %s", bundle->count, join_label(&list).text);
    return wording;
}

static Wording word(const NameResolver *resolver, const LinkEpisode *episode)
{
    const Label near = end_name(resolver, episode->near);
    if (episode->far.port) {
        const Label name = label("%s to %s", near.text,
                                 resolver_is_switch(resolver, episode->far.guid)
                                     ? end_name(resolver, episode->far).text
                                     : resolver_name(resolver, episode->far.guid, "").text);
        return (Wording){name, label("the cable %s", name.text), {""}};
    }
    if (episode->near.port) {
        const char *panel = episode->line ? episode->line->port_label : "";
        return (Wording){
            near,
            label("the link at %s%s", near.text, *panel ? label(" [%s]", panel).text : ""),
            {""}};
    }
    if (link_end_key(episode->far))
        return word_pair(resolver, episode);
    return (Wording){label("a port of %s", near.text), label("a port of %s", near.text),
                     label("; its trap names no port, and no sweep found a port gone or new")};
}

static bool is_one_link(const LinkEpisode *episode)
{
    return episode->near.port || link_end_key(episode->far);
}

/* Traps get lost. A switch's lone ones go to its link, if only one was changing at the time and
 * they are no more than that had. */
static void join_lone_traps(Links *links, LinkEpisode *lone)
{
    LinkEpisode *only = NULL;
    const size_t index = (size_t)(lone - links->episodes.items);
    const uint64_t sender = link_end_key(lone->near);
    for (size_t i = index - MIN(index, EPISODES_NEARBY);
         i < MIN(index + EPISODES_NEARBY, links->episodes.count); i++) {
        LinkEpisode *other = &links->episodes.items[i];
        if (!is_one_link(other) ||
            (link_end_key(other->near) != sender && link_end_key(other->far) != sender) ||
            other->first > lone->last || other->last < lone->first)
            continue;
        if (only)
            return;
        only = other;
    }
    if (!only || only->near.port || lone->changes > only->changes)
        return;
    only->changes += lone->changes;
    only->one_sided += lone->changes;
    only->first = MIN(only->first, lone->first);
    only->last = MAX(only->last, lone->last);
    map_put(&links->totals, only->key,
            map_get(&links->totals, only->key) + (uint32_t)lone->changes);
    lone->changes = 0;
}

static Label changes_label(const LinkEpisode *episode)
{
    const Label count = how_often(episode->changes, episode->last - episode->first);
    if (episode->line && episode->changes == 1)
        return label("went %s, from %s", episode->drops ? "down" : "up", episode->line->about);
    if (episode->line)
        return label("changed state %s, last from %s", count.text, episode->line->about);
    return label(
        "changed state %s%s", count.text,
        episode->one_sided
            ? label(" (%s by one end's trap alone)", grouped_digits(episode->one_sided).text).text
            : "");
}

static void emit(const Links *links, const LinkEpisode *episode)
{
    /* A switch's lone traps may each be for another port, so only a run of them counts. */
    const bool is_flapping = (is_one_link(episode) ? map_get(&links->totals, episode->key)
                                                   : episode->changes) >= CHANGES_FLAPPING;
    const Wording wording = word(links->builder->resolver, episode);
    Event *event = event_builder_add(
        links->builder, is_flapping ? EVENT_FLAPPING : CHANGE_PORT_STATE, episode->first,
        episode->near.guid, wording.name,
        label("%s %s%s", wording.subject.text, changes_label(episode).text, wording.remark.text),
        episode->source);
    event->count = !is_flapping     ? episode->changes
                   : episode->drops ? episode->drops
                                    : (episode->changes + 1) / 2;
    event->peer_guid = resolver_node_guid(links->builder->resolver, episode->far.guid);
    const Label host = resolver_host(links->builder->resolver, episode->far.guid);
    if (*host.text)
        event_add_host(event, host.text);
}

void links_finish(Links *links)
{
    ARRAY_EACH (LinkEpisode, episode, links->episodes)
        if (!is_one_link(episode))
            join_lone_traps(links, episode);
    ARRAY_EACH (const LinkEpisode, episode, links->episodes)
        if (episode->changes)
            emit(links, episode);
    map_free(&links->latest);
    map_free(&links->totals);
    ARRAY_FREE(links->episodes);
}
