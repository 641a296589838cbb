#include "analysis/history/renames.h"

#include "base/parse.h"
#include "topo/model/labels.h"

#include <string.h>

#define UNCHANGED (NONE - 1)

/* A name that two nodes share is left alone. So is that of a node which the map lacks, and which
 * may begin with another's. */
static void learn(Renames *renames, const char *name, uint64_t guid)
{
    const uint32_t mapped = map_get(&renames->map->index, guid),
                   known = map_get(&renames->index, hash_text(name));
    map_put(&renames->index, hash_text(name),
            mapped == NONE || (known != NONE && known != mapped) ? UNCHANGED : mapped);
    renames->longest = MAX(renames->longest, strlen(name));
}

void renames_learn(Renames *renames, const Fabric *fabric)
{
    ARRAY_EACH (const Node, node, fabric->nodes) {
        const uint64_t guid = node_any_guid(fabric, node);
        learn(renames, node->name, guid);
        learn(renames, node->label, guid);
        learn(renames, label("%s (%s)", node->name, guid_label(guid).text).text, guid);
    }
}

static bool is_in_word(char c)
{
    return is_digit(c) || (unsigned)(c | 0x20) - 'a' < 26 || c == '-' || c == '_' || (c & 0x80);
}

/* The length of the longest name at the start of the text, or 0. It hashes as hash_text does. */
static size_t match(const Renames *renames, const char *text, uint32_t *mapped)
{
    size_t length = 0;
    uint64_t hash = 0;
    for (size_t i = 0; text[i] && i < renames->longest; i++) {
        hash = hash_mix(hash ^ (unsigned char)text[i]);
        if (!is_in_word(text[i + 1]) && map_get(&renames->index, hash) != NONE) {
            *mapped = map_get(&renames->index, hash);
            length = i + 1;
        }
    }
    return length;
}

static void rewrite(const Renames *renames, char **text)
{
    Text result = {0};
    const char *copied = *text;
    for (const char *at = *text; *at;) {
        uint32_t mapped = UNCHANGED;
        const size_t length = at == *text || !is_in_word(at[-1]) ? match(renames, at, &mapped) : 0;
        if (mapped != UNCHANGED) {
            text_add(&result, "%.*s%s", (int)(at - copied), copied,
                     renames->map->names.items[mapped]);
            copied = at + length;
        }
        at += MAX(length, 1);
    }
    text_add(&result, "%s", copied);
    free(*text);
    *text = text_release(&result);
}

void renames_apply(Renames *renames, Timeline *timeline)
{
    /* The snapshots may have been pruned. A flap's name is its cable's. */
    ARRAY_EACH (const Event, event, *timeline) {
        Label name = label("%s", event->name);
        char *colon = strrchr(name.text, ':');
        if (colon && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")])
            *colon = '\0';
        if (event->guid && *name.text && event->kind != EVENT_FLAPPING &&
            map_get(&renames->index, hash_text(name.text)) == NONE)
            learn(renames, name.text, event->guid);
    }
    ARRAY_EACH (Event, event, *timeline) {
        rewrite(renames, &event->name);
        rewrite(renames, &event->detail);
    }
}
