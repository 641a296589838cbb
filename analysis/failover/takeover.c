#include "analysis/failover/takeover.h"

#include "topo/model/labels.h"
#include "topo/parts/sms.h"
#include "topo/select/hostlist.h"
#include "topo/select/subject.h"

#define SWITCHES_NAMED 3

Label owners_label(const Fabric *fabric, const Indices *ports)
{
    AUTO_FREE HostSet hosts = {0};
    Join switches = {.limit = SWITCHES_NAMED}, all = {.last_separator = " and "};
    size_t built_in = 0;
    PORTS_EACH (port, fabric, *ports) {
        host_set_add(&hosts, fabric, port_node(fabric, port));
        built_in += port_node(fabric, port)->is_built_in;
        if (port_on_switch(fabric, port))
            join_add(&switches, "%s", port_node(fabric, port)->label);
    }
    host_set_normalize(&hosts);
    if (hosts.count)
        join_add(&all, "%s", hosts_label(&hosts).text);
    if (switches.count)
        join_add(&all, "%s",
                 switches.count > SWITCHES_NAMED ? counted(switches.count, "switch").text
                                                 : join_label(&switches).text);
    if (built_in)
        join_add(&all, "%s", counted(built_in, "built-in node").text);
    return join_label(&all);
}

/* By PortId of an SM: the index of its files. A host with two SMs is named by a port's GUID. */
static Map match_files(const SmFileSets *sets, Audit *audit)
{
    const Fabric *fabric = audit->fabric;
    Map files_of = {0};
    for (uint32_t index = 0; sets && index < sets->count; index++) {
        const char *host = sets->items[index].host;
        Subject subject = {0};
        Error error;
        const bool is_found = subject_find(fabric, host, &subject, &error);
        size_t matches = 0;
        ARRAY_EACH (const Sm, sm, *fabric_sms(fabric))
            ARRAY_EACH (const PortId, port, subject.ports)
                if (*port == sm->port && !matches++)
                    map_put(&files_of, *port, index);
        if (!is_found)
            strings_add(&audit->undecided, "whose files %s holds: %s.",
                        sets->items[index].directory, error.text);
        else if (matches != 1)
            strings_add(&audit->undecided, "whose files %s holds: %s runs %s.",
                        sets->items[index].directory, host,
                        matches ? "several SMs, so name the port by its GUID"
                                : "no SM on this fabric");
        ARRAY_FREE(subject.ports);
    }
    return files_of;
}

/* The higher priority wins, and then the lower GUID. */
static int compare_in_election(const void *left, const void *right, void *fabric)
{
    const Sm *a = left, *b = right;
    return a->priority != b->priority
               ? ORDER(b->priority, a->priority)
               : ORDER(fabric_port(fabric, a->port)->guid, fabric_port(fabric, b->port)->guid);
}

static void note_files(const Fabric *fabric, const Sm *sm, const SmFiles *files, Audit *audit)
{
    const char *name = owner_name(fabric, fabric_port(fabric, sm->port));
    const unsigned priority = (unsigned)sm_config_number(&files->config, "sm_priority");
    if (sm->state != SM_UNKNOWN && priority != sm->priority)
        strings_add(&audit->remarks,
                    "%s runs with priority %u, and %s gives %u. Any other flag of its command line "
                    "is missing there too.",
                    name, sm->priority, files->config.file, priority);
    ARRAY_EACH (const SmFile, file, files->named)
        if (file->is_missing)
            strings_add(&audit->undecided,
                        "what %s has in its %s (%s): there is no %s. If %s has no such file, put "
                        "an empty one there.",
                        name, file->option->name,
                        sm_config_place(&files->config, file->option->name).text, file->path, name);
    if (files->partitions && files->partitions->pitfall && !files->partitions->why_unused)
        strings_add(&audit->remarks, "%s", files->partitions->pitfall);
}

/* A standby gives up at the poll after polling_retry_number + 1 that went unanswered. The master
 * may fail at any time within the interval before the first of those. */
static void predict_wait(Takeover *takeover)
{
    const SmConfig *config = &takeover->standby.files->config;
    const double interval = (double)sm_config_number(config, "sminfo_polling_timeout"),
                 polls = (double)sm_config_number(config, "polling_retry_number") + 1;
    takeover->wait_min = (Millis)MIN(interval * polls, 1e15);
    takeover->wait_max = takeover->wait_min + (Millis)interval;
}

