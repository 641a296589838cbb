/* topology.conf for Slurm's topology/tree plugin. */
#include "report/export/export.h"

#include "base/parse.h"
#include "topo/model/names.h"
#include "topo/select/hostlist.h"
#include "topo/shape/tiers.h"

#include <inttypes.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

typedef struct {
    const Fabric *fabric;
    Tiers tiers;
    char **names;  /* by NodeId, for switches */
    bool *written; /* by NodeId: Slurm refuses a child that has no line */
    size_t nameless_hosts;
    FILE *out;
} Tree;

static bool is_plain(const char *name)
{
    return *name && !name[strspn(name, NAME_CHARACTERS)];
}

/* Until a host sets its description, an adapter has the vendor's: "MT4123 ConnectX6 Mellanox
 * Technologies". */
static bool names_a_host(const Node *node)
{
    return is_plain(node_first_word(node)) && !name_is_default(node->short_name) &&
           !starts_with(node->name, "QLogic");
}

/* The short name, in the characters that Slurm takes. */
static Label plain_name(const Node *node)
{
    Label name = label("%s", node->short_name);
    for (char *at = name.text; *(at += strspn(at, NAME_CHARACTERS)); at++)
        *at = '_';
    return name;
}

static void name_switches(Tree *tree)
{
    const Fabric *fabric = tree->fabric;
    AUTO(map_free) Map uses = {0};
    NODES_EACH (node, fabric, fabric->switches)
        map_tally(&uses, hash_text(plain_name(node).text));
    ARRAY_EACH (const NodeId, id, fabric->switches) {
        const Node *node = fabric_node(fabric, *id);
        const Label name = plain_name(node);
        const bool is_own = *name.text && map_get(&uses, hash_text(name.text)) == 1;
        /* The last letter keeps Slurm from reading the GUID's digits as a number. */
        tree->names[*id] = mem_copy_text(
            is_own ? name.text
                   : label("%.40s%s%016" PRIx64 "s", name.text, *name.text ? "-" : "", node->guid)
                         .text);
    }
}

static void write_line(const Tree *tree, const char *name, const char *key, Strings *members)
{
    AUTO(text_free) Text list = {0};
    hostlist_add(&list, members);
    fprintf(tree->out, "SwitchName=%s %s=%s\n", name, key, text_of(&list));
}

static void write_switch(Tree *tree, NodeId id)
{
    const Fabric *fabric = tree->fabric;
    AUTO(strings_free) Strings hosts = {0}, children = {0};
    NODE_PORTS_EACH (port, fabric, fabric_node(fabric, id)) {
        const Node *far = port_neighbour(fabric, port);
        const NodeId far_id = far ? node_id(fabric, far) : id;
        if (far && far->type == NODE_CA && node_is_host(far) && names_a_host(far))
            ARRAY_PUSH(hosts, mem_copy_text(node_first_word(far)));
        else if (far && far->type == NODE_CA && node_is_host(far))
            tree->nameless_hosts++;
        else if (tree->written[far_id] && tree->tiers.of[far_id] < tree->tiers.of[id])
            ARRAY_PUSH(children, mem_copy_text(tree->names[far_id]));
    }
    /* A line has nodes or switches, never both. */
    const Label leaf = label("%s%s", tree->names[id], children.count ? "-hosts" : "");
    if (hosts.count)
        write_line(tree, leaf.text, "Nodes", &hosts);
    if (hosts.count && children.count)
        ARRAY_PUSH(children, mem_copy_text(leaf.text));
    if (children.count)
        write_line(tree, tree->names[id], "Switches", &children);
    tree->written[id] = hosts.count || children.count;
}

static int compare_switches(const void *left, const void *right, void *context)
{
    const Tree *tree = context;
    const NodeId a = *(const NodeId *)left, b = *(const NodeId *)right;
    return tree->tiers.of[a] != tree->tiers.of[b]
               ? ORDER(tree->tiers.of[a], tree->tiers.of[b])
               : text_natural_order(tree->names[a], tree->names[b]);
}

EXPORTER(export_slurm)
{
    const Fabric *fabric = job->fabric;
    if (!fabric->switches.count)
        return FAIL_WITH(EXPORT_IMPOSSIBLE, error, "the fabric has no switch");
    Tree tree = {fabric,
                 tiers_make(fabric),
                 NEW(char *, fabric->nodes.count),
                 NEW(bool, fabric->nodes.count),
                 0,
                 job->out};
    name_switches(&tree);
    AUTO_FREE NodeId *order = NEW(NodeId, fabric->switches.count);
    memcpy(order, fabric->switches.items, fabric->switches.count * sizeof *order);
    sort_items(order, fabric->switches.count, sizeof *order, compare_switches, &tree);

    fputs("# topology.conf, written by fabscan. A host's name is the first word of its adapter's "
          "description.\n",
          job->out);
    if (fabric_has_holes(fabric, PART_TOPOLOGY))
        fputs("# INCOMPLETE: a part of the fabric could not be read, so hosts and switches may be "
              "missing.\n",
              job->out);
    for (size_t i = 0; i < fabric->switches.count; i++)
        write_switch(&tree, order[i]);
    if (tree.nameless_hosts)
        fprintf(job->out, "# Left out, because the description is no host name: %s.\n",
                counted(tree.nameless_hosts, "adapter port").text);

    ARRAY_EACH (const NodeId, id, fabric->switches)
        free(tree.names[*id]);
    free(tree.names);
    free(tree.written);
    tiers_free(&tree.tiers);
    return EXPORT_WRITTEN;
}
