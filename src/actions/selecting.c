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
