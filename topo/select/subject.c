#include "topo/select/subject.h"

#include "base/parse.h"
#include "base/suggestion.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"
#include "topo/select/selector_index.h"

#include <string.h>

#define CANDIDATES_SHOWN 10

/* The first of these that finds anything decides. */
static const NameForms precedence[] = {NAME_WHOLE,  NAME_FIRST_WORD, NAME_SHORT | NAME_LABEL,
                                       NAME_SYSTEM, NAME_RAW,        NAME_RAW_WORD};

/* With a `number` of -1, all of each node's endpoints. */
static void find_named(const Fabric *fabric, const char *name, int number, Indices *found)
{
    for (size_t rank = 0; rank < COUNT_OF(precedence) && !found->count; rank++) {
        NAMED_NODES_EACH (entry, fabric, name, precedence[rank]) {
            const Node *node = fabric_node(fabric, entry->node);
            for (int own = 0; own <= node->port_count; own++) {
                const Port *port = node_port(fabric, node, (unsigned)own);
                if (number < 0 ? port_is_endpoint(fabric, port)
                               : own == number && port_is_present(fabric, port))
                    ARRAY_PUSH(*found, port_id(fabric, port));
            }
        }
    }
}

static void find_addressed(const Fabric *fabric, const char *text, Subject *subject)
{
    uint64_t lid, guid;
    if (parse_number(text, LID_MAX, &lid))
        ARRAY_EACH (const PortId, id, fabric->endpoints)
            if (port_owns_lid(fabric_port(fabric, *id), (uint32_t)lid))
                ARRAY_PUSH(subject->ports, *id);
    subject->lid = subject->ports.count ? (uint32_t)lid : 0;
    if (!subject->lid && parse_guid(text, &guid) && guid) {
        ARRAY_EACH (const PortId, id, fabric->endpoints) {
            const Port *port = fabric_port(fabric, *id);
            if (port->guid == guid || port_node(fabric, port)->guid == guid)
                ARRAY_PUSH(subject->ports, *id);
        }
    }
    subject->is_address = subject->ports.count;
}

static int compare_ports(const void *left, const void *right, void *context)
{
    const PortId a = *(const PortId *)left, b = *(const PortId *)right;
    const int order = text_natural_order(port_node(context, fabric_port(context, a))->label,
                                         port_node(context, fabric_port(context, b))->label);
    return order ? order : ORDER(a, b);
}

/* Two adapters that are both "cn1 HCA-1" are two hosts. A name map may well call both "cn1". */
static bool are_one_hosts(const Node *a, const Node *b)
{
    return a->host != NONE && a->host == b->host &&
           (strcmp(a->short_name, b->short_name) != 0 || !strchr(a->short_name, ' '));
}

static bool is_one(const Fabric *fabric, const Subject *subject)
{
    for (size_t i = 1; i < subject->ports.count; i++) {
        const Node *a = port_node(fabric, fabric_port(fabric, subject->ports.items[i - 1])),
                   *b = port_node(fabric, fabric_port(fabric, subject->ports.items[i]));
        if (subject->lid || (a != b && (subject->is_address || !are_one_hosts(a, b))))
            return false;
    }
    return true;
}

static Label nearest_name(const Fabric *fabric, const char *text)
{
    AUTO_FREE ARRAY(const char *) names = {0};
    ARRAY_EACH (const Node, node, fabric->nodes)
        ARRAY_PUSH(names, node_name_in(node, strchr(text, ' ') ? NAME_SHORT : NAME_SHORT_WORD));
    return text_suggestion(text, names.items, names.count);
}

static bool find_port(const Fabric *fabric, const char *text, Indices *found, Error *error)
{
    const char *colon = strrchr(text, ':');
    uint64_t number;
    if (!colon || !parse_number(colon + 1, PORT_NUMBER_MAX, &number))
        return FAIL(error, "no port has the name, LID or GUID '%s'%s", text,
                    is_digit(*text) ? "" : nearest_name(fabric, text).text);
    const Label name = label("%.*s", (int)(colon - text), text);
    find_named(fabric, name.text, (int)number, found);
    if (found->count)
        return true;
    find_named(fabric, name.text, -1, found);
    const bool has_node = found->count;
    ARRAY_FREE(*found);
    return FAIL(error, "no port has the name, LID or GUID '%s'%s", text,
                has_node ? label(": %s has no known port %u", name.text, (unsigned)number).text
                         : nearest_name(fabric, name.text).text);
}

static void find_listed(const Fabric *fabric, const char *text, Subject *subject)
{
    AUTO(selectors_free) Selectors selectors = {0};
    Error unused;
    if (!strpbrk(text, "[,*") || !selectors_parse(&selectors, text, &unused))
        return;
    AUTO_FREE bool *selected = nodes_selected(fabric, &selectors);
    PORTS_EACH (port, fabric, fabric->endpoints)
        if (selected[port->node])
            ARRAY_PUSH(subject->ports, port_id(fabric, port));
    subject->is_list = subject->ports.count;
}

bool subject_find(const Fabric *fabric, const char *text, Subject *subject, Error *error)
{
    *subject = (Subject){0};
    find_addressed(fabric, text, subject);
    find_named(fabric, text, -1, &subject->ports);
    if (!subject->ports.count)
        find_listed(fabric, text, subject);
    if (!subject->ports.count && !find_port(fabric, text, &subject->ports, error))
        return false;
    ARRAY_SORT_WITH(subject->ports, compare_ports, fabric);
    subject->is_one = is_one(fabric, subject);
    return true;
}

void subject_is_ambiguous(const Fabric *fabric, const Subject *subject, const char *text,
                          Error *error)
{
    const Indices *found = &subject->ports;
    AUTO(text_free) Text list = {0};
    for (size_t i = 0; i < MIN(found->count, CANDIDATES_SHOWN); i++) {
        const Port *port = fabric_port(fabric, found->items[i]),
                   *endpoint = port_endpoint(fabric, port);
        text_add(&list, "\n  %s, LID %s, port GUID %s", place_label(fabric, port).text,
                 lid_label(endpoint->lid).text, guid_label(endpoint->guid).text);
    }
    if (found->count > CANDIDATES_SHOWN)
        text_add(&list, "\n  and %zu more", found->count - CANDIDATES_SHOWN);
    error_set(error, "'%s' is ambiguous; give the whole name, NAME:PORT, a LID or a port GUID:%s",
              text, text_of(&list));
}
