/*   ibwarn: [4711] mad_rpc: _do_madrpc failed; dport (DR path slid 0; dlid 0; 0,1,9)
 *   src/query_smp.c:186; umad (DR path slid 0; dlid 0; 0,1,3 Attr 0x11:0) bad status 110; ...
 *   SubnGet(LFT) failed on switch 'leaf2' ... Node GUID 0x2c90200000060 ...; MAD status 0x0 AM 0x0
 */
#include "io/dump/tool_messages.h"

#include "base/limits.h"
#include "base/parse.h"
#include "topo/model/builder.h"
#include "topo/model/labels.h"

#include <string.h>

enum { ASKED_DESCRIPTION = 0x10, ASKED_NODE = 0x11, ASKED_PORT = 0x15 };

/* Whether the rest of the line closes a description, in any format. A message never does. */
static bool closes_a_description(const char *rest)
{
    return strchr(rest, '"') || strstr(rest, "} LID:") || strstr(rest, "' - '") ||
           ends_with(rest, ":") || ends_with(rest, "'") || ends_with(rest, "')") ||
           ends_with(rest, "' )");
}

static const char *find_ibwarn(const char *text)
{
    for (const char *start = text; (start = strstr(start, "ibwarn: [")); start++) {
        const char *at = start + strlen("ibwarn: [");
        uint64_t process;
        if (take_decimal(&at, UINT32_MAX, &process) && take(&at, "]") && !closes_a_description(at))
            return start;
    }
    return NULL;
}

/* libibnetdisc begins with the path of its source file, which depends on how it was built. */
static const char *find_source_line(const char *text)
{
    static const char *const files[] = {"query_smp.c:", "ibnetdisc.c:", "chassis.c:"};
    static const char *const folders[] = {
        "/build/",         "/var/tmp/",     "/tmp/", "../libibnetdisc/",
        "./libibnetdisc/", "libibnetdisc/", "src/"};
    const char *file = NULL;
    for (size_t i = 0; !file && i < COUNT_OF(files); i++)
        file = strstr(text, files[i]);
    if (!file || closes_a_description(file))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *start = strstr(text, folders[i]);
        if (start && start < file)
            return start;
    }
    return strcspn(text, " \t") < (size_t)(file - text) ? file : text;
}

const char *tool_message_find(const char *text)
{
    if (!strpbrk(text, "[;")) /* most lines of a table end here */
        return NULL;
    const char *found = find_ibwarn(text);
    if (!found && (found = strstr(text, "SubnGet(")) &&
        (!strstr(found, "; MAD status") || closes_a_description(found)))
        found = NULL;
    return found ? found : find_source_line(text);
}

static bool find_hex(const char *text, const char *key, uint64_t max, uint64_t *value)
{
    const char *at = strstr(text, key);
    return at && take(&at, key) && take_hex(&at, max, value);
}

bool tool_message_lost_block(const char *message, uint64_t *guid, uint32_t *block)
{
    uint64_t modifier;
    if (!starts_with(message, "SubnGet(") || starts_with(message, "SubnGet(MFT)") ||
        !find_hex(message, "AM 0x", LID_MAX / LFT_BLOCK, &modifier))
        return false;
    *block = (uint32_t)modifier;
    if (!find_hex(message, "Node GUID", UINT64_MAX, guid))
        *guid = 0;
    return true;
}

static bool parse_path(const char *message, FailedQuery *query)
{
    const char *at = strstr(message, "DR path");
    uint64_t number;
    if (!at || !take(&at, "DR path"))
        return false;
    if (take(&at, "slid") && !(take_decimal(&at, UINT16_MAX, &number) && take(&at, "; dlid") &&
                               take_decimal(&at, UINT16_MAX, &number) && take(&at, ";")))
        return false;
    if (!take_decimal(&at, 0, &number))
        return false;
    while (take(&at, ",")) {
        if (query->hop_count == PATH_HOPS_MAX || !take_decimal(&at, PORT_NUMBER_MAX, &number) ||
            !number)
            return false;
        query->hops[query->hop_count++] = (uint8_t)number;
    }
    return true;
}

