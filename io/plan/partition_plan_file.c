/*   Default=0x7fff, ipoib : ALL, SELF=full ;
 *   storage=0x10, defmember=full :
 *       mgid=ff12::1, sl=1
 *       0x0002c90300000011, 0x0002c90300000021=limited ;
 *
 * The rules are those of OpenSM 3.3.23's parser, which differ from its manual's. Any prefix of a
 * keyword stands for it, numbers are C's, and a line end separates members as a comma does. Some
 * layouts whose meaning is plain make it drop the whole file. Those are read as they were meant,
 * and noted as a pitfall. */
#include "io/plan/plan_files.h"

#include "base/limits.h"
#include "base/lines.h"
#include "base/parse.h"

#include <string.h>

#define OPENSM_LINE_BYTES 4094 /* it reads a longer line as several */
#define OPENSM_NAME_BYTES 32
#define DROPS_THE_FILE                                                                             \
    "OpenSM ignores a file with such an error, and makes every port a full member of the default " \
    "partition"

typedef struct {
    PartitionPlan *plan;
    uint32_t line;
    uint32_t open; /* the partition whose members are being listed, or NONE */
    Membership default_membership;
    uint32_t grants, keyword_partitions;
    uint16_t last_chosen; /* of the P_Keys that were left to OpenSM */
    Map by_name;
    bool has_definition;
    bool has_syntax_error;
} Parser;

/* "name = value". */
typedef struct {
    const char *name, *value; /* the value is NULL without an equals sign */
} Item;

static Item take_item(char **cursor)
{
    char *value = strsep(cursor, ",");
    char *name = strsep(&value, "=");
    return (Item){trim(name), value ? trim(value) : NULL};
}

static bool abbreviates(const char *word, const char *keyword)
{
    return starts_with(keyword, word);
}

/* The empty word abbreviates "full". */
static Membership membership_of(const char *word)
{
    static const Membership order[] = {MEMBER_FULL, MEMBER_BOTH, MEMBER_LIMITED};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (abbreviates(word, membership_name(order[i])))
            return order[i];
    return MEMBER_NONE;
}

/* Unlike everywhere else in fabscan, a leading zero means octal. */
static bool parse_c_number(const char *text, uint64_t *number)
{
    char *end;
    *number = strtoull(text, &end, 0);
    return end != text && !*end;
}

static void note_pitfall(Parser *parser, const char *what)
{
    if (!parser->plan->pitfall)
        parser->plan->pitfall = text_format("%s:%u: %s.", parser->plan->file, parser->line, what);
}

static void note_bad_encoding(Parser *parser, const char *what)
{
    if (parser->plan->bad_encoding)
        return;
    parser->plan->bad_encoding = what;
    parser->plan->bad_line = parser->line;
}

static uint32_t add_partition(Parser *parser, const char *name, uint16_t pkey, bool is_keyless)
{
    PartitionPlan *plan = parser->plan;
    const uint32_t index = (uint32_t)plan->partitions.count;
    char printable[LIMIT_NAME_BYTES / 2];
    TEXT_COPY_PRINTABLE(printable, name);
    ARRAY_PUSH(plan->partitions, (PlannedPartition){.name = mem_copy_text(printable),
                                                    .line = parser->line,
                                                    .pkey = pkey,
                                                    .is_keyless = is_keyless});
    if (!is_keyless)
        map_put(&plan->by_pkey, pkey, index);
    /* OpenSM searches in the order of its map, whose keys are big-endian P_Keys. */
    const uint32_t namesake = map_get(&parser->by_name, hash_text(name));
    if (*name && strlen(name) < OPENSM_NAME_BYTES &&
        (namesake == NONE ||
         __builtin_bswap16(pkey) < __builtin_bswap16(plan->partitions.items[namesake].pkey)))
        map_put(&parser->by_name, hash_text(name), index);
    return index;
}

/* A repeated P_Key adds to its partition. Without a P_Key, so does a repeated name. */
static bool open_partition(Parser *parser, const char *name, uint16_t pkey, Error *error)
{
    const PartitionPlan *plan = parser->plan;
    parser->open =
        pkey ? map_get(&plan->by_pkey, pkey) : map_get(&parser->by_name, hash_text(name));
    if (parser->open != NONE)
        return true;
    while (!pkey && ++parser->last_chosen < PKEY_DEFAULT &&
           partition_plan_find(plan, parser->last_chosen))
        continue;
    if (parser->last_chosen >= PKEY_DEFAULT)
        return FAIL(error, "no P_Key is left for this partition");
    parser->open = add_partition(parser, name, pkey ? pkey : parser->last_chosen, !pkey);
    return true;
}

