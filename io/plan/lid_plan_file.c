#include "io/plan/plan_files.h"

#include "base/limits.h"
#include "base/lines.h"
#include "base/parse.h"
#include "base/suggestion.h"
#include "topo/model/labels.h"
#include "topo/model/name_index.h"

#include <string.h>
#include <strings.h>

typedef enum { IN_NOTHING, IN_PLAN, IN_PINS, IN_CLASS } Section;

typedef struct {
    LidPlan *plan;
    Section section;
    uint32_t line;
    size_t selectors, regexes;
    Map pins_by_selector;
} Parser;

static bool take_lid(const char **cursor, uint16_t *lid, Error *error)
{
    const char *start = skip_blanks(*cursor);
    const Label word = label("%.*s", (int)strcspn(start, ",- \t"), start);
    uint64_t value;
    if (!parse_number(word.text, UINT64_MAX, &value))
        return *word.text
                   ? FAIL(error, "'%s' is not a LID; write it like 0x1000 or 4096", word.text)
                   : FAIL(error, "a LID is missing");
    if (value < 1 || value > LID_MAX)
        return FAIL(error, "LID %s is outside the unicast range 0x0001-0xBFFF", word.text);
    *cursor = start + strlen(word.text);
    *lid = (uint16_t)value;
    return true;
}

typedef bool RangeHandler(Parser *parser, LidRange range, Error *error);

static bool parse_ranges(Parser *parser, const char *text, RangeHandler *handler, Error *error)
{
    do {
        LidRange range = {.line = parser->line};
        if (!take_lid(&text, &range.first, error))
            return false;
        range.last = range.first;
        if (take(&text, "-") && !take_lid(&text, &range.last, error))
            return false;
        if (range.first > range.last)
            return FAIL(error, "the range %s runs backwards",
                        lid_range_label(range.first, range.last).text);
        if (!handler(parser, range, error))
            return false;
    } while (take(&text, ",") && *skip_blanks(text));
    return !*skip_blanks(text) ||
           FAIL(error, "unexpected '%s'; separate LIDs and ranges with commas", skip_blanks(text));
}

static bool count_item(Parser *parser, Error *error)
{
    return ++parser->selectors <= LIMIT_SELECTORS ||
           FAIL(error, "more than the limit of %d selectors and ranges", LIMIT_SELECTORS);
}

static bool add_class_range(Parser *parser, LidRange range, Error *error)
{
    LidPlan *plan = parser->plan;
    const uint32_t own = (uint32_t)plan->classes.count - 1;
    for (uint32_t lid = range.first; lid <= range.last; lid++) {
        const uint32_t holder = lid_plan_class_at(plan, lid);
        if (holder != CLASS_NONE && holder != own) {
            const LidClass *other = &plan->classes.items[holder];
            return FAIL(error, "%s overlaps [%s] on line %u",
                        lid_range_label(range.first, range.last).text, other->name,
                        lid_ranges_touch(&other->ranges, lid, 1)->line);
        }
        plan->zones[lid] = (uint16_t)((plan->zones[lid] & ZONE_RESERVED) | own);
    }
    ARRAY_PUSH(ARRAY_LAST(plan->classes).ranges, range);
    return count_item(parser, error);
}

static bool add_reserved_range(Parser *parser, LidRange range, Error *error)
{
    for (uint32_t lid = range.first; lid <= range.last; lid++)
        parser->plan->zones[lid] |= ZONE_RESERVED;
    ARRAY_PUSH(parser->plan->reserved, range);
    return count_item(parser, error);
}

static bool add_selectors(Parser *parser, Selectors *selectors, const char *list, Error *error)
{
    const size_t before = selectors->count;
    if (!selectors_parse(selectors, list, error))
        return false;
    for (size_t i = before; i < selectors->count; i++) {
        if (!count_item(parser, error))
            return false;
        if (selectors->items[i].regex && ++parser->regexes > LIMIT_REGEXES)
            return FAIL(error, "more than the limit of %d regular expressions", LIMIT_REGEXES);
    }
    return true;
}

static bool set_once(const Parser *parser, uint32_t *line, const char *key, Error *error)
{
    if (*line)
        return FAIL(error, "'%s' is already set on line %u", key, *line);
    *line = parser->line;
    return true;
}

