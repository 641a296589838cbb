#include "topo/select/selector_index.h"

#include "base/parse.h"
#include "topo/select/pattern.h"

#define KEY_BYTES_MAX 63
#define EMPTY_KEY 0xCBF29CE484222325 /* also of the selectors that every port is tried on */

/* Keys may collide: whatever is found under one is matched in earnest. */
static uint64_t extend_key(uint64_t key, char c)
{
    return (key ^ (uint8_t)(c >= 'A' && c <= 'Z' ? c | 0x20 : c)) * 0x100000001B3;
}

static uint64_t text_key(PatternPiece piece)
{
    uint64_t key = EMPTY_KEY;
    for (size_t i = 0; i < piece.length; i++)
        key = extend_key(key, piece.text[i]);
    return key;
}

static uint64_t block_key(uint64_t stem, unsigned scale, uint64_t value)
{
    return hash_mix(stem + scale) + (value >> scale);
}

/* The smallest blocks of which two cover the range. */
static unsigned scale_of(PatternRange range)
{
    unsigned scale = 0;
    while ((range.high >> scale) - (range.low >> scale) > 1)
        scale++;
    return scale;
}

static uint64_t value_key(SelectorKind kind, uint64_t value)
{
    return hash_mix(value) + kind;
}

static void file_under(SelectorIndex *index, uint64_t key)
{
    const uint32_t number = (uint32_t)index->selectors.count - 1,
                   first = map_get(&index->chains, key);
    if (first != NONE && index->entries.items[first].number == number)
        return;
    map_put(&index->chains, key, (uint32_t)index->entries.count);
    map_tally(&index->chain_lengths, key);
    ARRAY_PUSH(index->entries, (IndexEntry){number, first});
}

static void file_piece(SelectorIndex *index, PatternPiece piece)
{
    const uint64_t key = text_key(piece);
    *(piece.ranges ? &index->stem_lengths : &index->text_lengths) |= 1ULL << piece.length;
    if (!piece.ranges)
        file_under(index, key);
    for (PatternRange range; piece.ranges && pattern_take_range(&piece.ranges, &range);) {
        const unsigned scale = scale_of(range);
        index->scales |= 1ULL << scale;
        file_under(index, block_key(key, scale, range.low));
        file_under(index, block_key(key, scale, range.high));
    }
}

/* How many selectors would share its longest chain. */
static uint32_t crowd_of(const SelectorIndex *index, PatternPiece piece)
{
    const uint64_t key = text_key(piece);
    uint32_t crowd = piece.ranges ? 0 : map_get(&index->chain_lengths, key) + 1; /* NONE gives 0 */
    for (PatternRange range; piece.ranges && pattern_take_range(&piece.ranges, &range);)
        crowd = MAX(crowd,
                    map_get(&index->chain_lengths, block_key(key, scale_of(range), range.low)) + 1);
    return crowd;
}

/* The piece that indexes the fewest patterns is the most selective; in a tie, the longest. */
static PatternPiece choose_piece(const SelectorIndex *index, const char *pattern)
{
    PatternPiece best = {pattern, 0, NULL};
    uint32_t best_crowd = NONE;
    for (PatternPiece piece; pattern_take_piece(&pattern, &piece);) {
        const size_t length = MIN(piece.length, KEY_BYTES_MAX);
        const PatternPiece ends[] = {{piece.text + piece.length - length, length, piece.ranges},
                                     {piece.text, length, NULL}};
        for (size_t i = 0; i < (piece.length > length ? 2U : 1U) && (length || piece.ranges); i++) {
            const uint32_t crowd = crowd_of(index, ends[i]);
            if (crowd < best_crowd || (crowd == best_crowd && length > best.length)) {
                best = ends[i];
                best_crowd = crowd;
            }
        }
    }
    return best;
}

void selector_index_add(SelectorIndex *index, const Selector *selector)
{
    ARRAY_PUSH(index->selectors, selector);
    if (selector->kind == SELECT_PATTERN)
        file_piece(index, choose_piece(index, selector->text));
    else
        file_under(index, selector->kind == SELECT_REGEX
                              ? EMPTY_KEY
                              : value_key(selector->kind, selector->value));
}

