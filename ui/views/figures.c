#include "ui/views/figures.h"

#include "analysis/list/lists.h"
#include "topo/model/labels.h"
#include "topo/parts/sms.h"
#include "ui/page/cells.h"
#include "ui/screen/panel.h"

#define BOTH_ENDS_FROM_WIDTH 120
#define NEARLY_FULL 0.9
#define IDLE_BELOW 0.0005

static double share_of(size_t part, size_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static Panel tiers_panel(const Statistics *statistics)
{
    Panel panel = {.title = "SWITCHES, AND PORTS UP"};
    ARRAY_EACH (const Share, tier, statistics->tiers)
        panel_add(
            &panel, PLAIN, label("%s %s", grouped_digits(tier->count).text, tier->name).text,
            label("%s/%s", grouped_digits(tier->part).text, grouped_digits(tier->whole).text).text,
            share_of(tier->part, tier->whole));
    return panel;
}

/* `whole_noun` may be NULL. */
static Panel shares_panel(Panel panel, const Shares *shares, const char *whole_noun)
{
    size_t most = 0;
    ARRAY_EACH (const Share, share, *shares)
        most = MAX(most, share->count);
    ARRAY_EACH (const Share, share, *shares)
        panel_add(&panel, PLAIN,
                  whole_noun
                      ? label("%s (%s)", share->name, counted(share->whole, whole_noun).text).text
                      : share->name,
                  grouped_digits(share->count).text, share_of(share->count, most));
    return panel;
}

static Panel sms_panel(const Fabric *fabric)
{
    Panel panel = {.title = "SUBNET MANAGERS"};
    AUTO(table_free) Table table = list_table(&list_sms, fabric, NULL);
    if ((fabric->parts & PART_SMS) && !table.row_count)
        panel_add(&panel, BAD, "none is running", "", NO_BAR);
    ARRAY_EACH (const uint32_t, id, table.ids) {
        const Sm *sm = &fabric_sms(fabric)->items[*id];
        panel_add(&panel,
                  sm->state == SM_MASTER    ? GOOD
                  : sm->state == SM_STANDBY ? PLAIN
                                            : WARNING,
                  port_label(fabric, fabric_port(fabric, sm->port)).text, sm_label(sm).text,
                  NO_BAR);
    }
    return panel;
}

static Panel lids_panel(const AnalysedFabric *analysed)
{
    const Placement *placement = &analysed->document.audit.placement;
    Panel panel = {.title = placement->plan ? "LIDS IN USE, BY CLASS" : "LIDS IN USE"};
    for (size_t index = 0; placement->plan && index < placement->plan->classes.count; index++) {
        const ClassUse *use = &placement->use[index];
        const char *name = placement->plan->classes.items[index].name;
        panel_add(
            &panel,
            use->strays                                    ? BAD
            : share_of(use->used, use->size) > NEARLY_FULL ? WARNING
                                                           : PLAIN,
            use->strays ? label("%s, %s", name, counted(use->strays, "stray").text).text : name,
            label("%s/%s", grouped_digits(use->used).text, grouped_digits(use->size).text).text,
            share_of(use->used, use->size));
    }
    ARRAY_EACH (const Share, kind, analysed->statistics.lid_kinds)
        if (!placement->plan)
            panel_add(&panel, kind->part ? PLAIN : WARNING,
                      label("%-8s %s", kind->name,
                            kind->part
                                ? lid_range_label((uint32_t)kind->part, (uint32_t)kind->whole).text
                                : "")
                          .text,
                      grouped_digits(kind->count).text, NO_BAR);
    return panel;
}

static Label link_name(const Fabric *fabric, const Port *port, bool both_ends, const char *joint)
{
    const Port *peer = port_peer(fabric, port);
    if (!both_ends)
        return port_label(fabric, port);
    return label("%s %s %s", port_label(fabric, port).text, joint, port_label(fabric, peer).text);
}

static Panel busiest_panel(const AnalysedFabric *analysed, bool both_ends)
{
    const Ranking *ranking = &analysed->statistics.busiest;
    Panel panel = {"BUSIEST LINKS", .ends_anywhere = true};
    for (const RankedLink *link = ranking->items;
         link < ranking->items + ranking->count && link->value >= IDLE_BELOW; link++)
        panel_add(&panel, link->value > NEARLY_FULL ? WARNING : PLAIN,
                  link_name(analysed->fabric, fabric_port(analysed->fabric, link->port), both_ends,
                            glyph(GLYPH_ARROW))
                      .text,
                  label("%.1f%%", link->value * 100).text, link->value);
    if (ranking->count && !panel.lines.count)
        panel_add(&panel, FAINT, "all measured are below 0.1%", "", NO_BAR);
    return panel;
}

static Panel no_traffic_panel(const UiState *ui)
{
    const AnalysedFabric *analysed = ui->analysed;
    Panel panel = {"BUSIEST LINKS", .is_extra = true};
    if (!analysed->statistics.busiest.count && ui->options->source.recount &&
        fabric_has_counters(analysed->fabric))
        panel_add(&panel, FAINT,
                  analysed->fabric->parts & PART_SAMPLES ? "no traffic could be measured"
                                                         : "press a to measure the traffic",
                  "", NO_BAR);
    return panel;
}

static Panel worst_panel(const AnalysedFabric *analysed, bool both_ends)
{
    const Fabric *fabric = analysed->fabric;
    const Ranking *ranking = &analysed->statistics.worst;
    Panel panel = {"LINKS WITH MOST ERRORS", .ends_anywhere = true};
    for (const RankedLink *link = ranking->items; link < ranking->items + ranking->count; link++) {
        const Port *port = fabric_port(fabric, link->port);
        panel_add(&panel, finding_style(analysed_finding_at(analysed, port)),
                  link_name(fabric, port, both_ends, "to").text,
                  grouped_digits((uint64_t)MIN(link->value, 1e18)).text,
                  link->value / ranking->items[0].value);
    }
    if (!ranking->count && fabric_has_counters(fabric))
        panel_add(&panel, FAINT,
                  fabric_has_holes(fabric, PART_ERRORS) ? "none in the counters that were read"
                                                        : "none has any",
                  "", NO_BAR);
    return panel;
}

static Panel switches_panel(const AnalysedFabric *analysed)
{
    const Statistics *statistics = &analysed->statistics;
    Panel panel = {statistics->busiest.count ? "EACH SWITCH'S BUSIEST PORT"
                                             : "EACH SWITCH'S PORTS UP",
                   .is_extra = true};
    ARRAY_EACH (const SwitchCell, cell, statistics->switches) {
        const Finding *finding = analysed_finding(analysed, analysed->node_finding[cell->node]);
        if (statistics->switches.count <= SWITCHES_NAMED_MAX)
            panel_add(
                &panel, finding_style(finding),
                label("%s%s", fabric_node(analysed->fabric, cell->node)->label, finding ? " !" : "")
                    .text,
                cell->level < 0 ? "?" : label("%.0f%%", cell->level * 100).text, cell->level);
    }
    return panel;
}

static Panel origin_panel(const Fabric *fabric)
{
    Panel panel = {"LOCAL PORT", .is_extra = true, .ends_anywhere = true};
    if (fabric->origin == NONE)
        return panel;
    const Port *port = fabric_port(fabric, fabric->origin);
    const Label device = *fabric->scan.device
                             ? label("%s:%u ", fabric->scan.device, fabric->scan.device_port)
                             : (Label){""};
    panel_add(&panel, PLAIN, port_label(fabric, port).text, "", NO_BAR);
    if (port->peer != NONE)
        panel_add(&panel, PLAIN,
                  label("on %s", port_label(fabric, port_peer(fabric, port)).text).text, "",
                  NO_BAR);
    panel_add(&panel, !port->state || port->state == STATE_ACTIVE ? PLAIN : BAD,
              label("%s%s%s%s%sLID %s", device.text,
                    port->state ? or_unknown(port_state_name(port->state)) : "",
                    port->state ? ", " : "",
                    port->number ? rate_label(link_rate(fabric, port)).text : "",
                    port->number ? ", " : "", port_lids_label(port).text)
                  .text,
              "", NO_BAR);
    return panel;
}

void draw_figures(const UiState *ui, Box *box)
{
    const AnalysedFabric *analysed = ui->analysed;
    const Statistics *statistics = &analysed->statistics;
    const bool both_ends = box->width >= BOTH_ENDS_FROM_WIDTH;
    Panel panels[] = {
        tiers_panel(statistics),
        sms_panel(analysed->fabric),
        busiest_panel(analysed, both_ends),
        shares_panel((Panel){.title = "LINK RATES"}, &statistics->rates, NULL),
        lids_panel(analysed),
        worst_panel(analysed, both_ends),
        no_traffic_panel(ui),
        origin_panel(analysed->fabric),
        switches_panel(analysed),
        shares_panel((Panel){"HOSTS, BY NAME", .is_extra = true}, &statistics->families, "adapter"),
        shares_panel((Panel){"LEAVES, BY THEIR CABLES", .is_extra = true}, &statistics->leaves,
                     NULL),
        shares_panel((Panel){"ADAPTERS, BY POD", .is_extra = true}, &statistics->pods, "switch"),
    };
    draw_panels(panels, COUNT_OF(panels), box);
}