static bool set_lmc(Parser *parser, const char *value, Error *error)
{
    uint64_t lmc;
    if (!parse_number(value, 7, &lmc))
        return FAIL(error, "lmc must be 0 to 7, not '%s'", value);
    parser->plan->lmc = (uint8_t)lmc;
    return set_once(parser, &parser->plan->lmc_line, "lmc", error);
}

static bool set_unmatched(Parser *parser, const char *value, Error *error)
{
    static const char *const names[] = {"error", "warn", "ignore"};
    size_t choice;
    if (!choose_name("value for unmatched", value, names, COUNT_OF(names), &choice, error))
        return false;
    parser->plan->unmatched = (Unmatched)choice;
    return set_once(parser, &parser->plan->unmatched_line, "unmatched", error);
}

static bool refuse_key(const Parser *parser, const char *key, Error *error)
{
    static const char *const keys[2][3] = {{"lids", "match", "exclude"},
                                           {"lmc", "unmatched", "reserved"}};
    const bool in_plan = parser->section == IN_PLAN;
    const char *const *own = keys[in_plan];
    for (size_t i = 0; i < 3; i++)
        if (!strcasecmp(key, keys[!in_plan][i]))
            return FAIL(error, "'%s' belongs under %s", key,
                        in_plan ? "a class such as [compute]" : "[plan]");
    static const char *const sections[] = {"plan", "pins"};
    const char *meant = in_plan ? NULL
                                : text_closest(ARRAY_LAST(parser->plan->classes).name, sections,
                                               COUNT_OF(sections));
    return FAIL(error, "unknown key '%s'%s; the keys here are %s, %s and %s%s", key,
                text_suggestion(key, own, 3).text, own[0], own[1], own[2],
                meant ? label(" (is the heading meant to be [%s]?)", meant).text : "");
}

static bool parse_setting(Parser *parser, const char *key, const char *value, Error *error)
{
    if (!strcasecmp(key, "lmc"))
        return set_lmc(parser, value, error);
    if (!strcasecmp(key, "unmatched"))
        return set_unmatched(parser, value, error);
    if (!strcasecmp(key, "reserved"))
        return parse_ranges(parser, value, add_reserved_range, error);
    return refuse_key(parser, key, error);
}

static bool parse_class_key(Parser *parser, const char *key, const char *value, Error *error)
{
    LidClass *lid_class = &ARRAY_LAST(parser->plan->classes);
    if (!strcasecmp(key, "lids"))
        return parse_ranges(parser, value, add_class_range, error);
    if (!strcasecmp(key, "match"))
        return add_selectors(parser, &lid_class->match, value, error);
    if (!strcasecmp(key, "exclude"))
        return add_selectors(parser, &lid_class->exclude, value, error);
    return refuse_key(parser, key, error);
}

static bool parse_pin(Parser *parser, const char *selector, const char *value, Error *error)
{
    LidPlan *plan = parser->plan;
    ARRAY_PUSH(plan->pins, (Pin){.line = parser->line});
    Pin *pin = &ARRAY_LAST(plan->pins);
    if (!add_selectors(parser, &pin->selector, selector, error) ||
        !take_lid(&value, &pin->lid, error))
        return false;
    if (pin->selector.count != 1 || *skip_blanks(value))
        return FAIL(error, "a pin is one selector and one LID, like mgmt1 = 0x2000");
    const char *text = pin->selector.items[0].text;
    const Pin *same_lid = lid_plan_pin_at(plan, pin->lid);
    const uint32_t same_text = map_get(&parser->pins_by_selector, name_key(text));
    if (same_lid)
        return FAIL(error, "LID %s is already pinned on line %u", lid_label(pin->lid).text,
                    same_lid->line);
    if (same_text != NONE && !strcasecmp(plan->pins.items[same_text].selector.items[0].text, text))
        return FAIL(error, "'%s' is already pinned on line %u", text,
                    plan->pins.items[same_text].line);
    map_put(&plan->pins_by_lid, pin->lid, (uint32_t)plan->pins.count - 1);
    map_put(&parser->pins_by_selector, name_key(text), (uint32_t)plan->pins.count - 1);
    return true;
}

