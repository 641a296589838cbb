#include "analysis/compare/wording.h"

#include "topo/model/chassis.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"

#include <string.h>

/* "2 switches and 6 hosts"; empty if nothing went with it. */
static Label followers_label(const Departure *departure)
{
    const Label switches =
        departure->switches ? counted(departure->switches, "switch") : (Label){""};
    if (!departure->adapters)
        return switches;
    return label("%s%s%s", switches.text, *switches.text ? " and " : "",
                 counted(departure->adapters,
                         departure->whole_hosts == departure->adapters ? "host" : "host adapter")
                     .text);
}

static Label switch_missing_label(const Fabric *old, const Departure *departure)
{
    const char *chip = port_node(old, departure->was)->label;
    const Label name = departure->chips ? label("%.*s (%s)", (int)departure->box_name_length, chip,
                                                counted(departure->chips, "chip").text)
                                        : label("%s", chip);
    const Label followers = followers_label(departure);
    if (departure->accomplices)
        return label("%s is gone; behind it and %s, %s are out of reach", name.text,
                     counted(departure->accomplices, "other lost switch").text, followers.text);
    if (*followers.text)
        return label("%s is gone, and %s with it", name.text, followers.text);
    return departure->cables
               ? label("%s is gone, with %s", name.text, counted(departure->cables, "cable").text)
               : label("%s is gone", name.text);
}

static Label silent_label(const Pairing *pairing, const Departure *departure)
{
    const Label followers = followers_label(departure),
                socket = port_label(pairing->now, departure->now);
    return label("%s does not answer, though %s%s", port_node(pairing->old, departure->was)->label,
                 departure->cables > 1 ? label("%u of its links are up", departure->cables).text
                                       : label("its link on %s is up", socket.text).text,
                 *followers.text ? label("; %s behind it could not be read", followers.text).text
                                 : "");
}

static Label host_missing_label(const Pairing *pairing, const Departure *departure)
{
    const Node *node = port_node(pairing->old, departure->was);
    const Label socket = port_label(pairing->now, departure->now),
                host = label("%s", node_first_word(node));
    if (departure->adapters == 1)
        return label("%s is gone from %s", node->label, socket.text);
    if (departure->adapters == departure->adapters_in_host)
        return label("%s is gone, with all %u adapters; the first was on %s", host.text,
                     departure->adapters, socket.text);
    return label("%s has lost %u of its %u adapters; the first is %s, from %s", host.text,
                 departure->adapters, departure->adapters_in_host, node->label, socket.text);
}

static Label moved_label(const Pairing *pairing, const Departure *departure)
{
    const Port *far = port_peer(pairing->now, departure->now);
    if (!port_on_switch(pairing->now, far))
        return label("%s has moved from %s to %s", port_label(pairing->now, far).text,
                     port_label(pairing->old, departure->was).text,
                     port_label(pairing->now, departure->now).text);
    return label("the cable %s now runs from %s", cable_label(pairing->old, departure->was).text,
                 cable_label(pairing->now, departure->now).text);
}

static Label replaced_label(const Pairing *pairing, const Departure *departure)
{
    const Node *was = port_node(pairing->old, departure->was),
               *node = port_node(pairing->now, departure->now);
    const bool is_renamed = strcmp(was->short_name, node->short_name) != 0;
    return label("%s was replaced: GUID %s is now %s%s",
                 place_label(pairing->old, departure->was).text,
                 guid_label(node_any_guid(pairing->old, was)).text,
                 guid_label(node_any_guid(pairing->now, node)).text,
                 is_renamed ? label(", called '%s'", node->short_name).text : "");
}

Label departure_label(const Departures *departures, const Departure *departure)
{
    const Pairing *pairing = &departures->pairing;
    const Fabric *old = pairing->old, *now = pairing->now;
    switch (departure->kind) {
    case SWITCH_MISSING: return switch_missing_label(old, departure);
    case NODE_SILENT: return silent_label(pairing, departure);
    case LINK_MISSING:
        return label("the %s %s is down",
                     link_is_internal(old, departure->was) ? "internal link" : "cable",
                     cable_label(old, departure->was).text);
    case LINK_SLOWED:
        return label("%s runs at %s, and ran at %s", cable_label(now, departure->now).text,
                     rate_label(link_rate(now, departure->now)).text,
                     rate_label(link_rate(old, departure->was)).text);
    case HOST_MISSING: return host_missing_label(pairing, departure);
    case LINK_MOVED: return moved_label(pairing, departure);
    case NODE_REPLACED: return replaced_label(pairing, departure);
    case NODE_NEW: break;
    }
    return label("%s is new", place_label(now, departure->now).text);
}
