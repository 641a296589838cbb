#include "topo/select/search.h"

#include "base/parse.h"
#include "topo/select/selector_index.h"

#include <string.h>

#define GUID_DIGITS_MIN 5 /* fewer would be a LID */

typedef struct {
    uint64_t lid;  /* 0 if it is none */
    uint64_t guid; /* its digits, anywhere in a GUID */
    size_t guid_digits;
} Needle;

static Needle needle_for(const char *text)
{
    Needle needle = {0};
    const char *digits = starts_with(text, "0x") || starts_with(text, "0X") ? text + 2 : text,
               *rest = digits;
    if (!parse_number(text, LID_MAX, &needle.lid))
        needle.lid = 0;
    if (strlen(digits) >= GUID_DIGITS_MIN && strlen(digits) <= 16 &&
        take_hex(&rest, UINT64_MAX, &needle.guid) && !*rest)
        needle.guid_digits = strlen(digits);
    return needle;
}

static bool guid_holds(uint64_t guid, const Needle *needle)
{
    for (size_t skipped = 0; guid && needle->guid_digits && skipped + needle->guid_digits <= 16;
         skipped++)
        if ((guid << 4 * skipped) >> 4 * (16 - needle->guid_digits) == needle->guid)
            return true;
    return false;
}

static bool has_address(const Fabric *fabric, const Port *port, const Needle *needle)
{
    return (needle->lid && port_owns_lid(port, (uint32_t)needle->lid)) ||
           guid_holds(port->guid, needle) || guid_holds(port_node(fabric, port)->guid, needle);
}

static bool has_in_name(const Node *node, const char *text)
{
    return strcasestr(node->name, text) || (node->alias && strcasestr(node->description, text)) ||
           (strchr(text, '/') && strcasestr(node->short_name, text));
}

bool *nodes_matching(const Fabric *fabric, const char *text)
{
    const Needle needle = needle_for(text);
    AUTO(selectors_free) Selectors list = {0};
    Error unused;
    const bool is_host_list = strpbrk(text, "[,") && selectors_parse(&list, text, &unused);
    bool *matches = is_host_list ? nodes_selected(fabric, &list) : NEW(bool, fabric->nodes.count);
    ARRAY_EACH (const Node, node, fabric->nodes)
        matches[node_id(fabric, node)] |= has_in_name(node, text);
    PORTS_EACH (port, fabric, fabric->endpoints)
        if ((needle.lid || needle.guid_digits) && has_address(fabric, port, &needle))
            matches[port->node] = true;
    return matches;
}

Indices endpoints_matching(const Fabric *fabric, const Indices *nodes, const char *text)
{
    const Needle needle = needle_for(text);
    Indices found = {0};
    ARRAY_EACH (const PortId, id, fabric->endpoints)
        if ((needle.lid || needle.guid_digits) &&
            has_address(fabric, fabric_port(fabric, *id), &needle))
            ARRAY_PUSH(found, *id);
    NODES_EACH (node, fabric, *nodes) {
        const unsigned last = node->type == NODE_SWITCH ? 0 : node->port_count;
        for (unsigned number = 0; number <= last && has_in_name(node, text); number++)
            if (port_is_endpoint(fabric, node_port(fabric, node, number)) &&
                !has_address(fabric, node_port(fabric, node, number), &needle))
                ARRAY_PUSH(found, node->first_port + number);
    }
    return found;
}
