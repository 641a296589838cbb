#include "topo/model/name_index.h"

#include "base/parse.h"

#include <string.h>

uint64_t name_key(const char *name)
{
    uint64_t key = 0xCBF29CE484222325; /* FNV-1a */
    for (name = skip_blanks(name); *name; name++) {
        const char c = *name;
        if (!is_blank(c) || (name[1] && !is_blank(name[1])))
            key = (key ^ (uint8_t)(is_blank(c)            ? ' '
                                   : c >= 'A' && c <= 'Z' ? c | 0x20
                                                          : c)) *
                  0x100000001B3;
    }
    return key;
}

static void add_name(Node *node, NameForms form, const char *text, size_t length)
{
    while (length && is_blank(text[length - 1]))
        length--;
    for (NodeName *known = node->names; known && known < node->names + node->name_count; known++) {
        if (!strncmp(known->text, text, length) && !known->text[length]) {
            known->forms |= form;
            return;
        }
    }
    node->names = mem_resize(node->names, node->name_count + 1U, sizeof *node->names);
    node->names[node->name_count++] = (NodeName){memcpy(NEW(char, length + 1), text, length), form};
}

static void add_with_first_word(Node *node, NameForms whole, NameForms word, const char *text)
{
    text = skip_blanks(text);
    add_name(node, whole, text, strlen(text));
    if (word)
        add_name(node, word, text, strcspn(text, " "));
}

static void collect_names(Node *node)
{
    const char *system = strchr(node->name, ';'), *colon = system ? strrchr(system, ':') : NULL;
    add_with_first_word(node, NAME_WHOLE, NAME_FIRST_WORD, node->name);
    add_with_first_word(node, NAME_SHORT, NAME_SHORT_WORD, node->short_name);
    add_with_first_word(node, NAME_LABEL, 0, node->label);
    if (colon)
        add_name(node, NAME_SYSTEM, system + 1, (size_t)(colon - system - 1));
    if (node->alias) {
        Label raw;
        TEXT_COPY_PRINTABLE(raw.text, node->description);
        add_with_first_word(node, NAME_RAW, NAME_RAW_WORD, raw.text);
        add_with_first_word(node, NAME_RAW, 0, name_shortened(raw.text).text);
    }
}

static void index_name(Fabric *fabric, NodeId node, const NodeName *name)
{
    const uint64_t key = name_key(name->text);
    const uint32_t first = map_get(&fabric->name_index, key);
    if (first < fabric->name_entries.count && fabric->name_entries.items[first].node == node) {
        fabric->name_entries.items[first].forms |= name->forms;
        return;
    }
    map_put(&fabric->name_index, key, (uint32_t)fabric->name_entries.count);
    ARRAY_PUSH(fabric->name_entries, (NameEntry){node, name->forms, first});
}

void name_index_build(Fabric *fabric)
{
    ARRAY_EACH (Node, node, fabric->nodes) {
        collect_names(node);
        for (const NodeName *name = node->names; name < node->names + node->name_count; name++)
            if (*name->text)
                index_name(fabric, node_id(fabric, node), name);
    }
}

static const NameEntry *entry_from(const Fabric *fabric, uint32_t index, NameForms forms)
{
    while (index != NONE && !(fabric->name_entries.items[index].forms & forms))
        index = fabric->name_entries.items[index].next;
    return index == NONE ? NULL : &fabric->name_entries.items[index];
}

const NameEntry *name_index_first(const Fabric *fabric, const char *name, NameForms forms)
{
    return entry_from(fabric, map_get(&fabric->name_index, name_key(name)), forms);
}

const NameEntry *name_index_next(const Fabric *fabric, const NameEntry *entry, NameForms forms)
{
    return entry_from(fabric, entry->next, forms);
}

const char *node_name_in(const Node *node, NameForms form)
{
    for (size_t i = 0; i < node->name_count; i++)
        if (node->names[i].forms & form)
            return node->names[i].text;
    return "";
}

bool node_is_called(const Node *node, const char *name, NameForms forms)
{
    for (size_t i = 0; i < node->name_count; i++)
        if ((node->names[i].forms & forms) && name_key(node->names[i].text) == name_key(name))
            return true;
    return false;
}

/* Managed switches call themselves "MF0;NAME:MODEL/U1", and a director's chips
 * "MF0;NAME:MODEL/L16/U2". */
Label name_shortened(const char *name)
{
    Label result;
    TEXT_COPY(result.text, skip_blanks(name));
    const char *whole = trim(result.text);
    const char *start = whole + strlen("MF0;"), *colon = strrchr(whole, ':');
    if (!starts_with(whole, "MF") || !is_digit(whole[2]) || whole[3] != ';' || !colon ||
        colon == start)
        return result;
    const char *module = strchr(colon, '/');
    return label("%.*s%s", (int)(colon - start), start,
                 module && strchr(module + 1, '/') ? module : "");
}
