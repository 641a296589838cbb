#include "io/snapshot/snapshot.h"

#include "base/limits.h"
#include "io/snapshot/layout.h"
#include "topo/model/builder.h"
#include "topo/parts/registry.h"
#include "topo/parts/seal.h"

#include <string.h>

#define HOLES_PER_PORT_MAX 32
#define OTHER_HOLES_MAX 262144

typedef struct {
    Place near, far;
} Cable;

/* The scan and its nodes come first. The first other chunk finishes the builder. */
typedef struct {
    Codec codec;
    Builder builder;
    ARRAY(Cable) cables;
    ScanInfo scan;
    Parts parts, omitted;
    Place origin;
    Fabric *fabric;
    size_t skipped; /* chunks that only a later release knows */
    const char *damage;
} Loader;

static bool damaged(Loader *loader, const char *damage)
{
    loader->damage = damage;
    return false;
}

static bool read_node(Loader *loader)
{
    Node node = {0};
    code_node(&loader->codec, &node);
    const NodeId id = builder_add_node(&loader->builder, node.type, node.guid, node.port_count);
    if (id == NONE) {
        free(node.alias);
        return damaged(loader, "it has more nodes or ports than the limit");
    }
    *builder_node(&loader->builder, id) = node;
    for (unsigned number = 0; number <= node.port_count; number++) {
        Port port = {0};
        Cable cable = {{id, (uint8_t)number}, {0}};
        code_port(&loader->codec, &port, &cable.far);
        if (port.lmc > 7)
            return damaged(loader, "a port's LMC is above 7");
        builder_describe_port(&loader->builder, id, (uint8_t)number, &port);
        if (cable.far.node != NONE)
            ARRAY_PUSH(loader->cables, cable);
    }
    const bool has_attributes = codec_has_more(&loader->codec);
    for (unsigned number = 0; has_attributes && number <= node.port_count; number++)
        code_port_attributes(&loader->codec,
                             &builder_port(&loader->builder, id, (uint8_t)number)->attributes);
    const bool has_labels = codec_has_more(&loader->codec);
    for (unsigned number = 0; has_labels && number <= node.port_count; number++)
        code_panel_label(&loader->codec, builder_port(&loader->builder, id, (uint8_t)number));
    return true;
}

static bool is_drafted(const Builder *builder, Place place)
{
    return place.node < builder->drafts.count &&
           place.port <= builder_node(builder, place.node)->port_count;
}

static bool finish_topology(Loader *loader)
{
    Builder *builder = &loader->builder;
    ARRAY_EACH (const Cable, cable, loader->cables)
        if (!is_drafted(builder, cable->far) ||
            !builder_link(builder, cable->near.node, cable->near.port, cable->far.node,
                          cable->far.port))
            return damaged(loader, "its cables contradict each other");
    if (is_drafted(builder, loader->origin))
        builder_set_origin(builder, loader->origin.node, loader->origin.port);
    AUTO_FREE NodeId *ids = NEW(NodeId, builder->drafts.count);
    Fabric *fabric = loader->fabric = builder_finish(builder, ids);
    fabric->scan = loader->scan;
    fabric->parts = loader->parts & parts_known() & ~loader->omitted;
    bool in_order = true;
    for (NodeId id = 0; id < fabric->nodes.count; id++)
        in_order &= ids[id] == id;
    return in_order || damaged(loader, "its nodes are out of order");
}

/* For a kind that only a later release knows: that of the part which the others need, or else one
 * that affects them all. NULL if it affects nothing that this release reads. */
static const HoleKind *hole_kind_of(const StoredHole *stored)
{
    static const HoleKind *const of_topology[] = {&hole_peer, &hole_node, &hole_description,
                                                  &hole_port, &hole_file};
    const Parts affects = stored->affects & parts_known();
    const HoleKind *nearest = affects || !stored->affects ? &hole_file : NULL;
    for (size_t i = 0; i < COUNT_OF(of_topology); i++)
        if (of_topology[i]->number == stored->kind)
            return of_topology[i];
    EACH_PART (part) {
        const HoleKind *kind = &(*part)->hole;
        if (kind->key && kind->number == stored->kind)
            return kind;
        if (kind->key && ((*part)->bit & affects) && !(affects & ~kind->affects))
            nearest = kind;
    }
    return nearest;
}

static bool read_hole(Loader *loader)
{
    Fabric *fabric = loader->fabric;
    StoredHole stored = {0};
    code_hole(&loader->codec, &stored);
    const HoleKind *kind = hole_kind_of(&stored);
    if (kind) {
        const bool is_understood = kind->number == stored.kind && stored.cause < CAUSE_COUNT;
        const char *note = stored.note || is_understood ? stored.note
                           : stored.wording             ? stored.wording
                                            : "something that only a later release can name";
        fabric_add_noted_hole(fabric, kind,
                              stored.cause < CAUSE_COUNT ? stored.cause : CAUSE_NONSENSE,
                              stored.place.node, stored.place.port, note);
    }
    free(stored.note);
    free(stored.wording);
    return fabric->holes.count <= fabric->ports.count * HOLES_PER_PORT_MAX + OTHER_HOLES_MAX ||
           damaged(loader, "it has too many failed queries");
}

static const PartKind *part_with_tag(uint16_t tag)
{
    EACH_PART (part)
        if (tag >= (*part)->tag && tag - (*part)->tag < (*part)->tag_count)
            return *part;
    return NULL;
}

