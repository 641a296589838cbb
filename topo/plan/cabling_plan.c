#include "topo/plan/cabling_plan.h"

#include "base/parse.h"
#include "topo/model/chassis.h"
#include "topo/model/labels.h"
#include "topo/model/names.h"
#include "topo/model/panel.h"

#include <ctype.h>
#include <string.h>

#define GUID_SUFFIX_BYTES (sizeof " (0x0002c90300a1b2c0)" - 1)
#define USUAL_LANES 4
#define MBPS_FROM 2500 /* no link has so many Gb/s, and none fewer Mb/s */

Label planned_node_label(const PlannedEnd *end)
{
    const Label name = name_shortened(end->name);
    return end->guid && name_is_default(name.text)
               ? label("%s (%s)", name.text, guid_label(end->guid).text)
               : name;
}

Label planned_end_label(const PlannedEnd *end)
{
    const Label name = planned_node_label(end);
    const bool is_adapter_port = end->port == 1 && strchr(name.text, ' ');
    if (*end->panel_label)
        return label("%s:%s", name.text, end->panel_label);
    return !end->port || is_adapter_port ? name : label("%s:%u", name.text, end->port);
}

Label planned_source_label(const CablingPlan *plan, const PlannedCable *cable)
{
    return cable->line ? label("%s:%u", plan->files.items[cable->file], cable->line)
                       : label("%s", plan->files.items[cable->file]);
}

const char *planned_note(const PlannedCable *cable, size_t column)
{
    return column < cable->notes.count ? cable->notes.items[column] : NULL;
}

void planned_cable_free(PlannedCable *cable)
{
    free(cable->ends[0].name);
    free(cable->ends[1].name);
    strings_free(&cable->notes);
}

void cabling_plan_free(CablingPlan *plan)
{
    ARRAY_EACH (PlannedCable, cable, plan->cables)
        planned_cable_free(cable);
    ARRAY_FREE(plan->cables);
    strings_free(&plan->files);
    strings_free(&plan->columns);
    map_free(&plan->cable_at);
}

static uint64_t end_key(const PlannedEnd *end)
{
    return name_key(name_shortened(end->name).text) +
           (*end->panel_label ? name_key(end->panel_label) : MAX(end->port, 1));
}

static bool is_same_end(const PlannedEnd *a, const PlannedEnd *b)
{
    return end_key(a) == end_key(b) && (!a->guid || !b->guid || a->guid == b->guid);
}

static bool is_same_cable(const PlannedCable *a, const PlannedCable *b)
{
    return (is_same_end(&a->ends[0], &b->ends[0]) && is_same_end(&a->ends[1], &b->ends[1])) ||
           (is_same_end(&a->ends[0], &b->ends[1]) && is_same_end(&a->ends[1], &b->ends[0]));
}

/* Many nodes have one factory name, so such an end is not one port. */
static bool names_one_port(const PlannedEnd *end)
{
    return end->guid || !name_is_default(name_shortened(end->name).text);
}

static bool is_inside_a_box(const PlannedCable *cable)
{
    const Label a = name_shortened(cable->ends[0].name), b = name_shortened(cable->ends[1].name);
    return strstr(a.text, "Aggregation Node") || strstr(b.text, "Aggregation Node") ||
           names_share_chassis(a.text, b.text);
}

static bool asks_for_more(MinimumRate a, MinimumRate b)
{
    const double first = a.rate.speed ? rate_data_gbps(a.rate) : a.gbps,
                 second = b.rate.speed ? rate_data_gbps(b.rate) : b.gbps;
    return first > second || (first >= second && a.rate.lanes > b.rate.lanes);
}

/* The second listing may know what the first does not. */
static void absorb(PlannedCable *known, PlannedCable *again)
{
    if (asks_for_more(again->rate, known->rate))
        known->rate = again->rate;
    for (size_t column = 0; column < again->notes.count; column++) {
        if (column == known->notes.count)
            ARRAY_PUSH(known->notes, NULL);
        if (!known->notes.items[column]) {
            known->notes.items[column] = again->notes.items[column];
            again->notes.items[column] = NULL;
        }
    }
}

