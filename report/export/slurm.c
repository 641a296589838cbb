/* topology.conf and topology.yaml, for Slurm's topology/tree plugin. */
#include "report/export/export.h"

#include "base/parse.h"
#include "topo/model/names.h"
#include "topo/select/hostlist.h"
#include "topo/shape/load.h"

#include <inttypes.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
#define SWITCH_NAME_MAX 64
#define HOSTS_SUFFIX "-hosts"

/* A switch has hosts or switches below it, never both. */
typedef struct {
    char *name;
    bool has_hosts;
    Strings members;
} TreeSwitch;

typedef struct {
    const Fabric *fabric;
    Tiers tiers;
    Load *loads;
    Map name_uses;
    uint32_t *entry_of;         /* by NodeId, or NONE: Slurm refuses a child that has no entry */
    ARRAY(TreeSwitch) switches; /* each after its children */
    size_t nameless_hosts;
} Tree;

/* Slurm knows hosts by their short names. An address has no domain. */
static Label host_name(const Node *node)
{
    const char *word = node_first_word(node);
    const bool is_address = !word[strspn(word, "0123456789.")];
    return label("%.*s", (int)strcspn(word, is_address ? "" : "."), word);
}

/* Until a host sets its description, an adapter has the vendor's: "MT4123 ConnectX6 Mellanox
 * Technologies". */
static bool names_a_host(const Node *node)
{
    const Label name = host_name(node);
    return *name.text && !name.text[strspn(name.text, NAME_CHARACTERS)] &&
           !name_is_default(node->short_name) && !starts_with(node->name, "QLogic");
}

/* The short name, in the characters that Slurm takes. */
static Label plain_name(const Node *node)
{
    Label name = label("%s", node->short_name);
    for (char *at = name.text; *(at += strspn(at, NAME_CHARACTERS)); at++)
        *at = '_';
    return name;
}

static char *switch_name(const Tree *tree, const Node *node, const char *suffix)
{
    const Label name = plain_name(node);
    if (*name.text && map_get(&tree->name_uses, hash_text(name.text)) == 1 &&
        strlen(name.text) + strlen(suffix) <= SWITCH_NAME_MAX)
        return text_format("%s%s", name.text, suffix);
    /* The last letter keeps Slurm from reading the GUID's digits as a number. */
    return text_format("%.40s%s%016" PRIx64 "s%s", name.text, *name.text ? "-" : "", node->guid,
                       suffix);
}

static void add_switch(Tree *tree, const Node *node)
{
    const Fabric *fabric = tree->fabric;
    Strings hosts = {0}, children = {0};
    NODE_PORTS_EACH (port, fabric, node) {
        const Node *far = port_neighbour(fabric, port);
        const uint32_t entry = far ? tree->entry_of[node_id(fabric, far)] : NONE;
        if (far && far->type == NODE_CA && node_is_host(far) && names_a_host(far))
            strings_add(&hosts, "%s", host_name(far).text);
        else if (far && far->type == NODE_CA && node_is_host(far))
            tree->nameless_hosts++;
        else if (entry < tree->switches.count &&
                 port_leads_up(fabric, &tree->tiers, tree->loads, port_peer(fabric, port)))
            strings_add(&children, "%s", tree->switches.items[entry].name);
    }
    if (hosts.count)
        ARRAY_PUSH(
            tree->switches,
            (TreeSwitch){switch_name(tree, node, children.count ? HOSTS_SUFFIX : ""), true, hosts});
    if (hosts.count && children.count)
        strings_add(&children, "%s", ARRAY_LAST(tree->switches).name);
    if (children.count)
        ARRAY_PUSH(tree->switches, (TreeSwitch){switch_name(tree, node, ""), false, children});
    if (hosts.count || children.count)
        tree->entry_of[node_id(fabric, node)] = (uint32_t)tree->switches.count - 1;
}

static int compare_switches(const void *left, const void *right, void *context)
{
    const Tree *tree = context;
    const NodeId a = *(const NodeId *)left, b = *(const NodeId *)right;
    if (tree->tiers.of[a] != tree->tiers.of[b])
        return ORDER(tree->tiers.of[a], tree->tiers.of[b]);
    if (tree->loads[a].chain != tree->loads[b].chain)
        return ORDER(tree->loads[b].chain, tree->loads[a].chain);
    const int by_name = text_natural_order(plain_name(fabric_node(tree->fabric, a)).text,
                                           plain_name(fabric_node(tree->fabric, b)).text);
    return by_name ? by_name : ORDER(a, b);
}