static FailedQuery parse_query(const char *message)
{
    FailedQuery query = {.was_refused =
                             strstr(message, "; mad (") || strstr(message, "error status")};
    query.has_path = parse_path(message, &query);
    const char *at = strstr(message, "Attr 0x");
    uint64_t attribute, modifier;
    if (at && take(&at, "Attr") && take_hex(&at, UINT16_MAX, &attribute) && take(&at, ":") &&
        take_decimal(&at, UINT32_MAX, &modifier)) {
        query.attribute = (uint16_t)attribute;
        query.modifier = (uint32_t)modifier;
    }
    return query;
}

/* Many devices refuse the vendor's port attribute, and a dump holds nothing of SwitchInfo. */
static bool takes_from_topology(const char *message, const FailedQuery *query)
{
    static const char *const signs[] = {"fail",    "bad status", "error",       "timed out",
                                        "timeout", "duplicate",  "outstanding", "OOM"};
    if (query->attribute)
        return query->attribute == ASKED_DESCRIPTION || query->attribute == ASKED_NODE ||
               query->attribute == ASKED_PORT;
    return !strstr(message, "chassis.c:") && contains_any(message, signs, COUNT_OF(signs));
}

void tool_messages_add(ToolMessages *messages, const char *message, const Line *line)
{
    /* Discovery asks neither for tables nor by LID, so these failures are another command's. */
    if (starts_with(message, "SubnGet(") || strstr(message, "dport (Lid")) {
        while (messages->queries.count > messages->explained)
            free(messages->queries.items[--messages->queries.count].where);
        return;
    }
    FailedQuery query = parse_query(message);
    if (!takes_from_topology(message, &query)) {
        messages->harmless_line = messages->harmless_line ? messages->harmless_line : line->number;
        return;
    }
    if (messages->queries.count > LIMIT_NODES)
        return;
    if (messages->queries.count == LIMIT_NODES) /* it stands for all the rest */
        query = (FailedQuery){0};
    query.where = text_format("%s:%u", line->file, line->number);
    ARRAY_PUSH(messages->queries, query);
    if (!starts_with(message, "ibwarn"))
        messages->explained = messages->queries.count;
}

void tool_messages_move(ToolMessages *to, ToolMessages *from)
{
    ARRAY_EACH (const FailedQuery, query, from->queries)
        ARRAY_PUSH(to->queries, *query);
    from->queries.count = 0;
}

void tool_messages_free(ToolMessages *messages)
{
    ARRAY_EACH (FailedQuery, query, messages->queries)
        free(query->where);
    ARRAY_FREE(messages->queries);
    *messages = (ToolMessages){0};
}

/* Ports that the dump shows as empty, and that a query which could not be placed may be about. */
typedef struct {
    bool numbers[PORT_NUMBER_MAX + 1];
    bool lids, descriptions;
} Doubts;

/* The port by which the path's last hop leaves, or for no hops the origin. NULL if it gets lost. */
static Port *last_exit(Fabric *fabric, const FailedQuery *query)
{
    if (!query->has_path || fabric->origin == NONE)
        return NULL;
    PortId exit = fabric->origin;
    for (unsigned hop = 0; hop < query->hop_count; hop++) {
        const Port *from = fabric_port(fabric, exit);
        const Node *node = hop ? port_neighbour_switch(fabric, from) : port_node(fabric, from);
        if (!node || query->hops[hop] > node->port_count)
            return NULL;
        exit = node->first_port + query->hops[hop];
    }
    return port_is_present(fabric, fabric_port(fabric, exit)) ? &fabric->ports.items[exit] : NULL;
}

static void add_hole(Fabric *fabric, const FailedQuery *query, const HoleKind *kind,
                     const Port *port)
{
    const Hole hole = {kind, query->was_refused ? CAUSE_REFUSED : CAUSE_SILENT, port->number,
                       port->node, NULL};
    fabric_add_noted_hole(fabric, kind, hole.cause, hole.node, hole.port,
                          label("%s: %s", query->where, hole_label(fabric, &hole).text).text);
}

