#include "report/document/document.h"

#include "topo/model/labels.h"

size_t audit_unrated_links(const Fabric *fabric, const Audit *audit)
{
    if (!(audit->checked >> AREA_LINKS & 1))
        return 0;
    size_t count = 0;
    ARRAY_EACH (const PortId, id, fabric->links)
        count += !rate_is_known(link_rate(fabric, fabric_port(fabric, *id)));
    return count;
}

static void add(Strings *lines, Label line)
{
    ARRAY_PUSH(*lines, mem_copy_text(line.text));
}

Strings audit_omissions(const Fabric *fabric, const Audit *audit)
{
    Strings lines = {0};
    const size_t unrated = audit_unrated_links(fabric, audit);
    const Areas harmless = audit->skipped & ~audit->missing;
    ARRAY_EACH (char *const, doubt, audit->undecided) {
        Text line = {0};
        text_add(&line, "Could not tell: %s", *doubt);
        ARRAY_PUSH(lines, text_release(&line));
    }
    if (audit->lmc_unknown)
        add(&lines,
            label(
                "Incomplete, because the source does not hold the LMC, which the plan asks for."));
    if (unrated)
        add(&lines,
            label("Incomplete, because the rate of %s is not in the source, or is new to fabscan.",
                  counted(unrated, "link").text));
    if (audit->routes.unknown && !fabric_has_holes(fabric, PART_ROUTES))
        add(&lines, label("Incomplete, because the source lacks table entries or ports that routes "
                          "lead through."));
    if (audit->missing)
        add(&lines, label("Incomplete, because the source does not hold what these need: %s.",
                          areas_label(audit->missing).text));
    if (harmless)
        add(&lines, label("Skipped, because the source does not hold them: %s.",
                          areas_label(harmless).text));
    if (audit->left_out)
        add(&lines, label("Skipped, as asked: %s.", areas_label(audit->left_out).text));
    return lines;
}