static bool read_definition(Parser *parser, char *text, Error *error)
{
    Item head = take_item(&text);
    if (!head.value && is_digit(*head.name))
        head = (Item){"", head.name};
    uint64_t pkey = 0;
    if (head.value && !parse_c_number(head.value, &pkey))
        return FAIL(error, "'%s' is not a P_Key, such as 0x10. " DROPS_THE_FILE, head.value);
    parser->default_membership = MEMBER_LIMITED;
    while (text) {
        const Item flag = take_item(&text);
        parser->plan->has_broadcast_group |= *flag.name && abbreviates(flag.name, "ipoib");
        if (!*flag.name || !abbreviates(flag.name, "defmember") || !flag.value)
            continue;
        if (membership_of(flag.value))
            parser->default_membership = membership_of(flag.value);
        else
            note_pitfall(parser, label("OpenSM ignores 'defmember=%.40s'", flag.value).text);
    }
    parser->has_definition = true;
    return open_partition(parser, head.name, (uint16_t)(pkey % PKEY_SPACE), error);
}

/* A bit for each Grantee. */
static unsigned grantees_of(const char *word)
{
    static const struct {
        const char *word;
        unsigned grantees;
    } keywords[] = {
        {"ALL", 1U << TO_ADAPTERS | 1U << TO_SWITCHES | 1U << TO_ROUTERS},
        {"ALL_CAS", 1U << TO_ADAPTERS},
        {"ALL_SWITCHES", 1U << TO_SWITCHES},
        {"ALL_ROUTERS", 1U << TO_ROUTERS},
        {"SELF", 1U << TO_SELF},
    };
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (abbreviates(word, keywords[i].word))
            return keywords[i].grantees;
    return 0;
}

static void grant_keyword(Parser *parser, unsigned grantees, Membership membership)
{
    Grant *grants = parser->plan->partitions.items[parser->open].grants;
    const Grant grant = {++parser->grants, parser->line, membership};
    bool is_first = true;
    for (Grantee grantee = TO_ADAPTERS; grantee < GRANTEE_COUNT; grantee++) {
        is_first &= !grants[grantee].order;
        if (grantees >> grantee & 1)
            grants[grantee] = grant;
    }
    parser->keyword_partitions += is_first;
}

static bool reject_member(Item item, Error *error)
{
    uint64_t guid;
    const char *hint = "";
    if (item.value && strchr(item.value, ':') && !strcmp(item.name, "defmember"))
        hint = "; flags go before the colon, after a comma";
    else if (parse_guid(item.name, &guid) && guid)
        hint = "; write it as one number that starts with 0x";
    else if (item.value && (strchr(item.value, ':') || is_digit(*item.value)))
        hint = "; does the partition before it lack its semicolon?";
    return FAIL(error,
                "'%s' is not a port GUID, nor ALL, ALL_CAS, ALL_SWITCHES, ALL_ROUTERS or "
                "SELF%s%s " DROPS_THE_FILE,
                item.name, hint, ends_with(hint, "?") ? "" : ".");
}

static bool read_member(Parser *parser, Item item, Error *error)
{
    if (abbreviates(item.name, "NONE"))
        return true;
    if (!strcmp(item.name, "ALL_VCAS")) { /* virtual ports, which have no table of their own here */
        note_pitfall(parser, "only NVIDIA's OpenSM knows ALL_VCAS; others ignore the whole file");
        return true;
    }
    const Membership given = item.value ? membership_of(item.value) : parser->default_membership;
    const Membership membership = given ? given : MEMBER_LIMITED;
    if (!given)
        note_pitfall(parser, label("OpenSM takes '%.40s' for 'limited'", item.value).text);
    uint64_t guid;
    if (grantees_of(item.name))
        grant_keyword(parser, grantees_of(item.name), membership);
    else if (parse_c_number(item.name, &guid) && guid)
        ARRAY_PUSH(parser->plan->guid_grants,
                   (GuidGrant){guid, parser->open, {++parser->grants, parser->line, membership}});
    else
        return reject_member(item, error);
    if (parser->keyword_partitions > LIMIT_KEYWORD_PARTITIONS)
        return FAIL(error, "more than the limit of %d partitions name ALL, SELF or the like",
                    LIMIT_KEYWORD_PARTITIONS);
    return parser->grants <= LIMIT_PARTITION_GRANTS ||
           FAIL(error, "more than the limit of %d members", LIMIT_PARTITION_GRANTS);
}

