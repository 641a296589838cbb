/* Devices that announce everything, and answer with the input. */
#include "fuzz.h"

#include "analysis/compare/diff.h"
#include "analysis/list/list.h"
#include "report/export/metrics.h"
#include "topo/parts/registry.h"

#define INPUT_MAX 4096

typedef struct {
    uint8_t bytes[INPUT_MAX];
    size_t count, next;
} Answers;

static bool answer_with_input(void *context, const Port *arrival, uint8_t mad[MAD_BYTES])
{
    (void)arrival;
    Answers *answers = context;
    const uint64_t attribute = read_field(mad + 16, 2);
    const bool is_smp = mad[1] == CLASS_DIRECTED, is_register = attribute == 0x51;
    if (is_smp && attribute == ATTR_PORT_INFO)
        mad[MAD_DATA_OFFSET + 61] |= 0x02; /* it has PortInfoExtended */
    if (is_smp && attribute < 0xFF00 && attribute != 0x33)
        return true;
    set_status(mad, 0);
    /* The indices stay, or little would be decoded. */
    const size_t first = mad[1] != CLASS_VENDOR ? MAD_DATA_OFFSET + (is_smp ? 0U : 2U)
                         : is_register && read_field(mad + 20, 4) != 0x500A ? 44
                         : is_register                                      ? 38
                                                                            : 32;
    for (size_t at = first; answers->count && at < (is_smp ? 128 : MAD_BYTES); at++)
        mad[at] = answers->bytes[answers->next++ % answers->count];
    if (!is_smp && attribute == 0x17)
        mad[32 + 0x81] |= 0x10; /* it offers its registers */
    return true;
}

static void use(const Fabric *fabric)
{
    Document document =
        document_make(fabric, &(AuditRequest){.areas = AREA_BIT(FIRMWARE) | AREA_BIT(PHY)});
    write_hardware_metrics(&(Export){fabric, &document, .out = fuzz_output()->stream});
    document_free(&document);
    const List *const lists[] = {&list_firmware, &list_phy};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        Table table = list_table(lists[i], fabric, NULL);
        output_table(fuzz_output(), &table);
        table_free(&table);
    }
    ARRAY_EACH (const Port, port, fabric->ports) {
        Strings lines = parts_describe(fabric, port);
        strings_free(&lines);
    }
}

static void fuzz_hardware(const char *path, size_t count)
{
    static Answers answers;
    FILE *file = fopen(path, "rb");
    REQUIRE(file, "cannot open the input");
    answers.count = fread(answers.bytes, 1, MIN(count, INPUT_MAX), file);
    answers.next = 0;
    fclose(file);
    Fake *fake = fake_create(model_tree(1, 1, 2), 0);
    fake_add_model(fake, answer_with_input, &answers);
    const Fabric *first = scan_or_fail(fake, PART_PHY), *second = scan_or_fail(fake, PART_PHY);
    use(first);
    FabricDiff result = fabric_diff(first, second);
    fabric_diff_free(&result);
    fabric_free(first);
    fabric_free(second);
    fake_destroy(fake);
}

FUZZ_TARGET("hardware", fuzz_hardware)
