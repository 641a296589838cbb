/* Each cell becomes a number, and the numbers are sorted by radix: 50,000 rows take less than one
 * frame of the browser. Texts are compared only once for each that differs. */
#include "analysis/table/sort.h"

#include <string.h>

#define PORT_BITS 8 /* below the rank of a text, for the port that goes with a name */

typedef enum { KEY_NUMBER, KEY_TEXT, KEY_NULL } KeyClass;

typedef struct {
    uint64_t value;
    uint32_t row;
    uint8_t key_class;
} SortKey;

typedef struct {
    char *text;
    uint64_t scale;
    uint32_t number; /* in the order in which they were met */
} Word;

typedef struct {
    Map numbers;
    ARRAY(Word) words;
} Words;

static uint32_t word_number(Words *words, const char *text, const Cell *cell)
{
    const uint32_t number = map_number(&words->numbers, hash_text(text));
    if (number == words->words.count)
        ARRAY_PUSH(words->words,
                   (Word){mem_copy_text(text), cell->scale ? cell->scale(text) : 0, number});
    return number;
}

static int compare_words(const void *left, const void *right)
{
    const Word *a = left, *b = right;
    return a->scale != b->scale ? ORDER(a->scale, b->scale) : text_natural_order(a->text, b->text);
}

/* By a word's number, its place in order. It uses the words up, and the caller frees it. */
static uint32_t *rank_words(Words *words)
{
    uint32_t *ranks = NEW(uint32_t, words->words.count);
    ARRAY_SORT(words->words, compare_words);
    for (uint32_t rank = 0; rank < words->words.count; rank++) {
        ranks[words->words.items[rank].number] = rank;
        free(words->words.items[rank].text);
    }
    ARRAY_FREE(words->words);
    map_free(&words->numbers);
    return ranks;
}

/* The bits of a double, changed so that they order as it does. */
static uint64_t real_value(double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits >> 63 ? ~bits : bits | 1ULL << 63;
}

static SortKey key_of(const Cell *cell, uint32_t row, Words *words, NameOrder names)
{
    const char *text = names.by_label && cell->node ? cell->node->label
                       : cell->kind == CELL_TEXT    ? cell->text
                                                    : NULL;
    if (text)
        return (SortKey){(uint64_t)word_number(words, text, cell) << PORT_BITS |
                             (cell->node ? cell->number : 0),
                         row, KEY_TEXT};
    if (cell->kind == CELL_NULL)
        return (SortKey){0, row, KEY_NULL};
    return (SortKey){cell->kind == CELL_REAL ? real_value(cell->real) : cell->number, row,
                     KEY_NUMBER};
}

/* The bytes of the value from the lowest, and after them the class. */
static unsigned digit_of(const SortKey *key, unsigned place)
{
    return place < sizeof key->value ? key->value >> 8 * place & 0xFF : key->key_class;
}

static SortKey *sort_keys(SortKey *keys, size_t count)
{
    SortKey differing = {0}, *spare = mem_resize(NULL, count, sizeof *spare);
    for (size_t i = 0; i < count; i++) {
        differing.value |= keys[i].value ^ keys[0].value;
        differing.key_class |= (uint8_t)(keys[i].key_class ^ keys[0].key_class);
    }
    for (unsigned place = 0; place <= sizeof keys->value; place++) {
        if (!digit_of(&differing, place))
            continue;
        size_t starts[257] = {0};
        for (size_t i = 0; i < count; i++)
            starts[digit_of(&keys[i], place) + 1]++;
        for (size_t digit = 1; digit < COUNT_OF(starts); digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[starts[digit_of(&keys[i], place)]++] = keys[i];
        SortKey *sorted = spare;
        spare = keys;
        keys = sorted;
    }
    free(spare);
    return keys;
}

void rows_sort(Indices *rows, const Table *table, const Column *column, bool descending,
               NameOrder names)
{
    AUTO_FREE SortKey *keys = NEW(SortKey, rows->count);
    Words words = {0};
    Row row;
    for (size_t i = 0; i < rows->count; i++) {
        table_row(table, rows->items[i], &row);
        const Cell cell = row_cell(&row, column);
        keys[i] =
            names.ranks && cell.node
                ? (SortKey){(uint64_t)names.ranks[node_id(table->fabric, cell.node)] << PORT_BITS |
                                cell.number,
                            rows->items[i], KEY_NUMBER}
                : key_of(&cell, rows->items[i], &words, names);
    }
    AUTO_FREE uint32_t *ranks = rank_words(&words);
    for (SortKey *key = keys; key < keys + rows->count; key++) {
        if (key->key_class == KEY_TEXT)
            key->value = (uint64_t)ranks[key->value >> PORT_BITS] << PORT_BITS |
                         (key->value & ((1U << PORT_BITS) - 1));
        key->value ^= descending ? UINT64_MAX : 0;
    }
    keys = sort_keys(keys, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        rows->items[i] = keys[i].row;
}