static void forget_port(Fabric *fabric, const FailedQuery *query, const Port *arrival)
{
    const Node *node = port_node(fabric, arrival);
    const unsigned number =
        node->type == NODE_SWITCH ? MIN(query->modifier & 0xFF, node->port_count) : arrival->number;
    Port *asked = &fabric->ports.items[node->first_port + number];
    asked->has_lid &= asked->lid != 0;
    /* A switch's other ports are asked only once port 0 has answered. */
    for (Port *port = asked - number + 1; port <= asked - number + node->port_count; port++)
        if ((port == asked || !number) && port->link == LINK_NONE)
            port->link = LINK_UNKNOWN;
    add_hole(fabric, query, &hole_port, asked);
}

static bool place_query(Fabric *fabric, const FailedQuery *query)
{
    Port *exit = last_exit(fabric, query);
    if (!exit)
        return false;
    const Port *arrival = query->hop_count ? port_peer(fabric, exit) : exit;
    if (!arrival && (query->attribute == ASKED_NODE || !query->attribute)) {
        exit->link = LINK_SILENT;
        add_hole(fabric, query, &hole_peer, exit);
        return true;
    }
    if (arrival && query->attribute == ASKED_PORT) {
        forget_port(fabric, query, arrival);
    } else if (arrival && query->attribute == ASKED_DESCRIPTION) {
        Node *node = &fabric->nodes.items[arrival->node];
        node->has_description &= *node->description != '\0';
        add_hole(fabric, query, &hole_description,
                 node->type == NODE_SWITCH ? port_endpoint(fabric, arrival) : arrival);
    }
    /* A node that was silent on this cable may have been found from its other end. */
    return arrival && query->attribute;
}

static Label unplaced_label(const FailedQuery *query)
{
    Join hops = {.separator = ","};
    join_add(&hops, "0");
    for (unsigned hop = 0; hop < query->hop_count; hop++)
        join_add(&hops, "%u", query->hops[hop]);
    const Label path = join_label(&hops);
    if (!query->has_path)
        return label("%s: the tool says that a query failed, so the dump may lack nodes",
                     query->where);
    return label("%s: the tool says that the node behind path %s %s", query->where, path.text,
                 query->was_refused ? "refused a query" : "did not answer");
}

static void note_unplaced(Fabric *fabric, const FailedQuery *query, Doubts *doubts)
{
    const bool about_port = query->attribute == ASKED_PORT,
               about_name = query->attribute == ASKED_DESCRIPTION;
    const unsigned number = about_port ? query->modifier & 0xFF
                            : query->has_path && query->hop_count && query->attribute
                                ? query->hops[query->hop_count - 1]
                                : 0;
    doubts->lids |= about_port || !query->attribute;
    doubts->descriptions |= about_name || !query->attribute;
    for (unsigned each = 1; each <= PORT_NUMBER_MAX && !about_name; each++)
        doubts->numbers[each] |= !number || each == number;
    fabric_add_noted_hole(fabric, about_name ? &hole_description : &hole_file, CAUSE_NOT_IN_FILE,
                          NONE, 0, unplaced_label(query).text);
}

/* iblinkinfo also marks the ports whose far ends were silent, which says more than a path does. */
static bool silent_ports_explain_all(const ToolMessages *messages, const Fabric *fabric)
{
    size_t silent = 0, failed = 0;
    ARRAY_EACH (const Port, port, fabric->ports)
        silent += port->link == LINK_SILENT;
    ARRAY_EACH (const FailedQuery, query, messages->queries)
        failed += query->attribute == ASKED_NODE;
    return failed <= silent;
}

void tool_messages_apply(const ToolMessages *messages, Fabric *fabric)
{
    if (!messages->queries.count)
        return;
    const bool explained = silent_ports_explain_all(messages, fabric);
    Doubts doubts = {0};
    ARRAY_EACH (const FailedQuery, query, messages->queries)
        if (!(explained && query->attribute == ASKED_NODE) && !place_query(fabric, query))
            note_unplaced(fabric, query, &doubts);
    ARRAY_EACH (Port, port, fabric->ports) {
        port->has_lid &= !doubts.lids || port->lid;
        if (doubts.numbers[port->number] && port->link == LINK_NONE && !port->state &&
            port_on_switch(fabric, port))
            port->link = LINK_UNKNOWN;
    }
    ARRAY_EACH (Node, node, fabric->nodes)
        node->has_description &= !doubts.descriptions || *node->description;
}
