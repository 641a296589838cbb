/* The report of --impact. */
#include "report/reports.h"

#include "topo/model/labels.h"
#include "topo/select/hostlist.h"

#define SUBJECTS_NAMED 4
#define NOTICEABLE 0.995

static Label subjects_label(const Impact *impact)
{
    Join names = {.limit = SUBJECTS_NAMED, .last_separator = " and "};
    AUTO_FREE HostSet hosts = {0};
    PORTS_EACH (port, impact->fabric, impact->subjects) {
        const Host *host = node_host(impact->fabric, port_node(impact->fabric, port));
        bool is_whole_host = false;
        ARRAY_EACH (const Host *const, lost, impact->cut_off)
            is_whole_host |= *lost == host;
        if (is_whole_host)
            ARRAY_PUSH(hosts, host);
        else
            join_add(&names, "%s",
                     port->number
                         ? label("the cable %s", cable_label(impact->fabric, port).text).text
                         : port_label(impact->fabric, port).text);
    }
    host_set_normalize(&hosts);
    if (hosts.count)
        join_add(&names, "%s", hosts_label(&hosts).text);
    return join_label(&names);
}

static Label owners_of(const Impact *impact, const Indices *ports)
{
    Join names = {.last_separator = " and "};
    PORTS_EACH (port, impact->fabric, *ports)
        join_add(&names, "%s", owner_name(impact->fabric, port));
    return join_label(&names);
}

static Label sms_label(const Impact *impact)
{
    if (!(impact->fabric->parts & PART_SMS))
        return label("Whether an SM goes with it is unknown: the source has no SMs.");
    const Label lost = owners_of(impact, &impact->sms_lost);
    if (!impact->sms_left.count && impact->sms_unknown.count)
        return label(
            "%s. The SM on %s did not answer, so it is unknown whether a working SM remains.",
            impact->sms_lost.count ? label("The SM on %s is lost", lost.text).text
                                   : "No SM is lost",
            owners_of(impact, &impact->sms_unknown).text);
    if (!impact->sms_lost.count)
        return label(impact->sms_left.count ? "No SM is lost."
                                            : "No SM is running, so nothing would be rerouted.");
    if (!impact->sms_left.count)
        return label("No SM is left: the SM on %s is lost, and nothing would be rerouted.",
                     lost.text);
    return label("The SM on %s is lost%s; the SM on %s remains.", lost.text,
                 impact->is_master_lost ? ", which means a failover (see --check=failover)" : "",
                 owners_of(impact, &impact->sms_left).text);
}

static void add_route_lines(const Impact *impact, Strings *lines)
{
    const Label pairs = counted(impact->pairs, "remaining host pair");
    if (!impact->has_tables)
        strings_add(lines,
                    "How many routes would break is unknown: the source lacks forwarding tables.");
    if (impact->pairs_cut)
        strings_add(lines, "%s of %s would have no route until the SM sweeps.",
                    grouped_digits(impact->pairs_cut).text, pairs.text);
    if (impact->pairs_unknown)
        strings_add(lines, "For %s of %s, the route is unknown: part of it was not read.",
                    grouped_digits(impact->pairs_unknown).text, pairs.text);
    if (impact->pairs && !impact->pairs_cut && !impact->pairs_unknown)
        strings_add(lines, "All %s keep a route.", pairs.text);
}

Strings impact_lines(const Impact *impact)
{
    Strings lines = {0};
    strings_add(&lines, "Without %s (%s), %s.", subjects_label(impact).text,
                counted(impact->cables, "cable").text,
                impact->cut_off.count
                    ? label("%s would be cut off", hosts_label(&impact->cut_off).text).text
                    : "no host would be cut off");
    if (impact->degraded.count)
        strings_add(&lines, "%s would lose some adapters.", hosts_label(&impact->degraded).text);
    if (impact->slowed.count)
        strings_add(&lines, "%s would share fewer uplinks.", hosts_label(&impact->slowed).text);
    if (impact->before.is_known && impact->after.is_known &&
        impact->after.gbps < impact->before.gbps * NOTICEABLE)
        strings_add(
            &lines,
            "An all-to-all of the rest would go from %.0f to %.0f Gb/s for each adapter, at best.",
            impact->before.gbps, impact->after.gbps);
    strings_add(&lines, "%s", sms_label(impact).text);
    add_route_lines(impact, &lines);
    return lines;
}

static bool are_pairs_known(const Impact *impact)
{
    return impact->has_tables && !impact->pairs_unknown;
}

