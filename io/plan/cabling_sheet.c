#include "io/plan/cabling_sheet.h"

#include "base/csv.h"
#include "base/parse.h"

#include <ctype.h>
#include <string.h>

#define REQUIRED_ROLES 4
#define PASSED_OVER_NAMED 3

/* Headings in lower case, without anything but letters and digits. */
static const char *const spellings[SHEET_ROLES][8] = {
    [SHEET_A_NAME] = {"aname", "startdevice", "fieldsstartdevice", "fromname", "fromdevice", "from",
                      "sourcedevice", "source"},
    [SHEET_A_PORT] = {"aport", "startport", "fromport", "sourceport"},
    [SHEET_B_NAME] = {"bname", "enddevice", "toname", "todevice", "to", "destinationdevice",
                      "destination"},
    [SHEET_B_PORT] = {"bport", "endport", "toport", "destinationport"},
    [SHEET_A_GUID] = {"aguid"},
    [SHEET_B_GUID] = {"bguid"},
    [SHEET_RATE] = {"rate"},
    [SHEET_WIDTH] = {"width"},
    [SHEET_SPEED] = {"speed"},
};

/* Other tools' headings, by role. They count only as a whole row, since each alone could be any
 * note. */
static const char *const dialects[][SHEET_ROLES] = {
    {"anode", "aport", "znode", "zport", [SHEET_PROTOCOL] = "protocol"}, /* Cable Validation Tool */
    {"name", "hcaport", "name", "port"},                                 /* NVIDIA's P2P sheet */
    {"system", "port", "peernode", "peerport"},                          /* UFM's port export */
    {"sideadevice", "sideaname", "sidebdevice", "sidebname"},            /* NetBox's import */
    {"devicea", "terminationa", "deviceb", "terminationb"},              /* NetBox's export */
};
/* These tell a crew nothing. */
static const char *const uncarried[] = {"",           "datagbps",  "signalgbps",
                                        "state",      "linktype",  "aportlabel",
                                        "bportlabel", "sideatype", "sidebtype"};

static Label plain_heading(const char *heading)
{
    Label plain;
    size_t length = 0;
    for (; *heading && length + 1 < sizeof plain.text; heading++)
        if (isalnum((unsigned char)*heading) || (*heading & 0x80))
            plain.text[length++] = (char)tolower((unsigned char)*heading);
    plain.text[length] = '\0';
    return plain;
}

static size_t role_of(const char *heading)
{
    const Label plain = plain_heading(heading);
    size_t role = 0;
    while (role < SHEET_ROLES && !IS_AMONG(plain.text, spellings[role]))
        role++;
    return role;
}

static void skip_any(const char **cursor, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (take(cursor, words[i]))
            return;
}

/* "Link Speed" or "Rate (Gb/s)". Such a column counts only if none has the plain heading. */
static size_t loose_role_of(const char *heading)
{
    static const char *const kinds[] = {"link",    "cable",    "port",    "line", "data",
                                        "planned", "expected", "nominal", "min"};
    static const char *const units[] = {"",      "g",       "gb",    "gbs",   "gbps",  "gbit",
                                        "gbits", "gbitsec", "gbsec", "ingbs", "ingbps"};
    const Label plain = plain_heading(heading);
    const char *at = plain.text;
    skip_any(&at, kinds, COUNT_OF(kinds));
    skip_any(&at, kinds, COUNT_OF(kinds));
    if (!strcmp(at, "width"))
        return SHEET_WIDTH;
    const bool is_speed = take(&at, "rate") || take(&at, "speed") || take(&at, "bandwidth") ||
                          take(&at, "bw") || starts_with(plain.text, "gb");
    return is_speed && IS_AMONG(at, units) ? SHEET_SPEED : SHEET_ROLES;
}

/* NONE once there are too many. */
static uint32_t note_column(CablingPlan *plan, const char *heading)
{
    heading += starts_with(heading, "#Fields:") ? strlen("#Fields:") : *heading == '#';
    for (uint32_t column = 0; column < plan->columns.count; column++)
        if (!strcmp(plain_heading(plan->columns.items[column]).text, plain_heading(heading).text))
            return column;
    if (plan->columns.count == LIMIT_PLAN_COLUMNS)
        return NONE;
    strings_add(&plan->columns, "%.80s", skip_blanks(heading));
    return (uint32_t)plan->columns.count - 1;
}

/* A sheet may have "Rack" for each end. The second becomes "Rack 2". */
static uint32_t note_for(const Sheet *sheet, const Strings *cells, uint32_t column)
{
    const char *heading = cells->items[column];
    const bool is_second = text_index(heading, (const char *const *)cells->items, column) < column;
    return note_column(sheet->plan, is_second ? label("%s 2", heading).text : heading);
}

