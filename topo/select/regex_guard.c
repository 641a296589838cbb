#include "topo/select/regex_guard.h"

#include "base/limits.h"
#include "base/parse.h"

#include <string.h>

#define DEPTH_MAX 16
#define ANCHORS_MAX 16 /* each multiplies the states that glibc keeps */

typedef struct {
    uint64_t size;
    bool may_be_empty;
} Cost;

/* A group that is being read. */
typedef struct {
    uint64_t size;
    unsigned empty_branches;
    bool branch_may_be_empty;
} Group;

/* `at` is on the opening bracket; the result is on the closing one, or the last character. */
static const char *end_of_bracket(const char *at)
{
    at += at[1] == '^';
    at += at[1] == ']';
    while (at[1] && at[1] != ']') {
        const char *name_end = at[1] == '[' && at[2] == ':' ? strstr(at + 3, ":]") : NULL;
        at = name_end ? name_end + 1 : at + 1;
    }
    return at[1] ? at + 1 : at;
}

/* Applies the repeat at the cursor, if there is one. */
static bool take_repeat(const char **cursor, Cost *atom)
{
    const char kind = **cursor;
    if (!kind || !strchr("*+?{", kind))
        return true;
    uint64_t least = kind == '+', most = kind == '+' ? 2 : 1;
    (*cursor)++;
    if (kind == '{') {
        take_decimal(cursor, LIMIT_REGEX_SIZE, &least);
        most = least + 1;
        if (take(cursor, ","))
            take_decimal(cursor, LIMIT_REGEX_SIZE, &most);
        if (!take(cursor, "}"))
            return false;
    }
    const bool repeats_nothing = atom->may_be_empty;
    *atom = (Cost){atom->size * MAX(most, 1), least == 0};
    return !repeats_nothing && !(**cursor && strchr("*+?{", **cursor));
}

static bool measure(const char *at)
{
    Group groups[DEPTH_MAX] = {{0, 0, true}};
    Group *group = groups;
    unsigned anchors = 0;
    while (*at) {
        Cost atom = {1, *at == '^' || *at == '$'};
        anchors += atom.may_be_empty;
        if (*at == '(' || *at == '|') {
            if (*at == '|')
                group->empty_branches += group->branch_may_be_empty;
            else if (++group == groups + DEPTH_MAX)
                return false;
            else
                *group = (Group){0};
            group->branch_may_be_empty = true;
            at++;
            continue;
        }
        if (*at == ')' && group > groups) {
            const unsigned empty_branches = group->empty_branches + group->branch_may_be_empty;
            atom = (Cost){group->size + 1, empty_branches > 0};
            anchors += empty_branches;
            group--;
        } else if (*at == '[') {
            at = end_of_bracket(at);
        } else if (*at == '\\' && at[1]) {
            at++;
        }
        at++;
        if (!take_repeat(&at, &atom) || (group->size += atom.size) > LIMIT_REGEX_SIZE ||
            anchors > ANCHORS_MAX)
            return false;
        group->branch_may_be_empty &= atom.may_be_empty;
    }
    return true;
}

bool regex_is_affordable(const char *source, Error *error)
{
    for (const char *at = source; *at; at++) {
        if (*at != '\\' || !*++at || strchr("wWsS.[](){}*+?|^$\\-/ #;,:_", *at)) {
            at -= !*at;
            continue;
        }
        return FAIL(error, "'\\%c' in '%s' is not supported%s", *at, source,
                    *at == 'd' ? "; write [0-9]" : "");
    }
    return measure(source) || FAIL(error,
                                   "the regular expression '%s' is too complex: the limit is %d "
                                   "atoms with repeats written out, and a repeat must not apply to "
                                   "a repeat or to something that may be empty",
                                   source, LIMIT_REGEX_SIZE);
}
