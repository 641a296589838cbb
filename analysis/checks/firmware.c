/* The `firmware` area. Only boards with one PSID take the same firmware, so only those are
 * compared. */
#include "analysis/findings/area.h"

#include "topo/model/labels.h"
#include "topo/parts/firmware.h"

#include <string.h>

static const Rule rule_firmware_mixed = {
    .name = "firmware-mixed",
    .severity = SEVERITY_WARNING,
    .rank = 405,
    .meaning = "The node runs other firmware than most nodes with its device ID and PSID do. Where "
               "no version is the most common, the newest counts as the usual one.",
    .remedy = "Bring boards of one PSID to one version; --list firmware shows them all. New "
              "firmware runs only after a reset.",
};

typedef struct {
    const Node *node;
    const Firmware *firmware;
} Board;

static int compare_kinds(const Board *a, const Board *b)
{
    return a->node->device_id != b->node->device_id ? ORDER(a->node->device_id, b->node->device_id)
                                                    : strcmp(a->firmware->psid, b->firmware->psid);
}

static int compare_boards(const void *left, const void *right)
{
    const Board *a = left, *b = right;
    return compare_kinds(a, b) ? compare_kinds(a, b)
                               : version_order(a->firmware->version, b->firmware->version);
}

typedef struct {
    Version usual;
    size_t with_usual, boards;
} BoardKind;

static DESCRIBE(describe_mixed)
{
    const BoardKind *kind = finding->details;
    const Firmware *firmware = node_firmware(fabric, port_node(fabric, port));
    text_add(text, "%s runs %s, %s than the %s on %s of the %s with PSID %s",
             place_label(fabric, node_main_port(fabric, port_node(fabric, port))).text,
             version_label(firmware->version).text,
             version_order(firmware->version, kind->usual) < 0 ? "older" : "newer",
             version_label(kind->usual).text, grouped_digits(kind->with_usual).text,
             counted(kind->boards, "node").text, firmware->psid);
}

/* The boards are of one kind, oldest first. */
static void check_kind(const Fabric *fabric, const Board *boards, size_t count, Findings *findings)
{
    BoardKind kind = {.boards = count};
    for (size_t i = 0, run = 0; i < count; i++) {
        run = i && !compare_boards(&boards[i - 1], &boards[i]) ? run + 1 : 1;
        if (run >= kind.with_usual)
            kind = (BoardKind){boards[i].firmware->version, run, count};
    }
    for (const Board *board = boards; board < boards + count; board++) {
        const int age = version_order(board->firmware->version, kind.usual);
        if (!age)
            continue;
        Finding *finding =
            WITH_DETAILS(finding_add(findings, &rule_firmware_mixed,
                                     node_port(fabric, board->node, 0), describe_mixed),
                         kind);
        finding->port = -1;
        finding->sort_weight = age < 0;
    }
}

/* "12 of 40 nodes (10 of another make, 2 gave no answer)", or empty if all are known. */
static Label unknown_versions_label(const Fabric *fabric, bool *is_all)
{
    static const char *const reasons[NO_VERSION_COUNT] = {
        [NO_VERSION_NOT_ASKED] = "of a make that is not asked",
        [NO_VERSION_UNSUPPORTED] = "without support for the query",
        [NO_VERSION_SILENT] = "without an answer",
    };
    size_t by_reason[NO_VERSION_COUNT] = {0}, no_version = 0, all = 0;
    ARRAY_EACH (const Node, node, fabric->nodes) {
        const Firmware *firmware = node_firmware(fabric, node);
        const bool lacks_version =
            node_has_own_firmware(node) && !version_is_known(firmware->version);
        all += node_has_own_firmware(node);
        no_version += lacks_version;
        by_reason[firmware->no_version] += lacks_version;
    }
    Join list = {0};
    for (NoVersionReason reason = 0; reason < NO_VERSION_COUNT; reason++)
        if (by_reason[reason])
            join_add(&list, "%s %s", grouped_digits(by_reason[reason]).text, reasons[reason]);
    *is_all = no_version == all;
    return no_version
               ? label("The firmware of %s of %s is unknown: %s.", grouped_digits(no_version).text,
                       counted(all, "node").text, join_label(&list).text)
               : (Label){""};
}

static Label why_empty(const Fabric *fabric)
{
    bool is_all;
    const Label no_version = unknown_versions_label(fabric, &is_all);
    return is_all ? no_version : (Label){""};
}

static void run(const Fabric *fabric, Audit *audit)
{
    AUTO_FREE ARRAY(Board) boards = {0};
    size_t without_psid = 0;
    ARRAY_EACH (const Node, node, fabric->nodes) {
        const Firmware *firmware = node_firmware(fabric, node);
        if (version_is_known(firmware->version) && *firmware->psid)
            ARRAY_PUSH(boards, (Board){node, firmware});
        else
            without_psid += version_is_known(firmware->version);
    }
    ARRAY_SORT(boards, compare_boards);
    for (size_t first = 0, end = 0; first < boards.count; first = end) {
        while (end < boards.count && !compare_kinds(&boards.items[first], &boards.items[end]))
            end++;
        check_kind(fabric, &boards.items[first], end - first, &audit->findings);
    }

    bool is_all;
    const Label no_version = unknown_versions_label(fabric, &is_all);
    if (*no_version.text)
        ARRAY_PUSH(audit->remarks, mem_copy_text(no_version.text));
    if (without_psid)
        strings_add(&audit->remarks, "The firmware of %s without a PSID was not compared.",
                    counted(without_psid, "node").text);
}

const AreaKind area_firmware = {
    .name = "firmware",
    .use = AREA_WITH_ALL,
    .needs = PART_TOPOLOGY | PART_FIRMWARE,
    .why_empty = why_empty,
    .run = run,
    .rules = RULES(&rule_firmware_mixed),
};