/* What a line holds up to a semicolon, if `is_closed`, or to its end. */
static bool read_statement(Parser *parser, char *text, bool is_closed, Error *error)
{
    if (!*text && is_closed)
        note_pitfall(parser, "OpenSM 3.3 may ignore a file in which a semicolon stands alone");
    if (!*text)
        return true;
    if (parser->open == NONE) {
        char *definition = strsep(&text, ":");
        if (!text)
            return FAIL(error,
                        "expected 'NAME=PKEY :' on one line, before any members. " DROPS_THE_FILE);
        if (!read_definition(parser, definition, error))
            return false;
    }
    while (text) {
        const Item item = take_item(&text);
        if (!strcmp(item.name, "mgid")) { /* the rest is that multicast group's flags */
            parser->plan->has_broadcast_group |= item.value && strcasestr(item.value, ":401b:") &&
                                                 strcasestr(item.value, ":ffff:ffff");
            if (is_closed && !text)
                note_pitfall(parser, "OpenSM 3.3 may ignore a file in which a semicolon "
                                     "follows an MGID that has no flags");
            return true;
        }
        if (!read_member(parser, item, error))
            return false;
    }
    return true;
}

static bool read_line(void *context, const Line *line, Error *error)
{
    Parser *parser = context;
    parser->line = line->number;
    if (strlen(line->text) > OPENSM_LINE_BYTES)
        note_pitfall(parser, "OpenSM cuts a line after 4,094 bytes, even within a GUID");
    char *comment = line->text;
    char *rest = strsep(&comment, "#");
    if (line->had_return && !comment)
        note_bad_encoding(parser,
                          "OpenSM rejects a file whose lines end in CR, as Windows writes them");
    while (rest) {
        char *statement = trim(strsep(&rest, ";"));
        if (!read_statement(parser, statement, rest, error)) {
            parser->has_syntax_error = parser->grants <= LIMIT_PARTITION_GRANTS &&
                                       parser->keyword_partitions <= LIMIT_KEYWORD_PARTITIONS;
            return false;
        }
        parser->open = rest ? NONE : parser->open;
    }
    return true;
}

static bool read_file(Parser *parser, const char *path, Error *error)
{
    AUTO_INPUT Input *input = input_open(path, LIMIT_CONFIG_BYTES, error);
    if (!input)
        return false;
    parser->plan->file = text_printable(input_name(input));
    const uint8_t *start;
    parser->line = 1;
    if (input_peek(input, &start) && (*start == 0xEF || *start >= 0xFE))
        note_bad_encoding(parser, "OpenSM rejects a file that starts with a byte order mark, "
                                  "unless it can take that for a part of a name");
    return lines_read(input, read_line, parser, error) == LINES_READ;
}

static Parser parser_make(void)
{
    Parser parser = {.plan = NEW(PartitionPlan, 1)};
    parser.open = add_partition(&parser, "Default", PKEY_DEFAULT, false);
    grant_keyword(&parser, grantees_of("ALL"), MEMBER_LIMITED);
    grant_keyword(&parser, grantees_of("SELF"), MEMBER_FULL);
    parser.open = NONE;
    return parser;
}

/* Without a definition that it can use, OpenSM makes every port a full member of the default
 * partition. */
static PartitionPlan *parser_finish(Parser *parser)
{
    map_free(&parser->by_name);
    if (!parser->has_definition) {
        parser->open = parser->line = 0;
        grant_keyword(parser, grantees_of("ALL"), MEMBER_FULL);
        parser->plan->has_broadcast_group = true;
    }
    partition_plan_finish(parser->plan);
    return parser->plan;
}

static PartitionPlan *read_plan(const char *path, bool *has_syntax_error, Error *error)
{
    Parser parser = parser_make();
    const bool is_read = read_file(&parser, path, error);
    PartitionPlan *plan = parser_finish(&parser);
    *has_syntax_error = parser.has_syntax_error;
    if (!is_read) {
        partition_plan_free(plan);
        return NULL;
    }
    if (!parser.has_definition) {
        plan->why_unused = text_format("%s defines no partition", plan->file);
        free(plan->pitfall);
        plan->pitfall = text_format(
            "%s, so OpenSM makes every port a full member of the default one.", plan->why_unused);
    }
    return plan;
}

PartitionPlan *partition_plan_read(const char *path, Error *error)
{
    bool has_syntax_error;
    return read_plan(path, &has_syntax_error, error);
}

static PartitionPlan *default_plan(const char *why)
{
    Parser parser = parser_make();
    const char *advice = strstr(why, ". " DROPS_THE_FILE);
    parser.plan->why_unused =
        text_format("%.*s", (int)(advice ? (size_t)(advice - why) : strlen(why)), why);
    return parser_finish(&parser);
}

PartitionPlan *partition_plan_read_in_effect(const char *path, Error *error)
{
    if (!path)
        return default_plan("there is no partitions.conf");
    bool has_syntax_error;
    PartitionPlan *plan = read_plan(path, &has_syntax_error, error);
    if (!plan)
        return has_syntax_error ? default_plan(error->text) : NULL;
    if (!plan->bad_encoding)
        return plan;
    const Label why = label("%s:%u: %s", plan->file, plan->bad_line, plan->bad_encoding);
    partition_plan_free(plan);
    return default_plan(why.text);
}
