#include "wiring.h"

#include "base/parse.h"
#include "io/load/load.h"
#include "testing.h"

#include <inttypes.h>
#include <string.h>

WiredEnd wired(Wiring *wiring, const char *name, unsigned port)
{
    uint32_t index = 1;
    while (index <= wiring->last && strcmp(wiring->nodes[index].name, name) != 0)
        index++;
    REQUIRE(index < COUNT_OF(wiring->nodes) && port <= WIRED_PORTS, "%s:%u", name, port);
    if (index > wiring->last) {
        wiring->nodes[++wiring->last] =
            (WiredNode){.guid = index * 0x100ULL, .is_switch = !starts_with(name, "cn")};
        TEXT_COPY(wiring->nodes[index].name, name);
    }
    return (WiredEnd){index, .port = (uint8_t)port};
}

void wiring_join(Wiring *wiring, WiredEnd a, WiredEnd b)
{
    wiring->nodes[a.node].peers[a.port] = b;
    wiring->nodes[b.node].peers[b.port] = a;
}

WiredEnd wiring_unplug(Wiring *wiring, WiredEnd end)
{
    const WiredEnd far = wiring->nodes[end.node].peers[end.port];
    wiring->nodes[end.node].peers[end.port] = wiring->nodes[far.node].peers[far.port] =
        (WiredEnd){0};
    return far;
}

void wiring_swap(Wiring *wiring, WiredEnd a, WiredEnd b)
{
    const WiredEnd from_a = wiring_unplug(wiring, a), from_b = wiring_unplug(wiring, b);
    wiring_join(wiring, a, from_b);
    wiring_join(wiring, b, from_a);
}

void wiring_add_tree(Wiring *wiring, unsigned leaves, unsigned spines, unsigned hosts_per_leaf)
{
    for (unsigned leaf = 1, host = 1; leaf <= leaves; leaf++) {
        const Label name = label("leaf%u", leaf);
        for (unsigned port = 1; port <= hosts_per_leaf + spines; port++) {
            const unsigned spine = port > hosts_per_leaf ? port - hosts_per_leaf : 0;
            const WiredEnd near = wired(wiring, name.text, spine ? 10 + spine : port);
            wiring_join(wiring, near,
                        spine ? wired(wiring, label("spine%u", spine).text, leaf)
                              : wired(wiring, label("cn%u mlx5_0", host++).text, 1));
        }
    }
}

static Label id_label(const WiredNode *node)
{
    return label("\"%c-%016" PRIx64 "\"", node->is_switch ? 'S' : 'H', node->guid);
}

static Label port_guid_label(const WiredNode *node)
{
    return node->is_switch ? (Label){""} : label("(%" PRIx64 ")", node->guid + 1);
}

static void write_node(Text *text, const Wiring *wiring, uint32_t index)
{
    const WiredNode *node = &wiring->nodes[index];
    bool has_head = false;
    for (unsigned port = 1; port <= WIRED_PORTS; port++) {
        const WiredEnd end = node->peers[port];
        const WiredNode *far = &wiring->nodes[end.node];
        if (!end.node)
            continue;
        if (!has_head && node->is_switch)
            text_add(text, "\nSwitch\t%d %s\t# \"%s\" base port 0 lid %u lmc 0\n", WIRED_PORTS,
                     id_label(node).text, node->name, index);
        else if (!has_head)
            text_add(text, "\nCa\t1 %s\t# \"%s\"\n", id_label(node).text, node->name);
        has_head = true;
        text_add(text, "[%u]%s\t%s[%u]%s\t# %s\"%s\" lid %u %s\n", port, port_guid_label(node).text,
                 id_label(far).text, end.port, port_guid_label(far).text,
                 node->is_switch ? "" : label("lid %u lmc 0 ", index).text, far->name, end.node,
                 end.is_slow ? "1xHDR" : "4xHDR");
    }
}

const char *wiring_file(const Wiring *wiring)
{
    Text text = {0};
    for (uint32_t index = 1; index <= wiring->last; index++)
        write_node(&text, wiring, index);
    const char *path = memory_file(text.data, text.length);
    text_free(&text);
    return path;
}

const Fabric *wiring_load(const Wiring *wiring)
{
    const char *path = wiring_file(wiring);
    Strings notes = {0};
    Error error;
    const Fabric *fabric = load_paths(&path, 1, NULL, &notes, &error);
    REQUIRE(fabric, "%s", error.text);
    strings_free(&notes);
    return fabric;
}