static Tree tree_make(const Fabric *fabric)
{
    Tree tree = {fabric, tiers_make(fabric), .entry_of = indices_all_none(fabric->nodes.count)};
    AUTO_FREE Indices order = {0};
    tree.loads = loads_make(fabric, &tree.tiers);
    NODES_EACH (node, fabric, fabric->switches) {
        map_tally(&tree.name_uses, hash_text(plain_name(node).text));
        ARRAY_PUSH(order, node_id(fabric, node));
    }
    ARRAY_SORT_WITH(order, compare_switches, &tree);
    NODES_EACH (node, fabric, order)
        add_switch(&tree, node);
    return tree;
}

static void tree_free(Tree *tree)
{
    ARRAY_EACH (TreeSwitch, each, tree->switches) {
        free(each->name);
        strings_free(&each->members);
    }
    ARRAY_FREE(tree->switches);
    map_free(&tree->name_uses);
    free(tree->entry_of);
    free(tree->loads);
    tiers_free(&tree->tiers);
}

static uint32_t group_of(uint32_t *joined_to, uint32_t index)
{
    while (joined_to[index] != index)
        index = joined_to[index] = joined_to[joined_to[index]];
    return index;
}

/* A switch that nothing joins to the first, or NULL. A host joins its rails. */
static const TreeSwitch *find_unconnected(const Tree *tree)
{
    AUTO_FREE uint32_t *joined_to = NEW(uint32_t, tree->switches.count);
    AUTO(map_free) Map first_with = {0}; /* by the name of a host or a switch */
    for (uint32_t index = 0; index < tree->switches.count; index++) {
        const TreeSwitch *own = &tree->switches.items[index];
        joined_to[index] = index;
        map_put(&first_with, hash_text(own->name), index);
        ARRAY_EACH (char *const, member, own->members) {
            const uint64_t key = hash_text(*member) + own->has_hosts;
            if (map_get(&first_with, key) == NONE)
                map_put(&first_with, key, index);
            joined_to[group_of(joined_to, map_get(&first_with, key))] = group_of(joined_to, index);
        }
    }
    for (uint32_t index = 0; index < tree->switches.count; index++)
        if (group_of(joined_to, index) != group_of(joined_to, 0))
            return &tree->switches.items[index];
    return NULL;
}

static bool check_tree(const Tree *tree, Error *error)
{
    if (!tree->fabric->switches.count)
        return FAIL(error, "the fabric has no switch");
    if (!tree->switches.count)
        return FAIL(error,
                    "no adapter's description is a host name, so the tree would have no hosts");
    const TreeSwitch *apart = find_unconnected(tree);
    return !apart || FAIL(error,
                          "the tree is not connected: no switch of a higher tier joins %s and %s, "
                          "so Slurm would run no job on both",
                          tree->switches.items[0].name, apart->name);
}

static void write_switch(FILE *out, TreeSwitch *entry, bool is_yaml)
{
    AUTO(text_free) Text list = {0};
    hostlist_add(&list, &entry->members);
    if (is_yaml)
        fprintf(out, "      - switch: \"%s\"\n        %s: \"%s\"\n", entry->name,
                entry->has_hosts ? "nodes" : "children", text_of(&list));
    else
        fprintf(out, "SwitchName=%s %s=%s\n", entry->name, entry->has_hosts ? "Nodes" : "Switches",
                text_of(&list));
}

static ExportResult write_tree(const Export *job, bool is_yaml, Error *error)
{
    AUTO(tree_free) Tree tree = tree_make(job->fabric);
    const bool has_holes = fabric_has_holes(job->fabric, PART_TOPOLOGY);
    if (!check_tree(&tree, error))
        return has_holes ? EXPORT_UNKNOWN : EXPORT_IMPOSSIBLE;
    fprintf(job->out,
            "# topology.%s, written by fabscan. A host's name is the first word of its adapter's "
            "description.\n",
            is_yaml ? "yaml" : "conf");
    if (has_holes)
        fputs("# INCOMPLETE: a part of the fabric could not be read, so hosts and switches may be "
              "missing.\n",
              job->out);
    if (is_yaml)
        fputs("- topology: infiniband\n  cluster_default: true\n  tree:\n    switches:\n",
              job->out);
    ARRAY_EACH (TreeSwitch, entry, tree.switches)
        write_switch(job->out, entry, is_yaml);
    if (tree.nameless_hosts)
        fprintf(job->out, "# Left out, because the description is no host name: %s.\n",
                counted(tree.nameless_hosts, "adapter port").text);
    return EXPORT_WRITTEN;
}

EXPORTER(export_slurm)
{
    return write_tree(job, false, error);
}

EXPORTER(export_slurm_yaml)
{
    return write_tree(job, true, error);
}
