/* The libFuzzer target for every parser; FUZZ_TARGET in the environment chooses which. What parses
 * is then put through the code that would use it, since a parser's worst bug is a bad model. */
#include "fuzz.h"

#include "analysis/list/list.h"
#include "io/journal/recording.h"
#include "io/load/diags_files.h"
#include "io/load/load.h"
#include "io/plan/plan_files.h"
#include "io/snapshot/snapshot.h"
#include "report/export/export.h"
#include "report/output/output.h"
#include "report/reports.h"
#include "topo/parts/counters.h"

#include <locale.h>
#include <string.h>
#include <unistd.h>

#define USE_ONE_IN 8 /* using a fabric takes far longer than parsing it */

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

static Fabric *tree;
static Output output;
static char directory[] = "/tmp/fabscan-fuzz-XXXXXX";

static struct {
    const char *name;
    FuzzTarget *run;
} targets[32];
static size_t target_count;

void fuzz_register(const char *name, FuzzTarget *target)
{
    if (target_count == COUNT_OF(targets))
        abort();
    targets[target_count].name = name;
    targets[target_count++].run = target;
}

const Fabric *fuzz_tree(void)
{
    return tree;
}

Output *fuzz_output(void)
{
    return &output;
}

const char *fuzz_directory(void)
{
    return directory;
}

static void use_lists(const Fabric *fabric, const Audit *audit)
{
    for (const List *const *list = lists_all; *list; list++) {
        if (*list == &list_routes)
            continue; /* it has a row for each LID */
        Table table = list_table(*list, fabric, &audit->placement);
        output_table(&output, &table);
        table_free(&table);
    }
}

static void use(const Fabric *fabric, const LidPlan *plan, const Guid2lid *guid2lid)
{

    const Thresholds thresholds = thresholds_default();
    Strings notes = {0};
    Error error;
    Document document = document_make(
        fabric,
        &(AuditRequest){
            .areas = ~areas_of_use(AREA_WITH_INPUT) | AREA_BIT(LOCAL) | AREA_BIT(BASELINE) |
                     (plan ? AREA_BIT(PLAN) : 0) | (guid2lid ? AREA_BIT(GUID2LID) : 0),
            .thresholds = &thresholds,
            .inputs = {[AREA_BASELINE] = tree, [AREA_PLAN] = plan, [AREA_GUID2LID] = guid2lid}});
    document_add_facts(&document);
    report_audit(&output, &document);
    report_summary(&output, fabric);
    report_local(&output, fabric);
    report_holes(&output, fabric, (HoleFilter){.needs = ~0U}, "");
    use_lists(fabric, &document.audit);
    for (const Exporter *exporter = exporters_all; exporter->name; exporter++)
        if ((plan || !exporter->needs_plan) && !exporter->needs_cabling_plan)
            exporter->write(&(Export){fabric, &document, output.stream, guid2lid, .notes = &notes},
                            &error);
    strings_free(&notes);
    document_free(&document);
    for (int other = 0; other < 2; other++) {
        FabricDiff result = fabric_diff(fabric, other ? tree : fabric);
        fabric_diff_free(&result);
    }
}

static void use_sometimes(const Fabric *fabric, size_t count)
{
    if (fabric && count % USE_ONE_IN == 0) {
        Error error;
        use(fabric, NULL, NULL);
        const Label path = label("%s/again.fab", directory);
        const Fabric *again = snapshot_write(fabric, 0, path.text, &error)
                                  ? snapshot_read_path(path.text, NULL, &error)
                                  : NULL;
        if (!again || *fabric_difference(fabric, again, PART_ROUTES).text)
            abort();
        fabric_free(again);
    }
    fabric_free(fabric);
}

static void fuzz_source(const char *path, size_t count)
{
    Strings notes = {0};
    Error error;
    use_sometimes(load_paths(&path, 1, NULL, &notes, &error), count);
    strings_free(&notes);
}

