#include "analysis/log/links.h"

#include "topo/model/labels.h"
#include "topo/parts/counters.h"

#define CHANGES_FLAPPING 3 /* down and up again is a cable being replugged */
#define TRAPS_APART_MS 10  /* closer, they are parallel cables that changed together */
#define LINES_APART_MS 200 /* a sweep finds the two ends of one cable one after the other */
#define CABLES_LISTED 4

void links_count(Links *links, LinkEnd near, LinkEnd far, Millis time, const char *source)
{
    if (link_end_key(far) && link_end_key(far) < link_end_key(near)) {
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
        const Label name = label("%s to %s", near.text, end_name(resolver, episode->far).text);
        return (Wording){name, label("the cable %s", name.text), {""}};
    }
    if (episode->near.port)
        return (Wording){near, label("the link at %s", near.text), {""}};
    if (link_end_key(episode->far))
        return word_pair(resolver, episode);
    return (Wording){label("a port of %s", near.text), label("a port of %s", near.text),
                     label("; its trap names no port, and no sweep found a port gone or new")};
}

void links_finish(Links *links)
{
    ARRAY_EACH (const LinkEpisode, episode, links->episodes) {
        /* A switch's lone traps may each be for another port, so only a run of them counts. */
        const bool is_one_link = episode->near.port || link_end_key(episode->far);
        const bool is_flapping = (is_one_link ? map_get(&links->totals, episode->key)
                                              : episode->changes) >= CHANGES_FLAPPING;
        const Wording wording = word(links->builder->resolver, episode);
        Event *event = event_builder_add(
            links->builder, is_flapping ? EVENT_FLAPPING : CHANGE_PORT_STATE, episode->first,
            episode->near.guid, wording.name,
            label("%s changed state %s%s", wording.subject.text,
                  how_often(episode->changes, episode->last - episode->first).text,
                  wording.remark.text),
            episode->source);
        event->count = is_flapping ? (episode->changes + 1) / 2 : episode->changes;
        event->peer_guid = resolver_node_guid(links->builder->resolver, episode->far.guid);
    }
    map_free(&links->latest);
    map_free(&links->totals);
    ARRAY_FREE(links->episodes);
}