static bool add(CablingPlan *plan, PlannedCable *cable, bool *is_kept, Error *error)
{
    const PlannedEnd *ends = cable->ends;
    plan->rated_rows += minimum_rate_is_given(cable->rate);
    if (is_inside_a_box(cable))
        return true;
    if (names_one_port(&ends[0]) && is_same_end(&ends[0], &ends[1]))
        return FAIL(error, "both ends of this cable are %s", planned_end_label(&ends[0]).text);
    for (const PlannedEnd *end = ends; end < ends + 2; end++) {
        const uint32_t index = names_one_port(end)
                                   ? map_get(&plan->cable_at, end_key(end) + hash_mix(end->guid))
                                   : NONE;
        if (index == NONE)
            continue;
        PlannedCable *known = &plan->cables.items[index];
        if (!is_same_cable(known, cable))
            return FAIL(error, "%s is planned twice: to %s here, and to %s at %s",
                        planned_end_label(end).text, planned_end_label(&ends[end == ends]).text,
                        planned_end_label(&known->ends[is_same_end(&known->ends[0], end)]).text,
                        planned_source_label(plan, known).text);
        absorb(known, cable);
        return true;
    }
    if (plan->cables.count == LIMIT_PLAN_CABLES)
        return FAIL(error, "more than the limit of %d cables", LIMIT_PLAN_CABLES);
    for (const PlannedEnd *end = ends; end < ends + 2; end++)
        map_put(&plan->cable_at, end_key(end) + hash_mix(end->guid), (uint32_t)plan->cables.count);
    ARRAY_PUSH(plan->cables, *cable);
    return *is_kept = true;
}

bool cabling_plan_add(CablingPlan *plan, PlannedCable cable, Error *error)
{
    bool is_kept = false;
    const bool is_sound = add(plan, &cable, &is_kept, error);
    if (!is_kept)
        planned_cable_free(&cable);
    return is_sound;
}

static bool take_word(const char **cursor, const char *word)
{
    const char *at = *cursor + strspn(*cursor, " \t_");
    if (strncasecmp(at, word, strlen(word)) != 0)
        return false;
    *cursor = at + strlen(word);
    return true;
}

/* "3", "Port 3", "IB Port 3", "P3" or "swp3"; a spreadsheet may have made it "3.0". */
static bool parse_port_number(const char *text, uint64_t *number)
{
    (void)(take_word(&text, "port") || take_word(&text, "ib port") || take_word(&text, "swp") ||
           take_word(&text, "p") || take_word(&text, "#"));
    if (!take_decimal(&text, UINT32_MAX, number))
        return false;
    return !*text ||
           ((*text == '.' || *text == ',') && text[1] && !text[1 + strspn(text + 1, "0")]);
}

/* The label in "1/17/1", "Port 1/17/1", "IB1/17/1" or "sw17p1"; otherwise NULL. */
static const char *find_panel_label(const char *text)
{
    (void)take_word(&text, "ib");
    (void)take_word(&text, "port");
    return is_panel_label(skip_blanks(text)) ? skip_blanks(text) : NULL;
}

/* "mlx5_0", "mlx5_0/P1", or the adapter's whole name. `number` is left alone if there is none. */
static bool parse_adapter(const char *host, const char *text, Label *whole, uint64_t *number)
{
    const size_t length = strcspn(text, "/");
    const bool has_host = !strncasecmp(text, host, strlen(host)) && is_blank(text[strlen(host)]);
    *whole = has_host ? label("%s", text) : label("%s %.*s", host, (int)length, text);
    return has_host ||
           (isalpha((unsigned char)*text) && !strchr(text, ' ') &&
            (!text[length] || (parse_port_number(text + length + 1, number) && *number)));
}