static void fuzz_plan(const char *path, size_t count)
{
    Error error;
    LidPlan *plan = lid_plan_read(path, &error);
    if (plan && count % USE_ONE_IN == 0)
        use(tree, plan, NULL);
    ARRAY_EACH (const PortId, id, tree->endpoints)
        if (plan)
            lid_plan_class_of(plan, tree, fabric_port(tree, *id));
    lid_plan_free(plan);
}

static void fuzz_name_map(const char *path, size_t count)
{
    NameMap map = {0};
    Error error;
    Strings warnings = {0};
    if (diags_read_names(path, &map, &warnings, &error) && count % USE_ONE_IN == 0) {
        Fabric *fabric = model_tree(2, 1, 2);
        fabric_apply_names(fabric, &map);
        use_sometimes(fabric, count);
    }
    strings_free(&warnings);
    name_map_free(&map);
}

static void fuzz_guid2lid(const char *path, size_t count)
{
    static const char text[] =
        "[a]\nlids=1-9\nmatch=cn*\n[plan]\nlmc=1\nreserved=20\n[pins]\ncn1=3";
    Guid2lid guid2lid = {0};
    Error error;
    if (guid2lid_read(path, &guid2lid, &error) && count % USE_ONE_IN == 0) {
        LidPlan *plan = lid_plan_read(memory_file(text, strlen(text)), &error);
        use(tree, plan, &guid2lid);
        lid_plan_free(plan);
    }
    guid2lid_free(&guid2lid);
}

typedef struct {
    const uint8_t *bytes;
    size_t count;
} Edits;

/* Four bytes make an edit: to which attribute, on which replies, where, and to what. Offset 0 drops
 * the reply. */
static bool apply_edits(Fake *fake, const Port *arrival, uint8_t *mad)
{
    const Edits *edits = fake->context;
    for (const uint8_t *edit = edits->bytes; arrival && edit + 4 <= edits->bytes + edits->count;
         edit += 4) {
        const bool chosen = edit[1] < 128 ? fake->sent % 128 == edit[1]
                                          : edit[1] == 255 || arrival->node == edit[1] % 16U;
        if (edit[0] != mad[17] || !chosen)
            continue;
        if (!edit[2])
            return false;
        mad[edit[2] < 8 ? 4 + edit[2] % 2 : MAX(edit[2], MAD_DATA_OFFSET)] = edit[3];
    }
    return arrival;
}

static void fuzz_replies(const uint8_t *bytes, size_t count)
{
    Edits edits = {bytes, MIN(count, 64)};
    Fake *fake = fake_create(model_tree(2, 2, 2), 0);
    fake->tamper = apply_edits;
    fake->context = &edits;
    use_sometimes(fake_scan(fake, PARTS_FULL | PART_MULTICAST), count);
    fake_destroy(fake);
}

FUZZ_TARGET("plan", fuzz_plan)
FUZZ_TARGET("name-map", fuzz_name_map)
FUZZ_TARGET("guid2lid", fuzz_guid2lid)

static void clean_up(void)
{
    unlink(label("%s/" JOURNAL_NAME, directory).text);
    unlink(label("%s/again.fab", directory).text);
    rmdir(directory);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    const char *target = getenv("FUZZ_TARGET");
    if (!tree) {
        setlocale(LC_CTYPE, "C.UTF-8");
        tree = model_tree(2, 1, 2);
        output.stream = fopen("/dev/null", "w");
        if (!target || !mkdtemp(directory) || atexit(clean_up) != 0)
            abort();
    }
    output.format = formats_all[count / USE_ONE_IN % 3];
    const char *path = memory_file(bytes, count);
    FuzzTarget *run = fuzz_source; /* a snapshot or a dump: they differ in their seeds */
    for (size_t i = 0; target && i < target_count; i++)
        run = strcmp(target, targets[i].name) ? run : targets[i].run;
    if (target && !strcmp(target, "replies"))
        fuzz_replies(bytes, count);
    else
        run(path, count);
    return 0;
}