static bool read_chunk(Loader *loader, uint16_t tag)
{
    if (tag == TAG_SCAN || tag == TAG_NODE) {
        if (loader->fabric)
            return damaged(loader, "its records are out of order");
        if (tag == TAG_SCAN)
            code_scan(&loader->codec, &loader->scan, &loader->parts, &loader->origin);
        return tag == TAG_SCAN || read_node(loader);
    }
    const PartKind *part = part_with_tag(tag);
    const bool is_hole = tag == TAG_HOLE || tag == TAG_LATER_HOLE;
    if (!part && !is_hole && tag != TAG_END) {
        loader->skipped++;
        return true;
    }
    if (!loader->fabric && !finish_topology(loader))
        return false;
    if (part)
        return (part->bit & loader->omitted) ||
               !(loader->damage = part_read(part, loader->fabric, &loader->codec));
    return !is_hole || read_hole(loader);
}

static bool read_header(Input *input, Error *error)
{
    uint8_t header[SNAPSHOT_HEADER_BYTES];
    if (!snapshot_recognise(input))
        return FAIL(error, "not a fabscan snapshot");
    if (!input_read(input, header, sizeof header))
        return FAIL(error, "truncated: the snapshot ends in its header");
    const uint8_t *number = header + sizeof SNAPSHOT_MAGIC;
    const uint32_t format = number[0] | (uint32_t)number[1] << 8 | (uint32_t)number[2] << 16 |
                            (uint32_t)number[3] << 24;
    return format == SNAPSHOT_FORMAT || FAIL(error,
                                             "snapshot format %u is too new for this fabscan, "
                                             "which reads format %d; use a later release",
                                             format, SNAPSHOT_FORMAT);
}

static bool read_chunks(Loader *loader, Input *input, Error *error)
{
    uint16_t tag;
    do {
        if (!chunk_read(input, &loader->codec))
            return FAIL(error, "truncated or damaged: the snapshot's records end early");
        tag = loader->codec.tag;
        if (tag & TAG_ESSENTIAL)
            return FAIL(error,
                        "the snapshot is too new for this fabscan (it needs record 0x%04x); use a "
                        "later release",
                        tag);
        if (!read_chunk(loader, tag))
            return FAIL(error, "damaged snapshot: %s", loader->damage);
        if (loader->codec.overrun)
            return FAIL(error, "damaged snapshot: a record of type %u cannot be read", tag);
    } while (tag != TAG_END);
    /* The checksum is verified only when the end is read. */
    const uint8_t *rest;
    if (input_peek(input, &rest) || input_failure(input))
        return FAIL(error, "damaged snapshot: data follows its end");
    return true;
}

bool snapshot_recognise(Input *input)
{
    const uint8_t *bytes;
    return input_peek(input, &bytes) >= sizeof SNAPSHOT_MAGIC &&
           !memcmp(bytes, SNAPSHOT_MAGIC, sizeof SNAPSHOT_MAGIC);
}

static const Fabric *read_fabric(Loader *loader, Input *input, const NameMap *names, Error *error)
{
    if (!read_header(input, error) || !read_chunks(loader, input, error)) {
        fabric_free(loader->fabric);
        return NULL;
    }
    if (names && names->names.count)
        fabric_apply_names(loader->fabric, names);
    const Fabric *fabric = fabric_seal(loader->fabric, error);
    if (!fabric)
        error_set(error, "damaged snapshot: %s", error->text);
    return fabric;
}

const Fabric *snapshot_read_parts(Input *input, Parts parts, const NameMap *names, Strings *notes,
                                  Error *error)
{
    Loader loader = {.omitted = ~(parts | PART_TOPOLOGY), .origin = {NONE, 0}};
    input_tighten_limit(input, LIMIT_SNAPSHOT_BYTES);
    const Fabric *fabric = read_fabric(&loader, input, names, error);
    if (!fabric && input_failure(input))
        error_set(error, "%s", input_failure(input));
    else if (!fabric)
        error_set(error, "%s: %s", input_name(input), error->text);
    else if (notes && loader.skipped)
        strings_add(notes, "%s: skipped %s that only a later release of fabscan reads",
                    input_name(input), counted(loader.skipped, "record").text);
    builder_free(&loader.builder);
    ARRAY_FREE(loader.cables);
    ARRAY_FREE(loader.codec.bytes);
    return fabric;
}

const Fabric *snapshot_read(Input *input, const NameMap *names, Strings *notes, Error *error)
{
    return snapshot_read_parts(input, PARTS_ALL, names, notes, error);
}

bool snapshot_read_time(Input *input, Millis *time, Error *error)
{
    Loader loader = {0};
    const bool is_read = read_header(input, error) &&
                         ((chunk_read(input, &loader.codec) && loader.codec.tag == TAG_SCAN) ||
                          FAIL(error, "truncated or damaged: the snapshot's records end early"));
    if (is_read)
        code_scan(&loader.codec, &loader.scan, &loader.parts, &loader.origin);
    *time = loader.scan.finished;
    ARRAY_FREE(loader.codec.bytes);
    return is_read || FAIL(error, "%s: %s", input_name(input), error->text);
}

const Fabric *snapshot_read_path(const char *path, const NameMap *names, Error *error)
{
    AUTO_INPUT Input *input = input_open(path, LIMIT_SNAPSHOT_BYTES, error);
    return input ? snapshot_read(input, names, NULL, error) : NULL;
}