static size_t role_at(const Sheet *sheet, uint32_t column)
{
    size_t role = 0;
    while (role < SHEET_ROLES && sheet->column_of[role] != column)
        role++;
    return role;
}

static bool adopt_heading(Sheet *sheet, const Strings *cells, Error *error)
{
    sheet->column_count = cells->count;
    while (!*cells->items[sheet->column_count - 1])
        sheet->column_count--;
    if (sheet->column_count > LIMIT_PLAN_COLUMNS)
        return FAIL(error, "more than the limit of %d columns", LIMIT_PLAN_COLUMNS);
    for (uint32_t column = 0; column < sheet->column_count; column++) {
        const char *heading = cells->items[column];
        const size_t role =
            role_at(sheet, column) < SHEET_ROLES ? role_at(sheet, column) : role_of(heading);
        if (role < SHEET_ROLES && sheet->column_of[role] != column)
            return FAIL(error, "the columns '%.80s' and '%.80s' mean the same; rename one",
                        cells->items[sheet->column_of[role]], heading);
        const size_t loose = role == SHEET_ROLES ? loose_role_of(heading) : SHEET_ROLES;
        const bool stands_in = loose < SHEET_ROLES && sheet->column_of[loose] == NONE &&
                               sheet->column_of[SHEET_RATE] == NONE;
        if (stands_in)
            sheet->column_of[loose] = column;
        const bool is_carried =
            role == SHEET_ROLES && !stands_in && !IS_AMONG(plain_heading(heading).text, uncarried);
        sheet->note_of[column] = is_carried ? note_for(sheet, cells, column) : NONE;
    }
    sheet->port_heading = plain_heading(cells->items[sheet->column_of[SHEET_A_PORT]]);
    return true;
}

/* Returns how many of the columns that a plan needs the row names. */
static size_t find_roles(Sheet *sheet, const Strings *cells)
{
    size_t found = 0;
    memset(sheet->column_of, 0xFF, sizeof sheet->column_of);
    for (uint32_t column = 0; column < cells->count; column++) {
        const size_t role = role_of(cells->items[column]);
        if (role == SHEET_ROLES || sheet->column_of[role] != NONE)
            continue;
        sheet->column_of[role] = column;
        found += role < REQUIRED_ROLES;
    }
    return found;
}

/* Of two columns with one heading, the first is the first end's. */
static bool adopt_dialect(Sheet *sheet, const Strings *cells,
                          const char *const headings[SHEET_ROLES])
{
    uint32_t found[SHEET_ROLES];
    for (size_t role = 0; role < SHEET_ROLES; role++) {
        const bool repeats =
            role == SHEET_B_NAME && !strcmp(headings[role], headings[SHEET_A_NAME]);
        uint32_t column = repeats ? found[SHEET_A_NAME] + 1 : 0;
        while (headings[role] && column < cells->count &&
               strcmp(plain_heading(cells->items[column]).text, headings[role]) != 0)
            column++;
        found[role] = headings[role] && column < cells->count ? column
                      : role < REQUIRED_ROLES                 ? NONE
                                                              : sheet->column_of[role];
        if (role < REQUIRED_ROLES && found[role] == NONE)
            return false;
    }
    memcpy(sheet->column_of, found, sizeof found);
    return true;
}

static bool seek_heading(Sheet *sheet, const Line *line, Error *error)
{
    static const char *const names[REQUIRED_ROLES] = {[SHEET_A_NAME] = "a_name",
                                                      [SHEET_A_PORT] = "a_port",
                                                      [SHEET_B_NAME] = "b_name",
                                                      [SHEET_B_PORT] = "b_port"};
    bool is_sound = true;
    for (const char *delimiter = ",;\t|"; *delimiter && !sheet->delimiter; delimiter++) {
        AUTO(strings_free) Strings cells = {0};
        csv_split(line->text, *delimiter, &cells);
        size_t found = find_roles(sheet, &cells);
        for (size_t i = 0; found < REQUIRED_ROLES && i < COUNT_OF(dialects); i++)
            found = adopt_dialect(sheet, &cells, dialects[i]) ? REQUIRED_ROLES : found;
        if (found == REQUIRED_ROLES) {
            sheet->delimiter = *delimiter;
            sheet->is_heading_indented = line->indented;
            is_sound = adopt_heading(sheet, &cells, error);
        }
        for (size_t role = 0; found > 1 && role < REQUIRED_ROLES && !*sheet->near_miss.text; role++)
            if (sheet->column_of[role] == NONE)
                sheet->near_miss =
                    label("%u: the heading has no column %s", line->number, names[role]);
    }
    return is_sound;
}