static const Impact *impact_in(const Row *row)
{
    return row->item;
}

static GETTER(get_host_set)
{
    return cell_hosts((const HostSet *)((const char *)row->item + argument));
}

static GETTER(get_pairs_cut)
{
    return cell_number_if(are_pairs_known(impact_in(row)), impact_in(row)->pairs_cut);
}

static GETTER(get_pairs_unknown)
{
    return cell_number_if(impact_in(row)->has_tables, impact_in(row)->pairs_unknown);
}

static GETTER(get_sms)
{
    return cell_label(
        row, owners_of(impact_in(row), (const Indices *)((const char *)row->item + argument)));
}

/* An empty `sms_lost` stands for none or for unknown; this tells which. */
static GETTER(get_sms_lost_count)
{
    return cell_number_if(impact_in(row)->fabric->parts & PART_SMS, impact_in(row)->sms_lost.count);
}

static GETTER(get_cables)
{
    return cell_number(impact_in(row)->cables);
}

static GETTER(get_gbps)
{
    const Prediction *prediction = (const Prediction *)((const char *)row->item + argument);
    return cell_real_if(prediction->is_known, prediction->gbps);
}

static const Column columns[] = {
    {"hosts_cut_off", NULL, get_host_set, .argument = offsetof(Impact, cut_off)},
    {"hosts_degraded", NULL, get_host_set, .argument = offsetof(Impact, degraded)},
    {"sms_lost", NULL, get_sms, .argument = offsetof(Impact, sms_lost)},
    {"host_pairs_cut", NULL, .get = get_pairs_cut},
    {"hosts_slowed", NULL, get_host_set, .argument = offsetof(Impact, slowed),
     .not_in_hostlist = true},
    {"cables", NULL, .get = get_cables},
    {"alltoall_gbps_before", NULL, get_gbps, .argument = offsetof(Impact, before)},
    {"alltoall_gbps_after", NULL, get_gbps, .argument = offsetof(Impact, after)},
    {"sms_lost_count", NULL, .get = get_sms_lost_count},
    {"sms_unknown", NULL, get_sms, .argument = offsetof(Impact, sms_unknown)},
    {"host_pairs_unknown", NULL, .get = get_pairs_unknown},
};

/* An adapter with a factory name goes by its label. */
static json_t *hosts_json(const Fabric *fabric, const HostSet *hosts)
{
    json_t *names = json_array();
    ARRAY_EACH (const Host *const, host, *hosts)
        json_array_append_new(
            names,
            json_string((*host)->name ? (*host)->name : host_adapter(fabric, *host, 0)->label));
    return names;
}

static json_t *gbps_json(const Prediction *prediction)
{
    return prediction->is_known ? json_real(prediction->gbps) : json_null();
}

static json_t *sms_json(const Fabric *fabric, const Indices *ports)
{
    if (!(fabric->parts & PART_SMS))
        return json_null();
    json_t *names = json_array();
    PORTS_EACH (port, fabric, *ports)
        json_array_append_new(names, json_string(owner_name(fabric, port)));
    return names;
}

static json_t *impact_json(const Impact *impact)
{
    const Fabric *fabric = impact->fabric;
    return json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:I, s:o, s:o, s:o, s:o}", "hosts_cut_off",
        hosts_json(fabric, &impact->cut_off), "hosts_degraded",
        hosts_json(fabric, &impact->degraded), "hosts_slowed", hosts_json(fabric, &impact->slowed),
        "sms_lost", sms_json(fabric, &impact->sms_lost), "host_pairs_cut",
        are_pairs_known(impact) ? json_integer((json_int_t)impact->pairs_cut) : json_null(),
        "cables", (json_int_t)impact->cables, "alltoall_gbps_before", gbps_json(&impact->before),
        "alltoall_gbps_after", gbps_json(&impact->after), "sms_unknown",
        sms_json(fabric, &impact->sms_unknown), "host_pairs_unknown",
        impact->has_tables ? json_integer((json_int_t)impact->pairs_unknown) : json_null());
}

void report_impact(Output *output, const Impact *impact)
{
    const Table table = {"impact", TABLE_COLUMNS(columns), .row_count = 1, .items = impact,
                         .item_size = sizeof *impact};
    AUTO(strings_free) Strings lines = impact_lines(impact);
    if (output_form(output) == FORM_ROWS)
        output_table(output, &table);
    else
        output_section(output);
    ARRAY_EACH (char *const, line, lines)
        output_print(output, "%s\n", *line);
    output_member(output, "impact", impact_json(impact));
}
