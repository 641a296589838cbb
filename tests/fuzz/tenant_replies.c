/* The input is what a ring's agents and its SA say about P_Keys, lanes and paths. */
#include "fuzz.h"

#include "analysis/compare/diff.h"
#include "base/input.h"
#include "topo/parts/registry.h"

#define RING 5
#define ATTR_LANE_MAP 0x17
#define REPLY_BYTES 8 /* of each table block that come from the input */
#define AT_SA_LEVEL 109

/* Zeros once the input has ended. */
static uint8_t next_byte(Input *input)
{
    uint8_t byte;
    return input_read(input, &byte, 1) ? byte : 0;
}

static bool answer(void *context, const Port *arrival, uint8_t mad[MAD_BYTES])
{
    (void)arrival;
    uint8_t *data = mad + MAD_DATA_OFFSET;
    const uint64_t attribute = read_field(mad + 16, 2);
    if (attribute == ATTR_NODE_INFO || attribute == ATTR_SWITCH_INFO) {
        data[attribute == ATTR_NODE_INFO ? 29 : 15] = next_byte(context); /* the capacity */
        data[16] |= attribute == ATTR_SWITCH_INFO ? 0xC0 : 0;
    } else if (attribute == ATTR_PORT_INFO) {
        data[43] |= next_byte(context) & 0x0C; /* enforcement */
    } else if (attribute == ATTR_PKEY_TABLE || attribute == ATTR_LANE_MAP || mad[1] == CLASS_SA) {
        const uint8_t fate = next_byte(context);
        set_status(mad, fate >= 0xF0 ? fate & STATUS_CODE : 0);
        for (size_t i = 0; i < REPLY_BYTES; i++)
            data[i] = next_byte(context);
        mad[AT_SA_LEVEL] = mad[1] == CLASS_SA ? fate : 0;
        return fate != 0xFF;
    }
    return true;
}

static Fabric *make_ring(void)
{
    Model model = {0};
    for (NodeId id = 0; id < RING; id++)
        model_node(&model, NODE_SWITCH, 3, label("sw%u", id).text);
    for (NodeId id = 0; id < RING; id++) {
        model_host(&model, id, label("cn%u", id).text);
        model_cable(&model, id, (id + 1) % RING, RATE_4X_HDR);
    }
    return model_finish(&model, RING);
}

static void use(const Fabric *fabric, const Fabric *other)
{
    free(findings_of(fabric, AREA_BIT(ROUTES) | AREA_BIT(PARTITIONS)));
    ARRAY_EACH (const Port, port, fabric->ports) {
        Strings lines = parts_describe(fabric, port);
        strings_free(&lines);
    }
    FabricDiff result = fabric_diff(other, fabric);
    fabric_diff_free(&result);
}

static void fuzz_tenant_replies(const char *path, size_t count)
{
    Error error;
    Input *input = input_open(path, count + 1, &error);
    if (!input)
        return;
    Fake *fake = fake_create(make_ring(), 0);
    fake_add_model(fake, answer, input);
    const Fabric *first = fake_scan(fake, PART_PARTITIONS | PART_LANES),
                 *second = fake_scan(fake, PART_PARTITIONS | PART_LANES);
    if (first && second) {
        use(first, second);
        use(second, first);
    }
    fabric_free(first);
    fabric_free(second);
    fake_destroy(fake);
    input_close(input);
}

FUZZ_TARGET("tenant-replies", fuzz_tenant_replies)