static void predict_lids(Takeover *takeover, Audit *audit)
{
    const SmFiles *files = takeover->standby.files;
    const Guid2lid *cache = &files->guid2lid;
    const char *name = owner_name(audit->fabric, takeover->standby.port);
    takeover->are_lids_known =
        !sm_honours_guid2lid(&files->config) ||
        (cache->file && !cache->is_misread && !guid2lid_first_overlap(cache));
    if (takeover->are_lids_known)
        takeover->lids = lid_manager_predict(audit->fabric, takeover->standby.port, files);
    else if (cache->file)
        strings_add(&audit->undecided, "which LIDs %s would give, until %s is mended.", name,
                    cache->file);
    else
        strings_add(
            &audit->undecided,
            "which LIDs %s would give: it honours its guid2lid (%s), and %s has no copy of that.",
            name, sm_config_place(&files->config, "honor_guid2lid_file").text, files->directory);
}

static void predict_pkeys(Takeover *takeover, SmRef master, Audit *audit)
{
    const Fabric *fabric = audit->fabric;
    if (!takeover->standby.files->partitions)
        return;
    takeover->pkeys = pkey_manager_predict(fabric, master, takeover->standby);
    takeover->are_pkeys_known = !takeover->pkeys.unknown;
    if (!takeover->are_pkeys_known)
        strings_add(&audit->undecided, "whether %s would change P_Keys: %s.",
                    owner_name(fabric, takeover->standby.port),
                    fabric->parts & PART_PARTITIONS
                        ? label("the table of %s could not be read",
                                counted(takeover->pkeys.unknown, "port").text)
                              .text
                        : "the source lacks the tables. Save it --with partitions, or give the "
                          "master's files too");
}

/* Where the source lacks a port's prefix, it is taken to be the one in the master's files. */
static void predict_prefix(Takeover *takeover, SmRef master, Audit *audit)
{
    const Fabric *fabric = audit->fabric;
    const uint64_t planned = sm_config_number(&takeover->standby.files->config, "subnet_prefix");
    takeover->is_prefix_known = true;
    PORTS_EACH (port, fabric, fabric->endpoints) {
        uint64_t present;
        const bool is_read = port_subnet_prefix(port, &present);
        if (!port_lid_count(port))
            continue;
        if (!is_read && !master.files)
            takeover->is_prefix_known = false;
        else if ((is_read ? present : sm_config_number(&master.files->config, "subnet_prefix")) !=
                 planned)
            ARRAY_PUSH(takeover->new_prefix, port_id(fabric, port));
    }
    if (!takeover->is_prefix_known)
        strings_add(&audit->undecided,
                    "whether %s would change GIDs: the source lacks the subnet prefix. Scan again, "
                    "or give the master's files too.",
                    owner_name(fabric, takeover->standby.port));
}

static void predict(Takeover *takeover, SmRef master, Audit *audit)
{
    const char *name = owner_name(audit->fabric, takeover->standby.port);
    if (takeover->standby.files) {
        predict_wait(takeover);
        predict_lids(takeover, audit);
        predict_pkeys(takeover, master, audit);
        predict_prefix(takeover, master, audit);
    } else if (takeover->is_next) {
        strings_add(&audit->undecided,
                    "how long %s would wait, or what it would do to LIDs, GIDs, P_Keys and routes: "
                    "give its files with --sm-files %s=DIR.",
                    name, name);
    } else {
        strings_add(&audit->remarks, "The files of %s, a further standby, were not given.", name);
    }
}

Failover failover_predict(const SmFileSets *sets, Audit *audit)
{
    const Fabric *fabric = audit->fabric;
    AUTO(map_free) Map files_of = match_files(sets, audit);
    AUTO_FREE Sms sms = {0};
    ARRAY_EACH (const Sm, sm, *fabric_sms(fabric))
        ARRAY_PUSH(sms, *sm);
    ARRAY_SORT_WITH(sms, compare_in_election, fabric);

    Failover failover = {0};
    ARRAY_EACH (const Sm, sm, sms) {
        const uint32_t index = map_get(&files_of, sm->port);
        const SmRef ref = {fabric_port(fabric, sm->port),
                           index == NONE || !sets ? NULL : &sets->items[index]};
        if (ref.files)
            note_files(fabric, sm, ref.files, audit);
        if (sm->state == SM_MASTER && !failover.master.port)
            failover.master = ref;
        else if (sm->state == SM_UNKNOWN)
            strings_add(&audit->undecided, "what part %s would take, since its SM does not answer.",
                        owner_name(fabric, ref.port));
        else if (sm->state != SM_INACTIVE)
            ARRAY_PUSH(failover.takeovers, (Takeover){ref, .is_next = !failover.takeovers.count});
    }
    ARRAY_EACH (Takeover, takeover, failover.takeovers)
        predict(takeover, failover.master, audit);
    return failover;
}

void failover_free(Failover *failover)
{
    ARRAY_EACH (Takeover, takeover, failover->takeovers) {
        ARRAY_FREE(takeover->lids);
        ARRAY_FREE(takeover->new_prefix);
        pkey_prediction_free(&takeover->pkeys);
    }
    ARRAY_FREE(failover->takeovers);
}