static const char *cell_of(const Sheet *sheet, const Strings *cells, size_t role)
{
    static const char *const nothing[] = {"-", "n/a", "N/A", "NA", "#N/A", "NULL", "null", "None"};
    const char *cell =
        sheet->column_of[role] < cells->count ? cells->items[sheet->column_of[role]] : "";
    return IS_AMONG(cell, nothing) ? "" : cell;
}

static bool read_end(const Sheet *sheet, const Strings *cells, size_t side, PlannedEnd *end,
                     Error *error)
{
    const char *name = cell_of(sheet, cells, side ? SHEET_B_NAME : SHEET_A_NAME);
    if (!*name)
        return FAIL(error,
                    "the %s end has a port and no name; if its cell is merged with the one above, "
                    "fill it in",
                    side ? "second" : "first");
    if (!planned_end_parse(name, cell_of(sheet, cells, side ? SHEET_B_PORT : SHEET_A_PORT), end,
                           error))
        return false;
    uint64_t guid;
    if (parse_guid(cell_of(sheet, cells, side ? SHEET_B_GUID : SHEET_A_GUID), &guid))
        end->guid = guid;
    return true;
}

static bool read_rate(const Sheet *sheet, const Strings *cells, MinimumRate *rate, Error *error)
{
    const char *text = cell_of(sheet, cells, SHEET_RATE);
    const char *speed = cell_of(sheet, cells, SHEET_SPEED);
    /* "200" and "4xHDR" are whole rates. */
    const char *width = isdigit((unsigned char)*speed) ? "" : cell_of(sheet, cells, SHEET_WIDTH);
    const Label parts = label("%.20s%s%.20s", width,
                              *width && !width[strspn(width, "0123456789")] ? "x" : "", speed);
    return planned_rate_parse(*text ? text : parts.text, rate) ||
           FAIL(error, "'%.80s' is not a rate such as 4xNDR, HDR100 or 400G",
                *text ? text : parts.text);
}

static void read_notes(const Sheet *sheet, const Strings *cells, Strings *notes)
{
    for (size_t column = 0; column < MIN(cells->count, sheet->column_count); column++) {
        const uint32_t note = *cells->items[column] ? sheet->note_of[column] : NONE;
        while (note != NONE && notes->count <= note)
            ARRAY_PUSH(*notes, NULL);
        if (note != NONE && !notes->items[note])
            notes->items[note] = text_format("%.255s", cells->items[column]);
    }
}

/* A row for a port that stays empty, a section's title, or a total. */
static void pass_over(Sheet *sheet, const Strings *cells)
{
    const bool names_a_port =
        (*cell_of(sheet, cells, SHEET_A_NAME) && *cell_of(sheet, cells, SHEET_A_PORT)) ||
        (*cell_of(sheet, cells, SHEET_B_NAME) && *cell_of(sheet, cells, SHEET_B_PORT));
    if (names_a_port && ++sheet->rows_passed_over <= PASSED_OVER_NAMED)
        strings_add(sheet->notes, "%s:%u: this row has one end only, so it plans no cable",
                    ARRAY_LAST(sheet->plan->files), sheet->row_line);
}

static bool read_row(Sheet *sheet, const Strings *cells, Error *error)
{
    static const char *const infiniband[] = {"", "ib", "infiniband"};
    const Label first_port = plain_heading(cell_of(sheet, cells, SHEET_A_PORT));
    if (role_of(first_port.text) == SHEET_A_PORT ||
        !strcmp(first_port.text, sheet->port_heading.text))
        return true; /* the heading again */
    if (!IS_AMONG(plain_heading(cell_of(sheet, cells, SHEET_PROTOCOL)).text, infiniband)) {
        sheet->rows_of_other_protocols++;
        return true;
    }
    if ((!*cell_of(sheet, cells, SHEET_A_NAME) && !*cell_of(sheet, cells, SHEET_A_PORT)) ||
        (!*cell_of(sheet, cells, SHEET_B_NAME) && !*cell_of(sheet, cells, SHEET_B_PORT))) {
        pass_over(sheet, cells);
        return true;
    }
    PlannedCable cable = {.file = (uint32_t)sheet->plan->files.count - 1, .line = sheet->row_line};
    if (!read_end(sheet, cells, 0, &cable.ends[0], error) ||
        !read_end(sheet, cells, 1, &cable.ends[1], error) ||
        !read_rate(sheet, cells, &cable.rate, error)) {
        planned_cable_free(&cable);
        return false;
    }
    read_notes(sheet, cells, &cable.notes);
    return cabling_plan_add(sheet->plan, cable, error);
}

