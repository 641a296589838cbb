#include "src/cli/options.h"

#include "base/parse.h"
#include "io/load/diags_files.h"
#include "io/log/stamp.h"
#include "report/output/output.h"
#include "topo/parts/registry.h"

#include <string.h>

#define TIMEOUT_MAX_MS 600000
#define RETRIES_MAX 100
#define SERVICE_LEVEL_MAX 15

Options options_default(void)
{
    return (Options){.engine = engine_defaults(), .window = WINDOW_ALL, .format = &format_text};
}

void options_free(Options *options)
{
    ARRAY_FREE(options->load);
    for (Area area = 0; area < AREA_COUNT; area++)
        ARRAY_FREE(options->area_paths[area]);
    waivers_free(&options->waivers);
    query_free(&options->query);
}

static SETTER(add_load)
{
    ARRAY_PUSH(options->load, value);
    return true;
}

static SETTER(set_port)
{
    uint32_t port;
    options->has_port = read_bounded(value, 0, PORT_NUMBER_MAX, &port, error);
    options->port = options->has_port ? (uint8_t)port : 0;
    return options->has_port;
}

static SETTER(set_timeout)
{
    options->has_timeout = true;
    return read_bounded(value, 1, TIMEOUT_MAX_MS, &options->engine.timeout_ms, error);
}

static SETTER(set_ber_limit)
{
    char *end;
    options->ber_limit = strtod(value, &end);
    return (!*end && options->ber_limit > 0 && options->ber_limit < 1) ||
           FAIL(error, "'%s' is not a ratio between 0 and 1, such as 1e-12", value);
}

static SETTER(set_retries)
{
    return read_bounded(value, 0, RETRIES_MAX, &options->engine.retries, error);
}

static SETTER(set_window)
{
    return read_bounded(value, 1, WINDOW_MAX, &options->engine.window, error);
}

static SETTER(set_service_level)
{
    return read_bounded(value, 0, SERVICE_LEVEL_MAX, &options->engine.service_level, error);
}

static SETTER(set_m_key)
{
    options->has_m_key = m_key_parse(value, &options->engine.m_key);
    memset(value, 'x', strlen(value));
    return options->has_m_key || FAIL(error, "the key must be a 64-bit number, like 0x1234");
}

static void list_formats(Choices *choices)
{
    for (const Format *const *format = formats_all; *format; format++)
        ARRAY_PUSH(*choices, (*format)->name);
}

static SETTER(set_format)
{
    size_t index;
    if (!choose("format", value ? value : format_json.name, list_formats, &index, error))
        return false;
    options->format = formats_all[index];
    return true;
}

void list_rules(Choices *choices)
{
    AUTO_FREE Rules rules = rules_all();
    ARRAY_EACH (const Rule *const, rule, rules)
        ARRAY_PUSH(*choices, (*rule)->name);
}

static SETTER(add_waiver)
{
    Waiver waiver = {0};
    if (!waiver_take_notes(value, &waiver, error))
        return false;
    waiver.rule = rule_find(trim(strsep(&value, ":")), error);
    return waivers_add(&options->waivers, waiver, value, error);
}

static void list_parts(Choices *choices)
{
    EACH_PART (part)
        if ((*part)->use != READ_USUALLY)
            ARRAY_PUSH(*choices, (*part)->key);
    ARRAY_PUSH(*choices, "all");
}

static SETTER(add_parts)
{
    for (const char *name; (name = strsep(&value, ","));) {
        size_t unused;
        if (!choose("part", name, list_parts, &unused, error))
            return false;
        options->with |= strcasecmp(name, "all") ? 0 : parts_of_use(READ_WITH_ALL);
        EACH_PART (part)
            options->with |= strcasecmp(name, (*part)->key) ? 0 : (*part)->bit;
    }
    return true;
}

static SETTER(add_multicast)
{
    options->with |= PART_MULTICAST;
    return true;
}

static SETTER(leave_out_routes)
{
    options->left_out |= PART_ROUTES;
    return true;
}

static SETTER(leave_out_counters)
{
    options->left_out |= PART_ERRORS | PART_TRAFFIC;
    return true;
}

static SETTER(add_match)
{
    return query_add_match(&options->query, value, error);
}

static SETTER(add_condition)
{
    return query_add_condition(&options->query, value, error);
}

static SETTER(add_sort)
{
    return query_add_sort(&options->query, value, error);
}

static SETTER(add_columns)
{
    return query_add_columns(&options->query, value, error);
}

static SETTER(set_limit)
{
    options->query.has_limit = true;
    return read_bounded(value, 0, UINT32_MAX, &options->query.limit, error);
}

static SETTER(set_since)
{
    return options->has_window = moment_parse(value, false, &options->window.since, error);
}

static SETTER(set_until)
{
    return options->has_window = moment_parse(value, true, &options->window.until, error);
}

#define AT(member) offsetof(Options, member)

