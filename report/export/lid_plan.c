/* A first plan that today's fabric satisfies: a class for each family of names, with the LIDs
 * that it has now and some room to grow. */
#include "report/export/export.h"

#include "base/parse.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"

#include <string.h>

#define FAMILIES_MAX 200
#define RANGES_PER_LINE 5
#define SPARE_MIN 16

enum { CLASS_SWITCHES, CLASS_OTHER, FIXED_CLASSES };

typedef struct {
    char stem[DESCRIPTION_BYTES + 1];
    uint32_t ports, lids;
    const Node *example;
} Family;

typedef struct {
    const Fabric *fabric;
    ARRAY(Family) families;
    uint32_t *family_at; /* by LID, or NONE */
} Drafting;

/* The first class that matches wins, so "cngpu*" must come before "cn*". */
static int compare_stems(const void *left, const void *right)
{
    const char *a = ((const Family *)left)->stem, *b = ((const Family *)right)->stem;
    return starts_with(a, b) || starts_with(b, a) ? ORDER(strlen(b), strlen(a)) : strcmp(a, b);
}

static void find_families(Drafting *draft)
{
    AUTO(map_free) Map seen = {0};
    for (int i = 0; i < FIXED_CLASSES; i++)
        ARRAY_PUSH(draft->families, (Family){.stem = ""});
    ARRAY_EACH (const Node, node, draft->fabric->nodes) {
        Family family = {0};
        TEXT_COPY(family.stem, node_family(node).text);
        if (node_is_host(node) && *family.stem && draft->families.count < FAMILIES_MAX &&
            map_tally(&seen, hash_text(family.stem)) == 1)
            ARRAY_PUSH(draft->families, family);
    }
    qsort(draft->families.items + FIXED_CLASSES, draft->families.count - FIXED_CLASSES,
          sizeof(Family), compare_stems);
}

static uint32_t family_of(const Drafting *draft, const Node *node)
{
    if (node->type == NODE_SWITCH || node_is_aggregation(node))
        return CLASS_SWITCHES;
    const Label own = node_family(node);
    for (uint32_t index = FIXED_CLASSES; index < draft->families.count; index++)
        if (starts_with(own.text, draft->families.items[index].stem))
            return index;
    return CLASS_OTHER;
}

/* Returns the highest LID in use. */
static uint32_t place_ports(Drafting *draft)
{
    uint32_t top = 0;
    PORTS_EACH (port, draft->fabric, draft->fabric->endpoints) {
        const Node *node = port_node(draft->fabric, port);
        const uint32_t index = family_of(draft, node);
        Family *family = &draft->families.items[index];
        family->ports++;
        family->lids += 1U << port->lmc;
        family->example = family->example ? family->example : node;
        for (uint32_t lid = port->lid; port_owns_lid(port, lid); lid++) {
            draft->family_at[lid] = index;
            top = MAX(top, lid);
        }
    }
    return top;
}

/* A gap goes to the class below it. A class that is still short gets a block above the top. */
static void add_room(Drafting *draft, uint32_t top)
{
    AUTO_FREE uint32_t *sizes = NEW(uint32_t, draft->families.count);
    for (uint32_t lid = 1; lid <= top; lid++) {
        if (draft->family_at[lid] == NONE)
            draft->family_at[lid] = draft->family_at[lid - 1];
        if (draft->family_at[lid] != NONE)
            sizes[draft->family_at[lid]]++;
    }
    for (uint32_t index = 0; index < draft->families.count; index++) {
        const uint32_t lids = draft->families.items[index].lids;
        for (uint32_t size = sizes[index];
             lids && size < lids + MAX(lids / 4, SPARE_MIN) && top < LID_MAX; size++)
            draft->family_at[++top] = index;
    }
}

static void write_ranges(const Drafting *draft, uint32_t index, FILE *out)
{
    size_t written = 0;
    for (uint32_t lid = 1; lid <= LID_MAX; lid++) {
        if (draft->family_at[lid] != index)
            continue;
        const uint32_t first = lid;
        while (lid < LID_MAX && draft->family_at[lid + 1] == index)
            lid++;
        fprintf(out, "%s%s", written++ % RANGES_PER_LINE ? ", " : "\nlids  = ",
                lid_range_label(first, lid).text);
    }
    fputs(written > 2 ? "\n# Its LIDs interleave with others'. Give it one range, then use "
                        "--export guid2lid.\n"
                      : "\n",
          out);
}

static void write_class(const Drafting *draft, uint32_t index, FILE *out)
{
    const Family *family = &draft->families.items[index];
    if (!family->ports)
        return;
    const char *stem = family->stem;
    const bool is_taken = !strcmp(stem, "plan") || !strcmp(stem, "pins") ||
                          !strcmp(stem, "switches") || !strcmp(stem, "other");
    fprintf(out, "\n# %s, such as %s\n", counted(family->ports, "port").text,
            family->example->label);
    if (index < FIXED_CLASSES)
        fprintf(out, "[%s]\nmatch = %s", index == CLASS_OTHER ? "other" : "switches",
                index == CLASS_OTHER ? "*" : "type:switch, type:aggregation");
    else
        fprintf(out, "[%s%s]\nmatch = %s*", stem, is_taken ? " hosts" : "", stem);
    write_ranges(draft, index, out);
}

/* The LMC that all adapters have, or -1. */
static int common_lmc(const Fabric *fabric)
{
    int lmc = -1;
    PORTS_EACH (port, fabric, fabric->endpoints) {
        if (port_on_switch(fabric, port) || !port_lid_count(port))
            continue;
        if (!port->has_lmc || (lmc >= 0 && lmc != port->lmc))
            return -1;
        lmc = port->lmc;
    }
    return lmc;
}

EXPORTER(export_lid_plan)
{
    Drafting draft = {.fabric = job->fabric, .family_at = indices_all_none(LID_SPACE)};
    find_families(&draft);
    add_room(&draft, place_ports(&draft));

    fputs("# A first LID plan, drafted by fabscan from the names and LIDs of the fabric.\n"
          "# The first class that matches a port is its class. Edit it, then run\n"
          "#     fabscan --check-lid-plan THIS_FILE\n\n[plan]\nunmatched = error\n",
          job->out);
    if (common_lmc(job->fabric) >= 0)
        fprintf(job->out, "lmc = %d\n", common_lmc(job->fabric));
    write_class(&draft, CLASS_SWITCHES, job->out);
    for (uint32_t index = FIXED_CLASSES; index < draft.families.count; index++)
        write_class(&draft, index, job->out);
    write_class(&draft, CLASS_OTHER, job->out);
    ARRAY_FREE(draft.families);
    free(draft.family_at);
    return EXPORT_WRITTEN;
}