static void collect(const SelectorIndex *index, uint64_t key, Indices *numbers)
{
    for (uint32_t at = map_get(&index->chains, key); at != NONE; at = index->entries.items[at].next)
        ARRAY_PUSH(*numbers, index->entries.items[at].number);
}

static void collect_ranges(const SelectorIndex *index, uint64_t stem, const char *digits,
                           Indices *numbers)
{
    uint64_t value = 0;
    for (size_t i = 0; i < PATTERN_DIGITS_MAX && is_digit(digits[i]); i++) {
        value = value * 10 + (uint64_t)(digits[i] - '0');
        for (uint64_t scales = index->scales; scales; scales &= scales - 1)
            collect(index, block_key(stem, (unsigned)__builtin_ctzll(scales), value), numbers);
    }
}

static void collect_by_name(const SelectorIndex *index, const char *name, Indices *numbers)
{
    const uint64_t lengths = index->text_lengths | index->stem_lengths;
    for (; *name; name++) {
        uint64_t key = EMPTY_KEY;
        for (size_t length = 0; length <= KEY_BYTES_MAX && lengths >> length; length++) {
            if (length && (index->text_lengths >> length & 1))
                collect(index, key, numbers);
            if (index->stem_lengths >> length & 1)
                collect_ranges(index, key, name + length, numbers);
            if (!name[length])
                break;
            key = extend_key(key, name[length]);
        }
    }
}

static int compare_numbers(const void *left, const void *right)
{
    return ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* Keeps each candidate that really matches the port, or else the text, once. */
static void confirm(const SelectorIndex *index, PortRef at, NameForms forms, const char *text,
                    Indices *numbers)
{
    ARRAY_SORT(*numbers, compare_numbers);
    size_t kept = 0;
    for (uint32_t i = 0, previous = NONE; i < numbers->count; i++) {
        const uint32_t number = numbers->items[i];
        const Selector *selector = index->selectors.items[number];
        if (number != previous &&
            (at.port ? selector_match(selector, at.fabric, at.port, forms) == MATCH_YES
                     : selector_match_text(selector, text)))
            numbers->items[kept++] = number;
        previous = number;
    }
    numbers->count = kept;
}

void selector_index_find(const SelectorIndex *index, const Fabric *fabric, const Port *port,
                         NameForms forms, Indices *numbers)
{
    const Node *node = port_node(fabric, port);
    numbers->count = 0;
    collect(index, EMPTY_KEY, numbers);
    collect(index, value_key(SELECT_GUID, node->guid), numbers);
    collect(index, value_key(SELECT_GUID, port->guid), numbers);
    collect(index, value_key(SELECT_TYPE, node->type), numbers);
    collect(index, value_key(SELECT_AGGREGATION, 0), numbers);
    /* A first word holds no piece that its name lacks. */
    for (size_t i = 0; i < node->name_count; i++)
        if (node->names[i].forms & forms & (NAME_WHOLE | NAME_SHORT | NAME_LABEL))
            collect_by_name(index, node->names[i].text, numbers);
    confirm(index, (PortRef){fabric, port}, forms, NULL, numbers);
}

void selector_index_find_text(const SelectorIndex *index, const char *text, Indices *numbers)
{
    numbers->count = 0;
    collect(index, EMPTY_KEY, numbers);
    collect_by_name(index, text, numbers);
    confirm(index, (PortRef){0}, 0, text, numbers);
}

bool *nodes_selected(const Fabric *fabric, const Selectors *selectors)
{
    bool *selected = NEW(bool, fabric->nodes.count);
    AUTO(selector_index_free) SelectorIndex index = {0};
    AUTO_FREE Indices matching = {0};
    ARRAY_EACH (const Selector, selector, *selectors)
        selector_index_add(&index, selector);
    ARRAY_EACH (const Port, port, fabric->ports) {
        if (selected[port->node] || (port->number && !port->guid))
            continue;
        selector_index_find(&index, fabric, port, NAMES_SHORT_TOO, &matching);
        selected[port->node] = matching.count;
    }
    return selected;
}

void selector_index_free(SelectorIndex *index)
{
    ARRAY_FREE(index->selectors);
    ARRAY_FREE(index->entries);
    map_free(&index->chains);
    map_free(&index->chain_lengths);
}
