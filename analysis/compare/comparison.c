#include "analysis/compare/comparison.h"

#include "analysis/compare/diff.h"

Comparison comparison_make(const Fabric *before, const Fabric *after)
{
    const Changes changes = fabric_diff(before, after);
    return (Comparison){before, after, changes, causes_find(before, after, &changes)};
}

void comparison_free(Comparison *comparison)
{
    changes_free(&comparison->changes);
    causes_free(&comparison->causes);
}

/* A switch's hosts are still named, since they are what users miss. */
static bool follows_from_its_switch(const Change *change)
{
    return change->kind == CHANGE_LINK_REMOVED || change->kind == CHANGE_LINK_ADDED ||
           node_is_aggregation(change->node);
}

ChangeLines comparison_lines(const Comparison *comparison, const Indices *chosen, bool in_full)
{
    const Causes *causes = &comparison->causes;
    ChangeLines lines = {0};
    Map line_of = {0}; /* by the number of a cause that has been told */
    for (size_t place = 0; place < (chosen ? chosen->count : comparison->changes.items.count);
         place++) {
        const size_t index = chosen ? chosen->items[place] : place;
        const Change *change = &comparison->changes.items.items[index];
        const Cause *cause = change_cause(causes, index);
        const uint32_t told = cause ? map_get(&line_of, causes->of[index]) : NONE;
        ChangeLine line = {change_kind_name(change->kind), change->detail, change, 1};
        if (cause && told < lines.count &&
            (cause->kind || (!in_full && follows_from_its_switch(change)))) {
            lines.items[told].count++;
            continue;
        }
        if (cause && (cause->kind || cause->head == index)) {
            line = (ChangeLine){cause->kind ? cause->kind : line.kind, cause->text, change, 1};
            map_put(&line_of, causes->of[index], (uint32_t)lines.count);
        }
        ARRAY_PUSH(lines, line);
    }
    map_free(&line_of);
    return lines;
}
