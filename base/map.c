#include "base/map.h"

#include "base/memory.h"

#include <string.h>

struct MapSlot {
    uint64_t key;
    uint32_t successor; /* value + 1, so that a zeroed slot reads as NONE */
    bool is_used;       /* also by a key whose value is NONE: other keys may lie beyond it */
};

/* The SplitMix64 finaliser: GUIDs differ in a few low bits only. */
uint64_t hash_mix(uint64_t value)
{
    value += 0x9e3779b97f4a7c15U;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}

uint64_t hash_text(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = hash_mix(hash ^ (unsigned char)*text);
    return hash;
}

static struct MapSlot *slot_for(const Map *map, uint64_t key)
{
    size_t at = (size_t)hash_mix(key) & (map->capacity - 1);
    while (map->slots[at].is_used && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static void grow(Map *map)
{
    const Map old = *map;
    map->capacity = MAX(old.capacity * 2, 16);
    map->slots = NEW(struct MapSlot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].is_used)
            *slot_for(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint32_t map_get(const Map *map, uint64_t key)
{
    return map->capacity ? slot_for(map, key)->successor - 1 : NONE;
}

void map_put(Map *map, uint64_t key, uint32_t value)
{
    if (map->count * 2 >= map->capacity)
        grow(map);
    struct MapSlot *slot = slot_for(map, key);
    map->count += !slot->is_used;
    *slot = (struct MapSlot){key, value + 1, true};
}

uint32_t map_number(Map *map, uint64_t key)
{
    const uint32_t known = map_get(map, key);
    if (known == NONE)
        map_put(map, key, (uint32_t)map->count);
    return known == NONE ? (uint32_t)map->count - 1 : known;
}

uint32_t map_tally(Map *map, uint64_t key)
{
    const uint32_t before = map_get(map, key);
    const uint32_t count = before == NONE ? 1 : before + 1;
    map_put(map, key, count);
    return count;
}

void map_free(Map *map)
{
    free(map->slots);
    *map = (Map){0};
}

uint32_t *indices_all_none(size_t count)
{
    return memset(NEW(uint32_t, count), 0xFF, count * sizeof(uint32_t));
}

bool vote_add(Vote *vote, uint64_t key)
{
    const bool leads = map_tally(&vote->counts, key) > vote->most;
    vote->leader = leads ? key : vote->leader;
    vote->most += leads;
    vote->total++;
    return leads;
}

void vote_free(Vote *vote)
{
    map_free(&vote->counts);
}
