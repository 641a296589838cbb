#include "analysis/compare/diff.h"

#include "topo/parts/registry.h"

static bool is_of_a_switch(const Change *change)
{
    return (change->kind == CHANGE_NODE_REMOVED || change->kind == CHANGE_NODE_ADDED) &&
           change->node->type == NODE_SWITCH;
}

static int compare_changes(const void *left, const void *right, void *context)
{
    (void)context;
    const Change *a = left, *b = right;
    if (a->kind != b->kind)
        return ORDER(a->kind, b->kind);
    if (is_of_a_switch(a) != is_of_a_switch(b))
        return is_of_a_switch(a) ? -1 : 1;
    const int by_detail = text_natural_order(a->detail, b->detail);
    return by_detail ? by_detail : ORDER(a->guid, b->guid);
}

Changes fabric_diff(const Fabric *before, const Fabric *after)
{
    const Parts both = before->parts & after->parts;
    Diff diff = {before, after, {.compared = both}};
    diff.changes.complete = (both & (PART_TOPOLOGY | PART_ROUTES)) &&
                            !fabric_has_holes(before, both) && !fabric_has_holes(after, both);
    EACH_PART (part)
        if ((both & (*part)->bit) && (*part)->diff)
            (*part)->diff(&diff);
    ARRAY_SORT(diff.changes.items, compare_changes, NULL);
    return diff.changes;
}

Label compared_label(Parts compared)
{
    Label list = {""};
    EACH_PART (part)
        if ((compared & ~(Parts)PART_LOCAL & (*part)->bit) && (*part)->diff)
            list = label("%s%s%s", list.text, *list.text ? ", " : "", (*part)->noun);
    return *list.text ? list : label("nothing");
}
