/* A hash map from 64-bit keys, mostly GUIDs, to indices. A zeroed one is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The index of nothing. */
#define NONE UINT32_MAX

typedef struct {
    struct MapSlot *slots;
    size_t count, capacity;
} Map;

uint32_t map_get(const Map *map, uint64_t key); /* NONE when absent */
void map_put(Map *map, uint64_t key, uint32_t value);
/* Numbers the keys from 0 in the order in which they are first given, as indices of an array. */
uint32_t map_number(Map *map, uint64_t key);
/* Counts one more under `key`, and returns the new count. */
uint32_t map_tally(Map *map, uint64_t key);
void map_free(Map *map);

/* Finds the commonest of some keys. Of equally common ones, the first to get there leads. */
typedef struct {
    Map counts;
    uint64_t leader;
    uint32_t most, total;
} Vote;

/* Returns whether the key has taken or extended the lead. */
bool vote_add(Vote *vote, uint64_t key);
void vote_free(Vote *vote);

uint64_t hash_mix(uint64_t value);
uint64_t hash_text(const char *text);

/* An array of indices that are all NONE. The caller frees it. */
uint32_t *indices_all_none(size_t count);