const Option shared_options[] = {
    {"load", 0, "PATH", SECTION_SOURCE, add_load,
     .help = "a snapshot, recording, dump or directory; - is stdin"},
    {"replay", 0, "FILE", SECTION_SOURCE, set_text, AT(replay),
     .help = "a capture, in place of the local port"},
    {"site", 0, "NAME|FILE", SECTION_SOURCE, set_text, AT(site),
     .help = "the site file: /etc/fabscan/NAME.conf, FILE, or none"},
    {"ca", 'C', "NAME", SECTION_SOURCE, set_text, AT(device), .help = "the local device"},
    {"port", 'P', "N", SECTION_SOURCE, set_port, .help = "the local port"},
    {"format", 0, "FORMAT", SECTION_REPORTS, set_format, .help = "{}", .choices = list_formats},
    {"json", 0, NULL, SECTION_REPORTS, set_format, .help = "the same as --format json"},
    {"verbose", 'v', NULL, SECTION_REPORTS, set_flag, AT(verbose),
     .help = "do not shorten long lists"},
    {"strict", 0, NULL, SECTION_REPORTS, set_flag, AT(strict), .help = "warnings fail too"},
    {"ignore", 0, "RULE[:SELECTOR]", SECTION_REPORTS, add_waiver,
     .help = "waive a known finding; may end in: until YYYY-MM-DD \"reason\"",
     .choices = list_rules},
    {"plan", 0, "PLAN", SECTION_REPORTS, add_area_path, AT(area_paths[AREA_PLAN]),
     .help = "use a LID plan without auditing"},

    {"node-name-map", 0, "FILE", SECTION_REPORTS, set_text, AT(name_map),
     .help = "names for nodes, as in infiniband-diags"},
    {"threshold-file", 0, "FILE", SECTION_REPORTS, set_text, AT(threshold_file),
     .help = "limits for counters, as in ibqueryerrors"},
    {"ber-limit", 0, "RATIO", SECTION_REPORTS, set_ber_limit,
     .help = "the most bit errors that --check=phy allows after FEC (1e-12)"},
    {"match", 0, "SELECTOR", SECTION_LISTS, add_match,
     .help = "rows of these nodes, or for a cable either end; the hosts of --check or --bandwidth"},
    {"where", 0, "'COLUMN OP VALUE'", SECTION_LISTS, add_condition,
     .help = "= != < <= > >= ~ (a glob) or !~; columns are the JSON keys"},
    {"sort", 0, "COLUMN,...", SECTION_LISTS, add_sort, .help = "in this order; -COLUMN descends"},
    {"columns", 0, "COLUMN,...", SECTION_LISTS, add_columns, .help = "only these columns"},
    {"limit", 0, "N", SECTION_LISTS, set_limit, .help = "only the first N rows"},
    {"timeout", 't', "MS", SECTION_SCANNING, set_timeout,
     .help = "the time to wait for each reply (200)"},
    {"retries", 0, "N", SECTION_SCANNING, set_retries,
     .help = "how often to resend an unanswered query (6)"},
    {"outstanding", 'o', "N", SECTION_SCANNING, set_window,
     .help = "queries in flight (8; at most 2 to one node)"},
    {"m-key", 'y', "KEY", SECTION_SCANNING, set_m_key, .help = "the M_Key"},
    {"sl", 0, "N", SECTION_SCANNING, set_service_level,
     .help = "the service level of counter and vendor queries (0)"},
    {"config", 0, "FILE", SECTION_SCANNING, set_text, AT(config),
     .help = "read this instead of ibdiag.conf"},
    {"no-routes", 0, NULL, SECTION_SCANNING, leave_out_routes,
     .help = "leave out the forwarding tables"},
    {"no-counters", 0, NULL, SECTION_SCANNING, leave_out_counters,
     .help = "leave out the counters"},
    {"with", 0, "PART,...", SECTION_SCANNING, add_parts, .help = "also read {}",
     .choices = list_parts},
    {"multicast", 0, NULL, SECTION_SCANNING, add_multicast, .help = "the same as --with multicast"},
    {"capture", 0, "FILE", SECTION_SCANNING, set_text, AT(capture),
     .help = "write every MAD to a pcap file"},
    {"anonymize", 0, NULL, SECTION_SCANNING, set_flag, AT(anonymize),
     .help = "replace names, GUIDs and serials in --save and --capture"},
    {"sample", 0, "SECONDS", SECTION_SCANNING, set_seconds, AT(sample),
     .help = "the span over which traffic and the growth of counters are measured (5)"},
    {"interval", 0, "SECONDS", SECTION_RECORDING, set_seconds, AT(interval),
     .help = "between polls (1), or the browser's refreshes"},
    {"since", 0, "TIME", SECTION_RECORDING, set_since,
     .help = "report from '2026-03-01 02:14' (UTC), or from 12h ago"},
    {"until", 0, "TIME", SECTION_RECORDING, set_until, .help = "and up to this time"},
    {"help", 'h', NULL, SECTION_OTHER, set_flag, AT(help), .help = "this text"},
    {"version", 'V', NULL, SECTION_OTHER, set_flag, AT(version), .help = "the version"},
    {"complete", 0, "OPTION", SECTION_OTHER, set_text, AT(complete),
     .help = "the words that an option takes, for the shell's completion"},
    {0},
};