static bool start_class(Parser *parser, const char *name, Error *error)
{
    LidPlan *plan = parser->plan;
    if (plan->classes.count == LIMIT_CLASSES)
        return FAIL(error, "more than the limit of %d classes", LIMIT_CLASSES);
    if (strlen(name) > LIMIT_NAME_BYTES)
        return FAIL(error, "a class name is longer than the limit of %d bytes", LIMIT_NAME_BYTES);
    ARRAY_EACH (const LidClass, other, plan->classes)
        if (!strcasecmp(other->name, name))
            return FAIL(error, "[%s] is already defined on line %u", name, other->line);
    ARRAY_PUSH(plan->classes, (LidClass){.name = text_printable(name), .line = parser->line});
    return true;
}

static bool parse_heading(Parser *parser, char *text, Error *error)
{
    char *close = strchr(text, ']');
    if (!close || close[1])
        return FAIL(error,
                    "cannot read the heading '%s'; write it alone on its line, like [compute]",
                    text);
    *close = '\0';
    const char *name = trim(text + 1);
    if (!*name)
        return FAIL(error, "a class needs a name");
    parser->section = !strcasecmp(name, "plan")   ? IN_PLAN
                      : !strcasecmp(name, "pins") ? IN_PINS
                                                  : IN_CLASS;
    return parser->section != IN_CLASS || start_class(parser, name, error);
}

/* A pin's selector may itself hold ':' or '=', and its LID cannot. */
static char *find_separator(char *text, Section section)
{
    char *found = strpbrk(text, "=:");
    for (char *later = found; later && section == IN_PINS; later = strpbrk(later + 1, "=:"))
        found = later;
    return found;
}

static bool parse_line(void *context, const Line *line, Error *error)
{
    Parser *parser = context;
    parser->line = line->number;
    line_normalize_punctuation(line->text);
    const char *managed_switch = strcasestr(line->text, "MF0;");
    char *text = line_strip_comment(line->text, "#;");
    if (managed_switch && managed_switch + strlen("MF0") == text + strlen(text))
        return FAIL(error, "the ';' after MF0 starts a comment; put the name in double quotes");
    if (!*text)
        return true;
    if (*text == '[' && (parser->section != IN_PINS || !strchr(text, '=')))
        return parse_heading(parser, text, error);
    char *separator = find_separator(text, parser->section);
    if (!separator)
        return FAIL(error, "expected 'key = value' or '[class]', not '%.80s'", text);
    *separator = '\0';
    const char *key = trim(text), *value = trim(separator + 1);
    if (parser->section == IN_NOTHING)
        return FAIL(error, "'%.80s' stands before any heading such as [plan] or [compute]", key);
    if (!*key || !*value)
        return *key ? FAIL(error, "'%.80s' has no value", key)
                    : FAIL(error, "a value without a key");
    if (parser->section == IN_PINS)
        return parse_pin(parser, key, value, error);
    return (parser->section == IN_PLAN ? parse_setting : parse_class_key)(parser, key, value,
                                                                          error);
}

static bool check_whole(const LidPlan *plan, uint32_t last_line, Error *error)
{
    if (!plan->classes.count)
        return FAIL(error,
                    "%s:%u: the plan has no class; a class is a heading such as [compute] with "
                    "'lids' and 'match'",
                    plan->file, MAX(last_line, 1));
    ARRAY_EACH (const LidClass, lid_class, plan->classes)
        if (!lid_class->ranges.count || !lid_class->match.count)
            return FAIL(error, "%s:%u: [%s] has no '%s'", plan->file, lid_class->line,
                        lid_class->name, lid_class->ranges.count ? "match" : "lids");
    ARRAY_EACH (const Pin, pin, plan->pins)
        if (lid_plan_reserves(plan, pin->lid))
            return FAIL(error, "%s:%u: LID %s is pinned, but line %u reserves it", plan->file,
                        pin->line, lid_label(pin->lid).text,
                        lid_ranges_touch(&plan->reserved, pin->lid, 1)->line);
    return true;
}

LidPlan *lid_plan_read(const char *path, Error *error)
{
    Parser parser = {.plan = NEW(LidPlan, 1)};
    parser.plan->file = text_printable(path);
    for (size_t lid = 0; lid < LID_SPACE; lid++)
        parser.plan->zones[lid] = ZONE_FREE;
    const bool is_sound = lines_read_config(path, parse_line, &parser, error) &&
                          check_whole(parser.plan, parser.line, error);
    map_free(&parser.pins_by_selector);
    if (is_sound) {
        lid_plan_index(parser.plan);
        return parser.plan;
    }
    lid_plan_free(parser.plan);
    return NULL;
}
