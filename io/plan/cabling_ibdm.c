#include "io/plan/cabling_ibdm.h"

#include "base/parse.h"

#include <stdlib.h>
#include <string.h>

#define USUAL_LANES 4

static Label take_token(const char **cursor)
{
    const char *start = skip_blanks(*cursor);
    *cursor = start + strcspn(start, " \t");
    return label("%.*s", (int)(*cursor - start), start);
}

/* "->", "-4x->" or "-4x-25G->", where the speed is that of one lane. */
static bool parse_arrow(const char *at, MinimumRate *minimum)
{
    uint64_t lanes = 0;
    const char *width = at;
    if (take(&width, "-") && take_decimal(&width, UINT8_MAX, &lanes) && take(&width, "x"))
        at = width;
    else
        lanes = 0;
    *minimum = (MinimumRate){.rate = {.lanes = (uint8_t)lanes}};
    if (lanes && !lanes_are_valid(lanes))
        return false;
    if (!strcmp(at, "->"))
        return true;
    at += *at == '-';

    minimum->rate.lanes = lanes ? (uint8_t)lanes : USUAL_LANES;
    minimum->rate.speed =
        (uint8_t)(is_digit(*at) ? speed_from_lane_gbps(strtod(at, NULL)) : speed_take_name(&at));
    return minimum->rate.speed;
}

/* "P3"; "U1/P3" on a system of one chip, or for a host's first adapter; "mlx5_0/P1"; and
 * "L02/U1/P3" on a director. */
static bool parse_end(const char *type, const char *name, const char *port, PlannedEnd *end,
                      Error *error)
{
    const char *last = strrchr(port, '/'), *at = port;
    uint64_t chip;
    if (take(&at, "U") && take_decimal(&at, UINT8_MAX, &chip) && at == last) {
        const bool counts_adapters = starts_with(type, "HCA_") && !strcmp(last, "/P1");
        return planned_end_parse(
            name, counts_adapters ? label("%u", (unsigned)chip).text : last + 1, end, error);
    }
    if (last && last != strchr(port, '/') && !is_digit(*port))
        return planned_end_parse(label("%s/%.*s", name, (int)(last - port), port).text, last + 1,
                                 end, error);
    return planned_end_parse(name, port, end, error);
}

static bool read_port(const IbdmFile *file, const Label words[5], uint32_t line, Error *error)
{
    PlannedCable cable = {.file = (uint32_t)file->plan->files.count - 1, .line = line};
    if (!parse_arrow(words[1].text, &cable.rate))
        return FAIL(error, "'%.80s' is not a link such as -4x-25G->", words[1].text);
    if (parse_end(file->type.text, file->name.text, words[0].text, &cable.ends[0], error) &&
        parse_end(words[2].text, words[3].text, words[4].text, &cable.ends[1], error))
        return cabling_plan_add(file->plan, cable, error);
    planned_cable_free(&cable);
    return false;
}

bool ibdm_read_line(IbdmFile *file, const Line *line, Error *error)
{
    const char *at = line->text;
    Label words[5];
    if (!*at || *at == '#')
        return true;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = take_token(&at);
    if (*file->name.text && *words[1].text == '-' && ends_with(words[1].text, "->") &&
        *words[4].text) {
        file->is_recognised = true;
        return read_port(file, words, line->number, error);
    }
    const bool is_system = *words[1].text && !strstr(line->text, "->") &&
                           (!*words[2].text || starts_with(words[2].text, "CFG"));
    file->type = words[0];
    file->name = is_system ? words[1] : (Label){""};
    return is_system || !file->is_recognised ||
           FAIL(error, "expected a system like MQM9700 leaf1, or a port like P1 -4x-100G-> MQM9700 "
                       "spine1 P3");
}
