#include "topo/model/anonymizer.h"

#include "base/csv.h"
#include "base/new_file.h"
#include "base/parse.h"
#include "topo/model/labels.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>
#include <sys/stat.h>

/* What firmware, drivers and rdma-ndd put in a name. It shows factory names, rails, models and the
 * modules of a director, and is the same at every site. */
#define KEPT                                                                                       \
    "^MF[0-9];|^localhost(\\.localdomain)?\\b|^\\(none\\)|"                                        \
    "(^(MT[0-9]+ )?(ConnectX|ConnectIB|SwitchIB|SwitchX|Quantum|BlueField)[-0-9]* +)?"             \
    "Mellanox Technologies|(QLogic|Intel) Infiniband HCA|Aggregation Node|"                        \
    " HCA-|(^| )mlx[45]_(ib|bond_)?| hfi1_|:M?(QM|CS|SB|SX)[0-9]+|/[LSUlsu]"
/* Numbers that are addresses or serials, and not the members of a family. */
#define UNNAMED_SWITCH "switch-"
#define IDENTIFIER                                                                                 \
    UNNAMED_SWITCH "[0-9a-f]{6}|[0-9A-Fa-f]{12,}|[0-9]{7,}|[0-9]{1,3}([.-][0-9]{1,3}){3}"
#define FIRST_IDENTIFIER 900000U

/* Without l, s and u, which after a slash name a director's modules. */
static const char letters[] = "bcdfghjkmnpqrtvwxz";
#define LETTER_COUNT (sizeof letters - 1)

#define VENDOR_BITS 0xFFFFFF0000000000ULL
#define FIRST_GUID 0xA000000000ULL
#define GUID_STEP 16 /* a smaller gap, as between a node and its ports, is kept */

typedef struct {
    Strings real; /* sorted once settled */
    Map index;
} Dictionary;

typedef struct {
    uint64_t real, pseudonym;
} GuidPair;

struct Anonymizer {
    bool is_settled;
    regex_t kept, identifier;
    Dictionary names, words, identifiers, serials;
    Strings pseudonyms; /* of the words */
    ARRAY(GuidPair) guids;
    Map guid_index;
};

Anonymizer *anonymizer_create(void)
{
    Anonymizer *self = NEW(Anonymizer, 1);
    if (regcomp(&self->kept, KEPT, REG_EXTENDED) ||
        regcomp(&self->identifier, IDENTIFIER, REG_EXTENDED))
        out_of_memory();
    return self;
}

void anonymizer_free_at(Anonymizer *const *anonymizer)
{
    AUTO_FREE Anonymizer *self = *anonymizer;
    if (!self)
        return;
    Dictionary *const all[] = {&self->names, &self->words, &self->identifiers, &self->serials};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        strings_free(&all[i]->real);
        map_free(&all[i]->index);
    }
    regfree(&self->kept);
    regfree(&self->identifier);
    strings_free(&self->pseudonyms);
    ARRAY_FREE(self->guids);
    map_free(&self->guid_index);
}

static uint32_t rank_in(Dictionary *dictionary, const char *text)
{
    const uint32_t rank = map_number(&dictionary->index, hash_text(text));
    if (rank >= dictionary->real.count)
        ARRAY_PUSH(dictionary->real, mem_copy_text(text));
    return rank;
}

static void sort_dictionary(Dictionary *dictionary)
{
    ARRAY_SORT(dictionary->real, text_compare_natural);
    for (uint32_t rank = 0; rank < dictionary->real.count; rank++)
        map_put(&dictionary->index, hash_text(dictionary->real.items[rank]), rank);
}

/* One that ends no real word, so that no real name is a part of a new one. */
static char last_letter(const Dictionary *words)
{
    bool ends_a_word[UINT8_MAX + 1] = {false};
    ARRAY_EACH (char *const, word, words->real)
        ends_a_word[(uint8_t)(*word)[strlen(*word) - 1]] = true;
    size_t index = LETTER_COUNT - 1;
    while (index && ends_a_word[(uint8_t)letters[index]])
        index--;
    return letters[index];
}

static void settle_words(Anonymizer *self)
{
    const size_t count = self->words.real.count;
    size_t width = 2;
    for (size_t room = LETTER_COUNT * LETTER_COUNT; room < 2 * count; room *= LETTER_COUNT)
        width++;
    Label word = {""};
    word.text[width] = last_letter(&self->words);
    for (size_t number = 0; self->pseudonyms.count < count; number++) {
        for (size_t at = width, rest = number; at--; rest /= LETTER_COUNT)
            word.text[at] = letters[rest % LETTER_COUNT];
        if (map_get(&self->words.index, hash_text(word.text)) == NONE)
            strings_add(&self->pseudonyms, "%s", word.text);
    }
}

static int compare_guids(const void *left, const void *right)
{
    return ORDER(((const GuidPair *)left)->real, ((const GuidPair *)right)->real);
}

static void settle_guids(Anonymizer *self)
{
    ARRAY_SORT(self->guids, compare_guids);
    uint64_t next = FIRST_GUID, previous = 0;
    ARRAY_EACH (GuidPair, pair, self->guids) {
        next += MIN(pair->real - previous, GUID_STEP);
        while (map_get(&self->guid_index, (pair->real & VENDOR_BITS) | next) != NONE)
            next += GUID_STEP;
        pair->pseudonym = (pair->real & VENDOR_BITS) | next;
        previous = pair->real;
        map_put(&self->guid_index, pair->real, (uint32_t)(pair - self->guids.items));
    }
}

void anonymizer_settle(Anonymizer *anonymizer)
{
    sort_dictionary(&anonymizer->names);
    sort_dictionary(&anonymizer->words);
    sort_dictionary(&anonymizer->identifiers);
    sort_dictionary(&anonymizer->serials);
    settle_words(anonymizer);
    settle_guids(anonymizer);
    anonymizer->is_settled = true;
}

