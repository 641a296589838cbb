#include "src/actions/selecting.h"

#include "topo/select/selector_index.h"

#include <string.h>

void note_selection(const Selection *selection)
{
    if (selection->unknown_column)
        print_error("no row has a known '%s'", selection->unknown_column);
    if (selection->clutter)
        print_error("left out %s of aggregation nodes and their links; --verbose lists them",
                    counted(selection->clutter, "row").text);
}

static bool has_match(const TableQuery *query, const Fabric *fabric)
{
    AUTO_FREE bool *selected = nodes_selected(fabric, &query->match);
    return memchr(selected, true, fabric->nodes.count);
}

void note_if_nothing_matches(const TableQuery *query, const Fabric *fabric, const Fabric *other)
{
    if (query->match.count && !has_match(query, fabric) && !(other && has_match(query, other)))
        print_error(
            "no node fits --match; a selector is a whole name or a pattern such as 'leaf*'");
}

ExitStatus status_of_not_found(const Fabric *fabric, Error *error)
{
    if (!fabric_has_holes(fabric, PART_TOPOLOGY) && (fabric->parts & PART_TOPOLOGY))
        return EXIT_USAGE;
    return FAIL_WITH(EXIT_UNKNOWN, error, "%s, but the fabric could not be read in full",
                     error->text);
}

static bool has_matching_host(const Fabric *fabric, const Selectors *match)
{
    AUTO_FREE bool *selected = nodes_selected(fabric, match);
    AUTO_FREE Indices ports = fabric_host_ports(fabric, selected);
    return ports.count;
}

ExitStatus require_matching_host(const Run *run, const Fabric *other, Error *error)
{
    const Selectors *match = &run->options->query.match;
    if (!match->count || has_matching_host(run->fabric, match) ||
        (other && has_matching_host(other, match)))
        return EXIT_DONE;
    error_set(error,
              "no host fits --match; give whole names, or a host list such as 'gpu[001-032]'");
    return status_of_not_found(run->fabric, error);
}
