#include "topo/model/panel.h"

#include "base/parse.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define DEVICE_QUANTUM_2 0xD2F2
#define QUANTUM_2_CAGES 32
#define PORTS_PER_CAGE 2

/* A port of a switch with twin-port cages. `split` is 0 for a whole port. */
typedef struct {
    uint64_t cage, port, split;
} CagePort;

static bool take_field(const char **cursor, const char *prefix, uint64_t *value)
{
    if (strncasecmp(*cursor, prefix, strlen(prefix)) != 0)
        return false;
    const char *at = *cursor + strlen(prefix);
    if (!take_decimal(&at, UINT8_MAX, value))
        return false;
    *cursor = at;
    return true;
}

/* MLNX-OS and ibdiagnet write ASIC/cage/port[/split], and NVOS sw<cage>p<port>[s<split>]. */
static bool parse_cage_port(const char *at, CagePort *place)
{
    *place = (CagePort){0};
    const bool is_nvos = take_field(&at, "sw", &place->cage);
    if ((!is_nvos && !take_field(&at, "1/", &place->cage)) ||
        !take_field(&at, is_nvos ? "p" : "/", &place->port))
        return false;
    (void)take_field(&at, is_nvos ? "s" : "/", &place->split);
    return !*at;
}

bool is_panel_label(const char *text)
{
    CagePort place;
    const char *slash = strchr(text, '/');
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '/')
            return false;
    return strlen(text) <= PANEL_LABEL_BYTES &&
           (parse_cage_port(text, &place) ||
            (slash && slash > text && is_digit(slash[-1]) && is_digit(slash[1])));
}

uint8_t unsplit_port_number(const char *text)
{
    CagePort place;
    if (!parse_cage_port(text, &place) || place.split || !place.cage ||
        place.cage > QUANTUM_2_CAGES || !place.port || place.port > PORTS_PER_CAGE)
        return 0;
    return (uint8_t)((place.cage - 1) * PORTS_PER_CAGE + place.port);
}

/* In split mode it has twice the ports, and numbers all of them otherwise. The last of 65 leads to
 * the aggregation node. Some dumps give no device ID, but a managed switch names its model. */
static bool is_unsplit_quantum_2(const Node *node)
{
    const unsigned on_panel = QUANTUM_2_CAGES * PORTS_PER_CAGE;
    return node->type == NODE_SWITCH && node->port_count_known &&
           (node->port_count == on_panel || node->port_count == on_panel + 1) &&
           (node->device_id == DEVICE_QUANTUM_2 || strstr(node->description, ":MQM97"));
}

static bool is_same_label(const char *a, const char *b)
{
    CagePort first, second;
    return !strcasecmp(a, b) || (parse_cage_port(a, &first) && parse_cage_port(b, &second) &&
                                 !memcmp(&first, &second, sizeof first));
}

const Port *node_port_by_label(const Fabric *fabric, const Node *node, const char *text)
{
    NODE_PORTS_EACH (port, fabric, node)
        if (is_same_label(port->panel_label, text))
            return port;
    const uint8_t number = is_unsplit_quantum_2(node) ? unsplit_port_number(text) : 0;
    return number && !*node_port(fabric, node, number)->panel_label
               ? node_port(fabric, node, number)
               : NULL;
}

Label port_number_label(const Port *port)
{
    return *port->panel_label ? label("%u [%s]", port->number, port->panel_label)
                              : label("%u", port->number);
}
