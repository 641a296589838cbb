#include "analysis/cabling/misfit.h"

#include "topo/model/name_index.h"
#include "topo/model/names.h"

#include <string.h>

#define STRANGERS_MAX 4       /* so many may really be in the places of others */
#define STRANGERS_ONE_IN 4    /* in a small plan, more than two that are such a share may not */
#define FOUND_NAMES_ONE_IN 10 /* with fewer found, places cannot be told */

/* A switch's name, or a host's. */
static Label unit_name(const char *name)
{
    Label unit = name_shortened(name);
    unit.text[strcspn(unit.text, " ")] = '\0';
    return unit;
}

static bool is_stranger(const PlanEnds *ends, const Node *node)
{
    return !ends->is_named[node_id(ends->fabric, node)] && !node->is_built_in &&
           !name_is_default(node->short_name);
}

static const Node *stranger_with_similar_name(const PlanEnds *ends, const char *name)
{
    const Label planned = unit_name(name);
    const Node *best = NULL;
    ARRAY_EACH (const Node, node, ends->fabric->nodes) {
        const Label own = unit_name(node->name);
        if (is_stranger(ends, node) &&
            (strcasestr(planned.text, own.text) || strcasestr(own.text, planned.text)) &&
            (!best || strlen(own.text) > strlen(unit_name(best->name).text)))
            best = node;
    }
    return best;
}

NameMisfit name_misfit_find(const PlanEnds *ends)
{
    AUTO(map_free) Map names = {0}, found = {0}, strangers = {0}, in_place = {0};
    NameMisfit misfit = {0};
    for (size_t index = 0; index < ends->count; index++) {
        const uint64_t key = name_key(unit_name(plan_end(ends, index)->name).text);
        map_tally(&names, key);
        if (ends->found[index].result != LOOKUP_NO_NODE)
            map_tally(&found, key);
        else if (!misfit.example)
            misfit.example = plan_end(ends, index)->name;
    }
    ARRAY_EACH (const Node, node, ends->fabric->nodes) {
        const PlannedEnd *planned = ends->in_place_of[node_id(ends->fabric, node)];
        if (!is_stranger(ends, node))
            continue;
        map_tally(&strangers, name_key(unit_name(node->name).text));
        if (planned && map_tally(&in_place, name_key(unit_name(node->name).text)) &&
            !misfit.likely) {
            misfit.example = planned->name;
            misfit.likely = node;
        }
    }
    misfit.total = names.count;
    misfit.count = names.count - found.count;
    const bool few_are_found =
        found.count * FOUND_NAMES_ONE_IN <= names.count && strangers.count * 2 >= misfit.count;
    if (!few_are_found && in_place.count <= STRANGERS_MAX &&
        (in_place.count <= 2 || in_place.count * STRANGERS_ONE_IN <= names.count))
        return (NameMisfit){0};
    if (!misfit.likely && misfit.example)
        misfit.likely = stranger_with_similar_name(ends, misfit.example);
    return misfit;
}