/* A director's "Blade 16_Port 2/20" is port 20 of its chip L16/U2. */
static bool parse_blade(const char *text, Label *module, uint64_t *number)
{
    uint64_t blade, chip;
    if (!take_word(&text, "blade") || !take_decimal(&text, UINT8_MAX, &blade) ||
        !take_word(&text, "port") || !take_decimal(&text, UINT8_MAX, &chip) || !take(&text, "/") ||
        !take_decimal(&text, UINT32_MAX, number))
        return false;
    *module = label("/L%02u/U%u", (unsigned)blade, (unsigned)chip);
    return !*text;
}

/* "sw1 (0x0002c90300a1b2c0)", which is how fabscan tells namesakes apart. */
static void split_off_guid(PlannedEnd *end)
{
    const size_t length = strlen(end->name);
    char *suffix = length > GUID_SUFFIX_BYTES ? end->name + length - GUID_SUFFIX_BYTES : NULL;
    const char *digits = suffix && starts_with(suffix, " (0x") ? suffix + 2 : NULL;
    uint64_t guid;
    if (digits && take_hex(&digits, UINT64_MAX, &guid) && !strcmp(digits, ")")) {
        end->guid = guid;
        *suffix = '\0';
    }
}

bool planned_end_parse(const char *name, const char *port, PlannedEnd *end, Error *error)
{
    Label whole = label("%s", name), module;
    const char *panel_label = find_panel_label(port);
    uint64_t number = 0;
    if (strlen(name) > LIMIT_NAME_BYTES || strlen(port) > LIMIT_NAME_BYTES)
        return FAIL(error, "a name or a port is longer than the limit of %d bytes",
                    LIMIT_NAME_BYTES);
    if (parse_blade(port, &module, &number)) {
        whole = label("%s%s", name, module.text);
    } else if (panel_label) {
        port = "";
    } else if (*port && !parse_port_number(port, &number)) {
        number = 0;
        if (!parse_adapter(name, port, &whole, &number))
            return FAIL(
                error,
                "'%s' is not a port of %s: write a number such as 3, or an adapter such as mlx5_0",
                port, name);
        port = number ? port : "";
    }
    if (*port && (!number || number > PORT_NUMBER_MAX))
        return FAIL(error, "'%s' is not a port of %s: ports are numbered from 1 to %d", port, name,
                    PORT_NUMBER_MAX);
    *end = (PlannedEnd){text_printable(whole.text), .port = (uint8_t)number};
    TEXT_COPY(end->panel_label, panel_label ? panel_label : "");
    split_off_guid(end);
    return true;
}

bool planned_rate_parse(const char *text, MinimumRate *rate)
{
    Label upper = label("%s", text);
    for (char *letter = upper.text; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    const char *at = upper.text;
    uint64_t number = 0, gbps;
    *rate = (MinimumRate){0};
    if (!*at)
        return true;
    if (take_decimal(&at, UINT16_MAX * 1000ULL, &number) && !take(&at, "X")) {
        const bool is_mbps = take(&at, "M") || (!*at && number >= MBPS_FROM);
        gbps = is_mbps ? number / 1000 : number;
        rate->gbps = (uint16_t)gbps;
        return gbps && gbps <= UINT16_MAX &&
               (!*at || ((is_mbps || take(&at, "G")) && !at[strspn(at, "BITPSEC/")]));
    }
    if (number && !lanes_are_valid(number))
        return false;
    const Label name =
        label("%.*s", starts_with(skip_blanks(at), "FDR10") ? 5 : 3, skip_blanks(at));
    const char *cursor = name.text;
    rate->rate = (Rate){.lanes = (uint8_t)(number ? number : USUAL_LANES),
                        .speed = (uint8_t)speed_take_name(&cursor)};
    at = skip_blanks(at) + strlen(name.text);
    if (!rate->rate.speed)
        return number && !*name.text;
    if (take_decimal(&at, UINT16_MAX, &gbps))
        *rate = (MinimumRate){.gbps = (uint16_t)gbps}; /* HDR100 */
    return !*at && minimum_rate_is_given(*rate);
}