static bool has_both_ends(const Sheet *sheet, const Strings *cells)
{
    AUTO(planned_cable_free) PlannedCable cable = {0};
    Error unused;
    return read_end(sheet, cells, 0, &cable.ends[0], &unused) &&
           read_end(sheet, cells, 1, &cable.ends[1], &unused) &&
           (cable.ends[0].port || cable.ends[1].port || *cable.ends[0].panel_label ||
            *cable.ends[1].panel_label);
}

/* A cell may hold line ends, but two lines that each read as a cable were joined by a stray quote.
 */
static bool check_joined_line(Sheet *sheet, const char *text, uint32_t number, Error *error)
{
    AUTO_FREE char *unquoted = mem_copy_text(text);
    AUTO(strings_free) Strings cells = {0}, plain_cells = {0};
    for (char *quote = unquoted; (quote = strchr(quote, '"'));)
        *quote = ' ';
    csv_split(text, sheet->delimiter, &cells);
    csv_split(unquoted, sheet->delimiter, &plain_cells);
    sheet->cables_in_row += has_both_ends(sheet, &cells) || has_both_ends(sheet, &plain_cells);
    return sheet->cables_in_row < 2 || FAIL(error,
                                            "the quote that opens on line %u is not closed there, "
                                            "and takes in the cable on line %u",
                                            sheet->row_line, number);
}

/* A row may begin with a label such as #4. Any other cable behind a # is counted, for a remark. */
static bool is_comment(Sheet *sheet, const Line *line)
{
    if (*line->text != '#')
        return false;
    AUTO(strings_free) Strings cells = {0};
    csv_split(line->text, sheet->delimiter, &cells);
    const bool is_cable = has_both_ends(sheet, &cells);
    if (is_cable && isdigit((unsigned char)line->text[1]) && sheet->column_of[SHEET_A_NAME] &&
        sheet->column_of[SHEET_B_NAME])
        return false;
    if (is_cable && !sheet->rows_commented++)
        sheet->first_commented = line->number;
    return true;
}

bool sheet_read_line(Sheet *sheet, const Line *line, Error *error)
{
    /* A spreadsheet may have put it in quotes. */
    if (starts_with(line->text + (*line->text == '"'), PLAN_PARTIAL_MARK)) {
        sheet->plan->is_partial = true;
        return true;
    }

    if (!sheet->delimiter)
        return seek_heading(sheet, line, error);
    if (!sheet->row.length && (!*line->text || is_comment(sheet, line)))
        return true;
    /* Lines come trimmed, which between tabs drops an empty first cell. */
    const bool lost_a_cell =
        sheet->delimiter == '\t' && line->indented && !sheet->is_heading_indented;
    sheet->row_line = sheet->row.length ? sheet->row_line : line->number;
    text_add(&sheet->row, "%s%s", sheet->row.length ? " " : lost_a_cell ? "\t" : "", line->text);
    if (sheet->row.length > LIMIT_LINE_BYTES)
        return FAIL(error, "the quote that opens on line %u is not closed", sheet->row_line);
    if (sheet->row_line != line->number &&
        !check_joined_line(sheet, line->text, line->number, error))
        return false;
    if (sheet->row_line != line->number && !strchr(line->text, '"'))
        return true;
    AUTO(strings_free) Strings cells = {0};
    const bool is_whole = csv_split(text_of(&sheet->row), sheet->delimiter, &cells);
    if (sheet->row_line == line->number)
        sheet->cables_in_row = 0;
    const bool is_sound =
        is_whole ? read_row(sheet, &cells, error)
                 : sheet->row_line != line->number ||
                       check_joined_line(sheet, text_of(&sheet->row), line->number, error);
    sheet->row.length = is_whole ? 0 : sheet->row.length;
    return is_sound;
}

bool sheet_finish(Sheet *sheet, Error *error)
{
    const char *file = ARRAY_LAST(sheet->plan->files);
    const bool is_open = sheet->row.length;
    text_free(&sheet->row);
    sheet->plan->ignored_rows += sheet->rows_passed_over;
    if (sheet->rows_passed_over > PASSED_OVER_NAMED)
        strings_add(sheet->notes, "%s: and so do %s", file,
                    counted(sheet->rows_passed_over - PASSED_OVER_NAMED, "more row").text);
    if (sheet->rows_of_other_protocols)
        strings_add(sheet->notes, "%s: skipped %s of other protocols than InfiniBand", file,
                    counted(sheet->rows_of_other_protocols, "row").text);
    if (sheet->rows_commented)
        strings_add(sheet->notes, "%s:%u: this row starts with #, so its cable is not planned%s",
                    file, sheet->first_commented,
                    sheet->rows_commented > 1
                        ? label("; nor are those of %s like it",
                                counted(sheet->rows_commented - 1, "more row").text)
                              .text
                        : "");
    return !is_open || FAIL(error, "%s:%u: a quote is not closed", file, sheet->row_line);
}
