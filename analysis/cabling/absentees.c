#include "analysis/cabling/absentees.h"

#include "topo/model/chassis.h"
#include "topo/model/names.h"

#include <string.h>

typedef struct {
    Absentees result;
    const Matching *matching;
    Strings *names;
    Map by_name;
    Map seen; /* hosts, directors and blades of which something is there, or may be */
} Search;

static bool is_not_placed(const FoundEnd *end)
{
    return end->result != LOOKUP_FOUND && end->result != LOOKUP_NO_PORT;
}

static Label prefix_of(const char *name, const char *end)
{
    return label("%.*s", (int)(end - name), name);
}

static Label host_of(const char *name)
{
    return prefix_of(name, name + strcspn(name, " "));
}

static void see_enclosures(Search *search, const char *name)
{
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        map_put(&search->seen, name_key(prefix_of(name, slash).text), 0);
}

static void see_what_is_there(Search *search)
{
    ARRAY_EACH (const Node, node, search->matching->fabric->nodes) {
        see_enclosures(search, node->short_name);
        map_put(&search->seen, name_key(host_of(node->short_name).text), 0);
    }
    ARRAY_EACH (const CableMatch, cable, search->matching->cables) {
        for (size_t end = 0; end < 2; end++) {
            if (!is_not_placed(&cable->ends[end]) || cable->state == CABLE_MISSING)
                continue;
            const Label name = name_shortened(cable->planned->ends[end].name);
            if (cable->state == CABLE_MISPLACED)
                see_enclosures(search, name.text);
            if (cable->planned->ends[end].port <= ADAPTER_PORTS_MAX && !name_is_module(name.text))
                map_put(&search->seen, name_key(host_of(name.text).text), 0);
        }
    }
}

static bool is_seen(const Search *search, const char *name)
{
    return map_get(&search->seen, name_key(name)) != NONE;
}

/* For "ib1/L02/U1", the greater of "ib1" and "ib1/L02" that is gone as a whole; or nothing. */
static Label absent_enclosure(const Search *search, const char *name)
{
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        if (!is_seen(search, prefix_of(name, slash).text))
            return prefix_of(name, slash);
    return (Label){""};
}

static uint32_t enter(Search *search, uint64_t key, Absentee absentee)
{
    if (map_get(&search->by_name, key) == NONE) {
        if (absentee.kind != ABSENT_SWITCH) {
            ARRAY_PUSH(*search->names, mem_copy_text(absentee.name));
            absentee.name = ARRAY_LAST(*search->names);
        }
        map_put(&search->by_name, key, (uint32_t)search->result.list.count);
        ARRAY_PUSH(search->result.list, absentee);
    }
    return map_get(&search->by_name, key);
}

static uint64_t switch_key(const PlannedEnd *end)
{
    return name_key(end->name) + end->guid;
}

static uint32_t find_switch(Search *search, const CableMatch *cable, size_t end)
{
    const PlannedEnd *planned = &cable->planned->ends[end];
    const Label name = name_shortened(planned->name);
    const Label box = cable->ends[end].result == LOOKUP_NO_NODE && name_is_module(name.text)
                          ? absent_enclosure(search, name.text)
                          : (Label){""};
    if (*box.text)
        return enter(search, name_key(box.text) + ABSENT_ENCLOSURE,
                     (Absentee){ABSENT_ENCLOSURE, box.text, cable, .end = end});
    return planned->port > ADAPTER_PORTS_MAX
               ? enter(search, switch_key(planned),
                       (Absentee){ABSENT_SWITCH, planned->name, cable, .end = end})
               : NONE;
}

/* A low port is an adapter's, unless the same name has a high one too. */
static uint32_t find_rest(Search *search, const CableMatch *cable, size_t end)
{
    const PlannedEnd *planned = &cable->planned->ends[end];
    const uint32_t known = map_get(&search->by_name, switch_key(planned));
    const Label host = host_of(name_shortened(planned->name).text);
    if (known != NONE || cable->ends[end].result != LOOKUP_NO_NODE ||
        cable->state != CABLE_MISSING || is_seen(search, host.text))
        return known;
    return enter(search, name_key(host.text) + ABSENT_HOST,
                 (Absentee){ABSENT_HOST, host.text, cable, .end = end});
}

static void add_evidence(const Fabric *fabric, Absentee *absentee, const CableMatch *cable,
                         size_t end)
{
    const Port *anchor = cable->ends[!end].port;
    absentee->cables++;
    if (anchor && !absentee->anchored) {
        absentee->first = cable;
        absentee->end = end;
    }
    if (anchor && absentee->anchored++ < ABSENTEE_SOCKETS_KEPT)
        absentee->sockets[absentee->anchored - 1] = anchor;
    if (cable->state == CABLE_UNVERIFIED && (anchor || cable->doubt != DOUBT_UNREAD) &&
        !absentee->doubt)
        absentee->doubt = cable;
    absentee->doubted += cable->state == CABLE_UNVERIFIED;
    absentee->is_proven_gone |= anchor && cable->state != CABLE_UNVERIFIED;
    if (cable->state == CABLE_MISPLACED) {
        const Node *found = port_node(fabric, cable->actual[end]);
        absentee->stand_in = !absentee->strayed++ || absentee->stand_in == found ? found : NULL;
    }
}

Absentees absentees_find(const Matching *matching, Strings *names)
{
    const CableMatch *cables = matching->cables.items;
    const size_t ends = 2 * matching->cables.count;
    uint32_t *at = indices_all_none(ends);
    Search search = {{.at = at, .cables = cables}, matching, .names = names};
    see_what_is_there(&search);
    for (size_t i = 0; i < ends; i++)
        if (is_not_placed(&cables[i / 2].ends[i % 2]))
            at[i] = find_switch(&search, &cables[i / 2], i % 2);
    for (size_t i = 0; i < ends; i++) {
        if (at[i] == NONE && is_not_placed(&cables[i / 2].ends[i % 2]))
            at[i] = find_rest(&search, &cables[i / 2], i % 2);
        const bool is_counted = i % 2 && at[i] == at[i - 1];
        if (at[i] < search.result.list.count && !is_counted)
            add_evidence(matching->fabric, &search.result.list.items[at[i]], &cables[i / 2], i % 2);
    }
    map_free(&search.by_name);
    map_free(&search.seen);
    return search.result;
}

void absentees_free(Absentees *absentees)
{
    ARRAY_FREE(absentees->list);
    free(absentees->at);
}

/* A host whose switches are gone too follows from those. */
bool absentee_is_reported(const Absentee *absentee)
{
    return (absentee->kind == ABSENT_HOST ? absentee->anchored : absentee->cables) > 1;
}

bool absentee_is_in_doubt(const Absentee *absentee)
{
    return absentee->doubt || (absentee->doubted && !absentee->is_proven_gone);
}

bool absentees_cover(const Absentees *absentees, CableMatch *cable)
{
    bool covered = false;
    for (size_t end = 0; end < 2; end++) {
        const uint32_t index = absentees->at[2 * (size_t)(cable - absentees->cables) + end];
        if (index == NONE || !absentee_is_reported(&absentees->list.items[index]))
            continue;
        const bool is_in_doubt = absentee_is_in_doubt(&absentees->list.items[index]);
        if (!is_in_doubt && cable->state == CABLE_UNVERIFIED)
            cable->state = CABLE_MISSING;
        covered |= !is_in_doubt || cable->state == CABLE_UNVERIFIED;
    }
    return covered;
}
