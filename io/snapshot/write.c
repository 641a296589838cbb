#include "io/snapshot/snapshot.h"

#include "base/limits.h"
#include "io/snapshot/layout.h"
#include "topo/model/anonymizer.h"
#include "topo/model/labels.h"
#include "topo/parts/registry.h"

/* The layout functions take what they may change, so each is given a copy. */
static void write_scan(const Fabric *fabric, Parts parts, ChunkWriter *writer)
{
    ScanInfo scan = fabric->scan;
    Place origin = place_of(fabric, fabric->origin);
    code_scan(chunk_codec(writer), &scan, &parts, &origin);
    chunk_write(writer, TAG_SCAN);
}

static bool has_panel_label(const Fabric *fabric, const Port *port)
{
    (void)fabric;
    return *port->panel_label;
}

static void write_node(const Fabric *fabric, const Node *original, ChunkWriter *writer)
{
    Codec *codec = chunk_codec(writer);
    Node node = *original;
    char alias[LIMIT_NAME_BYTES + 1];
    if (codec->anonymizer) {
        TEXT_COPY(alias, node.alias ? node.alias : "");
        anonymize_name(codec->anonymizer, node.description, sizeof node.description);
        anonymize_name(codec->anonymizer, alias, sizeof alias);
        node.alias = alias;
    }
    code_node(codec, &node);
    for (unsigned number = 0; number <= node.port_count; number++) {
        Port port = *node_port(fabric, original, number);
        Place peer = place_of(fabric, port.peer);
        code_port(codec, &port, &peer);
    }
    for (unsigned number = 0; number <= node.port_count; number++) {
        PortAttributes attributes = node_port(fabric, original, number)->attributes;
        code_port_attributes(codec, &attributes);
    }
    const bool has_labels = node_count_ports(fabric, original, has_panel_label);
    for (unsigned number = 0; has_labels && number <= node.port_count; number++) {
        Port port = *node_port(fabric, original, number);
        code_panel_label(codec, &port);
    }
    chunk_write(writer, TAG_NODE);
}

static void write_hole(const Fabric *fabric, const Hole *hole, ChunkWriter *writer)
{
    const bool is_later = hole->kind->number >= FIRST_HOLE_KINDS;
    Label wording = is_later && !hole->note ? hole_label(fabric, hole) : (Label){""};
    StoredHole stored = {hole->kind->number, hole->cause,         {hole->node, hole->port},
                         hole->note,         hole->kind->affects, wording.text};
    if (chunk_codec(writer)->anonymizer) {
        wording = hole_label_without_names(hole);
        stored.note = hole->node == NONE ? wording.text : NULL;
    }
    code_hole(chunk_codec(writer), &stored);
    chunk_write(writer, is_later ? TAG_LATER_HOLE : TAG_HOLE);
}

static bool write_file(const Fabric *fabric, Parts omit, Anonymizer *anonymizer, const char *path,
                       Error *error)
{
    uint8_t header[SNAPSHOT_HEADER_BYTES] = SNAPSHOT_MAGIC;
    header[sizeof SNAPSHOT_MAGIC] = SNAPSHOT_FORMAT;
    ChunkWriter *writer = chunk_writer_open(path, header, sizeof header, error);
    if (!writer)
        return false;
    chunk_codec(writer)->anonymizer = anonymizer;
    write_scan(fabric, fabric->parts & ~omit, writer);
    ARRAY_EACH (const Node, node, fabric->nodes)
        write_node(fabric, node, writer);
    EACH_PART (part)
        if (!(omit & (*part)->bit))
            part_write(*part, fabric, writer);
    ARRAY_EACH (const Hole, hole, fabric->holes)
        write_hole(fabric, hole, writer);
    chunk_write(writer, TAG_END);
    return chunk_writer_close(writer, error);
}

bool snapshot_write(const Fabric *fabric, Parts omit, const char *path, Error *error)
{
    return write_file(fabric, omit, NULL, path, error);
}

bool snapshot_write_anonymized(const Fabric *fabric, Parts omit, const char *path, Error *error)
{
    AUTO_ANONYMIZER Anonymizer *anonymizer = anonymizer_create();
    omit |= PART_LOCAL; /* its GIDs hold this host's addresses */
    if (!write_file(fabric, omit, anonymizer, "/dev/null", error))
        return false;
    anonymizer_settle(anonymizer);
    return anonymizer_write_mapping(anonymizer, path, error) &&
           write_file(fabric, omit, anonymizer, path, error);
}