uint64_t anonymize_guid(Anonymizer *anonymizer, uint64_t guid)
{
    if (!anonymizer || !guid || guid == UINT64_MAX)
        return guid;
    const uint32_t index = map_number(&anonymizer->guid_index, guid);
    if (index >= anonymizer->guids.count)
        ARRAY_PUSH(anonymizer->guids, (GuidPair){.real = guid});
    return anonymizer->is_settled ? anonymizer->guids.items[index].pseudonym : guid;
}

static Label serial_pseudonym(size_t rank)
{
    return label("ANON%06zu", rank + 1);
}

void anonymize_serial(Anonymizer *anonymizer, char *serial, size_t size)
{
    if (!anonymizer || !*serial)
        return;
    const uint32_t rank = rank_in(&anonymizer->serials, serial);
    if (anonymizer->is_settled)
        text_copy(serial, size, serial_pseudonym(rank).text);
}

static bool is_in_word(char byte)
{
    return (unsigned)(byte | 0x20) - 'a' < 26 || (byte & 0x80);
}

static bool is_capital(char byte)
{
    return byte >= 'A' && byte <= 'Z';
}

/* Names that differ only in case are one host, and stay so. */
static void add_word(Anonymizer *self, const char *start, size_t length, Text *result)
{
    Label word = label("%.*s", (int)length, start);
    for (char *at = word.text; *at; at++)
        *at = (char)(is_capital(*at) ? *at | 0x20 : *at);
    const uint32_t rank = rank_in(&self->words, word.text);
    const char *pseudonym = rank < self->pseudonyms.count ? self->pseudonyms.items[rank] : "";
    for (size_t i = 0; pseudonym[i]; i++)
        text_add(result, "%c",
                 is_capital(start[MIN(i, length - 1)]) ? toupper(pseudonym[i]) : pseudonym[i]);
}

/* The length of the match that starts at `at`, or 0. */
static size_t match_at(const regex_t *pattern, const char *name, const char *at)
{
    regmatch_t match;
    const bool found = !regexec(pattern, at, 1, &match, at == name ? 0 : REG_NOTBOL);
    return found && !match.rm_so ? (size_t)match.rm_eo : 0;
}

/* Adds the replacement of the piece at `at`, and returns that piece's length. */
static size_t add_piece(Anonymizer *self, const char *name, const char *at, Text *result)
{
    size_t length = match_at(&self->kept, name, at);
    if (length) {
        text_add(result, "%.*s", (int)length, at);
    } else if ((length = match_at(&self->identifier, name, at))) {
        text_add(result, "%s%u", starts_with(at, UNNAMED_SWITCH) ? UNNAMED_SWITCH : "",
                 FIRST_IDENTIFIER +
                     rank_in(&self->identifiers, label("%.*s", (int)length, at).text));
    } else if (is_in_word(*at)) {
        while (is_in_word(at[length]))
            length++;
        add_word(self, at, length, result);
    } else {
        text_add(result, "%c", at[length++]);
    }
    return length;
}

static char *name_pseudonym(Anonymizer *self, const char *name)
{
    Text result = {0};
    for (const char *at = name; *at;)
        at += add_piece(self, name, at, &result);
    return text_release(&result);
}

void anonymize_name(Anonymizer *anonymizer, char *name, size_t size)
{
    if (!anonymizer || !*name)
        return;
    const uint32_t rank = rank_in(&anonymizer->names, name);
    AUTO_FREE char *pseudonym = name_pseudonym(anonymizer, name);
    /* Cut to size, two names could become one. */
    if (anonymizer->is_settled)
        text_copy(name, size, strlen(pseudonym) < size ? pseudonym : label("long%u", rank).text);
}

char *anonymizer_mapping_path(const char *path)
{
    return text_format("%s.mapping.csv", path);
}

static void add_row(FILE *stream, const char *kind, const char *pseudonym, const char *real)
{
    AUTO_FREE char *shown = text_printable(pseudonym), *printable = text_printable(real);
    fprintf(stream, "%s,", kind);
    csv_write_text(stream, shown);
    fputc(',', stream);
    csv_write_text(stream, printable);
    fputc('\n', stream);
}

static void print_mapping(Anonymizer *self, FILE *stream)
{
    fputs("kind,anonymous,real\n", stream);
    for (size_t i = 0; i < self->pseudonyms.count; i++)
        add_row(stream, "word", self->pseudonyms.items[i], self->words.real.items[i]);
    ARRAY_EACH (char *const, name, self->names.real) {
        AUTO_FREE char *pseudonym = name_pseudonym(self, *name);
        add_row(stream, "name", pseudonym, *name);
    }
    ARRAY_EACH (const GuidPair, pair, self->guids)
        add_row(stream, "guid", guid_label(pair->pseudonym).text, guid_label(pair->real).text);
    for (size_t i = 0; i < self->serials.real.count; i++)
        add_row(stream, "serial", serial_pseudonym(i).text, self->serials.real.items[i]);
}

bool anonymizer_write_mapping(Anonymizer *anonymizer, const char *path, Error *error)
{
    AUTO_FREE char *bytes = NULL, *mapping_path = anonymizer_mapping_path(path);
    size_t count = 0;
    FILE *stream = open_memstream(&bytes, &count);
    if (!stream)
        out_of_memory();
    print_mapping(anonymizer, stream);
    fclose(stream);
    NewFile file;
    if (!new_file_open(&file, mapping_path, error))
        return false;
    if (file.temporary)
        fchmod(file.fd, S_IRUSR | S_IWUSR);
    return new_file_finish(&file, bytes, error);
}
