/* Findings on a standby's guid2lid, other than the LIDs that it would change at once. */
#include "analysis/failover/findings.h"

const Rule rule_failover_cache_stale = {
    .name = "failover-cache-stale",
    .is_fabric_wide = true,
    .is_hypothetical = true,
    .severity = SEVERITY_WARNING,
    .rank = 394,
    .meaning =
        "The standby's guid2lid does not match the fabric. No port that is up at a takeover "
        "is affected for this reason alone; a host that is off then is, and so is every host if "
        "the standby is the first SM to start.",
    .remedy = "Copy the master's guid2lid to the standby, and keep the copy up to date.",
};

typedef enum {
    CACHE_FLAWED,
    CACHE_DIFFERS,
    CACHE_LACKS,
    CACHE_LACKS_ABSENT,
    CACHE_UNUSED
} CacheFault;

typedef struct {
    CacheFault fault;
    const SmFiles *files;
    Label owners;
    const char *flaw;
} StaleCache;

static DESCRIBE(describe_stale_cache)
{
    const StaleCache *stale = finding->details;
    const char *file = stale->files->guid2lid.file, *standby = owner_name(fabric, port);
    if (stale->fault == CACHE_FLAWED)
        text_add(text, "%s:%u: %s", file, finding->line, stale->flaw);
    else if (stale->fault == CACHE_DIFFERS)
        text_add(text,
                 "%s:%u has other LIDs for %s; %s ignores it at a takeover, but uses it if it "
                 "starts as the only SM",
                 file, finding->line, stale->owners.text, standby);
    else if (stale->fault == CACHE_LACKS)
        text_add(text, "%s lacks %s, which would get new LIDs if off when %s takes over", file,
                 stale->owners.text, standby);
    else if (stale->fault == CACHE_LACKS_ABSENT)
        text_add(text, "%s differs from the master's for %s that %s not on the fabric now", file,
                 counted(finding->count, "port").text, finding->count == 1 ? "is" : "are");
    else
        text_add(text,
                 "%s does not honour its guid2lid (%s), so a host that is off at a takeover "
                 "returns outside the LID plan",
                 standby, sm_config_place(&stale->files->config, "honor_guid2lid_file").text);
}

static Finding *add_stale(const Takeover *takeover, StaleCache stale, const Indices *ports,
                          Audit *audit)
{
    stale.files = takeover->standby.files;
    stale.owners = ports ? owners_label(audit->fabric, ports) : (Label){""};
    return WITH_DETAILS(takeover_finding_add(audit, &rule_failover_cache_stale, takeover, ports,
                                             describe_stale_cache),
                        stale);
}

/* By GUID: the index of its first record, which is the one that OpenSM keeps. */
static Map index_records(const Guid2lid *cache)
{
    Map records = {0};
    for (uint32_t index = (uint32_t)cache->entries.count; index--;)
        map_put(&records, cache->entries.items[index].guid, index);
    return records;
}

static void compare_with_fabric(const Takeover *takeover, const Map *records, bool is_honoured,
                                Audit *audit)
{
    const Fabric *fabric = audit->fabric;
    const Guid2lid *cache = &takeover->standby.files->guid2lid;
    AUTO_FREE Indices lacking = {0}, differing = {0};
    uint32_t line = NONE;
    PORTS_EACH (port, fabric, fabric->endpoints) {
        const uint32_t index = map_get(records, port->guid);
        if (port_lid_count(port) && index == NONE) {
            ARRAY_PUSH(lacking, port_id(fabric, port));
        } else if (port_lid_count(port) && cache->entries.items[index].first != port->lid) {
            ARRAY_PUSH(differing, port_id(fabric, port));
            line = MIN(line, cache->entries.items[index].line);
        }
    }
    if (is_honoured && lacking.count)
        add_stale(takeover, (StaleCache){.fault = CACHE_LACKS}, &lacking, audit);
    if (!is_honoured && differing.count)
        add_stale(takeover, (StaleCache){.fault = CACHE_DIFFERS}, &differing, audit)->line = line;
}

static void compare_with_master(const Takeover *takeover, const Map *records,
                                const Guid2lid *theirs, Audit *audit)
{
    const Guid2lid *cache = &takeover->standby.files->guid2lid;
    uint32_t differing = 0;
    ARRAY_EACH (const Guid2lidEntry, record, theirs->entries) {
        const uint32_t index = map_get(records, record->guid);
        differing += !fabric_find_port(audit->fabric, record->guid) &&
                     (index == NONE || cache->entries.items[index].first != record->first);
    }
    if (differing)
        add_stale(takeover, (StaleCache){.fault = CACHE_LACKS_ABSENT}, NULL, audit)->count =
            differing;
}

void report_stale_cache(const Takeover *takeover, SmRef master, Audit *audit)
{
    const SmFiles *files = takeover->standby.files;
    const Guid2lid *cache = &files->guid2lid;
    const bool is_honoured = sm_honours_guid2lid(&files->config);
    if (sm_config_flag(&files->config, "reassign_lids"))
        return;
    if (!is_honoured && audit->placement.plan)
        add_stale(takeover, (StaleCache){.fault = CACHE_UNUSED}, NULL, audit)->remedy =
            "Run the standby with honor_guid2lid_file TRUE (-x), and with a copy of the master's "
            "guid2lid.";
    if (!cache->file)
        return;
    ARRAY_EACH (const Guid2lidFlaw, flaw, cache->flaws)
        add_stale(takeover, (StaleCache){CACHE_FLAWED, .flaw = flaw->what}, NULL, audit)->line =
            flaw->line;
    const Guid2lidEntry *overlap = guid2lid_first_overlap(cache);
    if (overlap)
        add_stale(
            takeover,
            (StaleCache){
                CACHE_FLAWED,
                .flaw = "an earlier record has one of these LIDs too, and OpenSM drops either"},
            NULL, audit)
            ->line = overlap->line;
    AUTO(map_free) Map records = index_records(cache);
    compare_with_fabric(takeover, &records, is_honoured, audit);
    if (is_honoured && master.files)
        compare_with_master(takeover, &records, &master.files->guid2lid, audit);
}
