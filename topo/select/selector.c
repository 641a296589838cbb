#include "topo/select/selector.h"

#include "base/limits.h"
#include "base/parse.h"
#include "base/suggestion.h"
#include "topo/model/names.h"
#include "topo/select/pattern.h"
#include "topo/select/regex_guard.h"

#include <string.h>
#include <strings.h>

static bool take_prefix(const char **text, const char *prefix)
{
    const size_t length = strlen(prefix);
    if (strncasecmp(*text, prefix, length) != 0)
        return false;
    *text = skip_blanks(*text + length);
    return true;
}

static bool compile_type(Selector *selector, const char *name, Error *error)
{
    static const char *const names[] = {"aggregation", "ca", "switch", "router"};
    size_t type;
    const bool known = choose_name("type", name, names, COUNT_OF(names), &type, error);
    selector->kind = type ? SELECT_TYPE : SELECT_AGGREGATION;
    selector->value = type;
    return known;
}

static bool compile_regex(Selector *selector, const char *source, Error *error)
{
    if (!regex_is_affordable(source, error))
        return false;
    regex_t *regex = NEW(regex_t, 1);
    const int status = regcomp(regex, source, REG_EXTENDED | REG_ICASE | REG_NOSUB);
    if (status != 0) {
        char cause[128];
        regerror(status, regex, cause, sizeof cause);
        free(regex);
        return FAIL(error, "bad regular expression '%s': %s", source, cause);
    }
    selector->kind = SELECT_REGEX;
    selector->regex = regex;
    return true;
}

/* Names may hold colons, so only near misses of our own prefixes are refused. */
static bool check_prefix(const char *text, Error *error)
{
    static const char *const prefixes[] = {"guid", "type", "regex", "regexp"};
    const char *colon = strchr(text, ':');
    const char *meant = colon ? text_closest(label("%.*s", (int)(colon - text), text).text,
                                             prefixes, COUNT_OF(prefixes))
                              : NULL;
    if (!meant || strcspn(text, "*?[0123456789") < (size_t)(colon - text))
        return true;
    return FAIL(error,
                "unknown kind of selector '%s' (did you mean '%s:'?); put a name in double quotes",
                text, *meant == 'r' ? "re" : meant);
}

/* Other languages' habits, which as a glob would quietly match nothing. */
static bool check_habits(const char *text, Error *error)
{
    uint64_t guid;
    const char *advice =
        *text == '\''       ? "single quotes protect nothing"
        : *text == '!'      ? "use the key 'exclude'"
        : strchr(text, '{') ? "write a list as in cn[001,002]"
        : !strncasecmp(text, "0x", 2) && strlen(text) > 12 && parse_guid(text, &guid)
            ? "put 'guid:' before a GUID"
            : NULL;
    return !advice ||
           FAIL(error, "%s is not a selector: %s; a name like this goes in double quotes", text,
                advice);
}

static bool compile(Selector *selector, bool quoted, bool has_bare_space, Error *error)
{
    const char *text = selector->text;
    if (strlen(text) > LIMIT_PATTERN_BYTES)
        return FAIL(error, "a selector is longer than the limit of %d bytes; split it",
                    LIMIT_PATTERN_BYTES);
    if (!*text)
        return FAIL(error, "an empty selector");
    if (take_prefix(&text, "re:"))
        return *text ? compile_regex(selector, text, error)
                     : FAIL(error, "'re:' needs a regular expression");
    if (take_prefix(&text, "type:"))
        return compile_type(selector, text, error);
    if (take_prefix(&text, "guid:")) {
        selector->kind = SELECT_GUID;
        return (parse_guid(text, &selector->value) && selector->value) ||
               FAIL(error, "'%s' is not a GUID like 0x0002c90300a1b2c1", text);
    }
    if (!pattern_check(text, error) ||
        !(quoted || (check_prefix(text, error) && check_habits(text, error))))
        return false;
    return !has_bare_space || FAIL(error,
                                   "'%s' holds a space: separate selectors with commas, or put a "
                                   "name with spaces in double quotes",
                                   text);
}

static void selector_free(Selector *selector)
{
    if (selector->regex)
        regfree(selector->regex);
    free(selector->regex);
    free(selector->text);
}

/* Reads up to a comma outside quotes and brackets. */
static bool take_selector(const char **cursor, Selector *selector, Error *error)
{
    const char *at = skip_blanks(*cursor);
    const bool is_regex = !strncasecmp(at, "re:", 3);
    bool quoted = false, in_quotes = false, has_bare_space = false, space_pending = false;
    int depth = 0;
    Text text = {0};
    size_t kept = 0;
    for (; *at && (in_quotes || depth > 0 || *at != ','); at++) {
        if (is_blank(*at) && !in_quotes) {
            space_pending |= depth <= 0;
            text_add(&text, " ");
            continue;
        }
        has_bare_space |= space_pending;
        in_quotes ^= *at == '"';
        quoted |= in_quotes;
        if (*at != '"')
            text_add(&text, "%c", *at);
        if (!in_quotes)
            depth +=
                (*at == '[' || (is_regex && *at == '{')) - (*at == ']' || (is_regex && *at == '}'));
        kept = text.length;
    }
    *cursor = at;
    *selector = (Selector){.text = text_release(&text)};
    selector->text[kept] = '\0';
    return in_quotes ? FAIL(error, "a double quote is not closed")
                     : compile(selector, quoted, has_bare_space, error);
}

bool selectors_parse(Selectors *selectors, const char *list, Error *error)
{
    do {
        Selector selector;
        if (!take_selector(&list, &selector, error)) {
            selector_free(&selector);
            return false;
        }
        ARRAY_PUSH(*selectors, selector);
    } while (take(&list, ",") && *skip_blanks(list));
    return true;
}

void selectors_free(Selectors *selectors)
{
    ARRAY_EACH (Selector, selector, *selectors)
        selector_free(selector);
    ARRAY_FREE(*selectors);
}

bool selector_match_text(const Selector *selector, const char *text)
{
    if (selector->kind == SELECT_REGEX)
        return regexec(selector->regex, text, 0, NULL, 0) == 0;
    return selector->kind == SELECT_PATTERN && pattern_matches(selector->text, text);
}

bool selector_needs_name(const Selector *selector)
{
    return selector->kind == SELECT_PATTERN || selector->kind == SELECT_REGEX;
}

Match selector_match(const Selector *selector, const Fabric *fabric, const Port *port,
                     NameForms forms)
{
    const Node *node = port_node(fabric, port);
    switch (selector->kind) {
    case SELECT_GUID:
        return selector->value == node->guid || selector->value == port->guid ? MATCH_YES
                                                                              : MATCH_NO;
    case SELECT_TYPE: return selector->value == node->type ? MATCH_YES : MATCH_NO;
    case SELECT_AGGREGATION: return node_is_aggregation(node) ? MATCH_YES : MATCH_NO;
    case SELECT_PATTERN:
    case SELECT_REGEX: break;
    }
    if (!node_has_name(node))
        return MATCH_UNKNOWN;
    for (size_t i = 0; i < node->name_count; i++)
        if ((node->names[i].forms & forms) && selector_match_text(selector, node->names[i].text))
            return MATCH_YES;
    return MATCH_NO;
}
