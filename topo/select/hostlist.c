#include "topo/select/hostlist.h"

#include "base/parse.h"

#include <string.h>

#define DIGITS_MAX 9
#define SENTENCE_LIST_BYTES 160

/* A name split before its last digits, of which there may be none. */
typedef struct {
    const char *name;
    size_t stem, digits;
    uint64_t number;
} Split;

static Split split(const char *name)
{
    Split parts = {name, strlen(name), 0, 0};
    while (parts.stem && is_digit(name[parts.stem - 1]) && parts.digits < DIGITS_MAX) {
        parts.stem--;
        parts.digits++;
    }
    parse_number(name + parts.stem, UINT64_MAX, &parts.number);
    return parts;
}

static int compare_stems(const Split *a, const Split *b)
{
    const int order = strncmp(a->name, b->name, MIN(a->stem, b->stem));
    return order ? order : ORDER(a->stem, b->stem);
}

static int compare_names(const void *left, const void *right)
{
    const Split a = split(*(char *const *)left), b = split(*(char *const *)right);
    const int by_stem = compare_stems(&a, &b);
    return by_stem                ? by_stem
           : a.digits != b.digits ? ORDER(a.digits, b.digits)
                                  : ORDER(a.number, b.number);
}

/* Whether `next` continues a range from `first` to `last`, padding included. */
static bool continues(const Split *first, const Split *last, const Split *next)
{
    return next->number - last->number <= 1 &&
           (next->digits == first->digits ||
            (next->number > last->number && next->name[next->stem] != '0'));
}

/* Adds the names from `start` that share a stem, and returns where they end. */
static size_t add_group(Text *text, const Strings *names, size_t start)
{
    const Split head = split(names->items[start]);
    Split first = head, last = head;
    AUTO(text_free) Text ranges = {0};
    size_t end = start + 1;
    for (;; end++) {
        const Split next = split(end < names->count ? names->items[end] : "");
        const bool in_group =
            end < names->count && !compare_stems(&head, &next) && !head.digits == !next.digits;
        if (in_group && continues(&first, &last, &next)) {
            last = next;
            continue;
        }
        text_separate(&ranges, ",");
        text_add(&ranges, "%s", first.name + first.stem);
        if (last.number != first.number)
            text_add(&ranges, "-%s", last.name + last.stem);
        if (!in_group)
            break;
        first = last = next;
    }
    const bool several = strpbrk(text_of(&ranges), ",-");
    text_add(text, "%s%.*s%s%s%s", start ? "," : "", (int)head.stem, head.name, several ? "[" : "",
             text_of(&ranges), several ? "]" : "");
    return end;
}

void hostlist_add(Text *text, Strings *names)
{
    ARRAY_SORT(*names, compare_names);
    for (size_t start = 0; start < names->count;)
        start = add_group(text, names, start);
}

size_t hostlist_add_hosts(Text *text, const HostSet *hosts, size_t count)
{
    Strings names = {0}; /* borrowed */
    for (size_t i = 0; i < count && hosts->items[i]->name; i++)
        ARRAY_PUSH(names, (char *)hosts->items[i]->name);
    hostlist_add(text, &names);
    free(names.items);
    return names.count;
}

Label hosts_label(const HostSet *hosts)
{
    Text list = {0};
    const size_t named = hostlist_add_hosts(&list, hosts, hosts->count);
    size_t listed = named;
    while (list.length > SENTENCE_LIST_BYTES && listed > 1) {
        text_free(&list);
        listed = hostlist_add_hosts(&list, hosts, listed * 3 / 4);
    }
    Join parts = {.last_separator = " and "};
    if (named)
        join_add(&parts, "%s", text_of(&list));
    if (listed < named)
        join_add(&parts, "%s", counted(named - listed, "more host").text);
    if (named < hosts->count)
        join_add(&parts, "%s", counted(hosts->count - named, "unnamed adapter").text);
    text_free(&list);
    return join_label(&parts);
}
