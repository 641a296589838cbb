/* The `failover` area: what a standby would do to the fabric if the master failed now. */
#include "analysis/checks/sm.h"
#include "analysis/failover/findings.h"
#include "analysis/failover/summary.h"
#include "io/plan/plan_files.h"
#include "topo/model/name_index.h"

#include <string.h>

static const Rule rule_shared_switch = {
    .name = "failover-shared-switch",
    .is_fabric_wide = true,
    .is_hypothetical = true,
    .severity = SEVERITY_WARNING,
    .rank = 391,
    .meaning = "All subnet managers depend on one switch or one host. If that fails, the rest of "
               "the fabric has no SM to route around it.",
    .remedy = "Run a standby on another host, which is cabled to another switch.",
};

/* The switch that the SM runs on, or that its port is cabled to. */
static const Node *switch_of(const Fabric *fabric, const Port *port)
{
    return port_on_switch(fabric, port) ? port_node(fabric, port)
                                        : port_neighbour_switch(fabric, port);
}

static DESCRIBE(describe_shared)
{
    const Failover *failover = *(const Failover *const *)finding->details;
    if (!port_on_switch(fabric, port)) {
        text_add(text, "all subnet managers run on %s", owner_name(fabric, port));
        return;
    }
    Join names = {.last_separator = " and "};
    join_add(&names, "%s", owner_name(fabric, failover->master.port));
    ARRAY_EACH (const Takeover, takeover, failover->takeovers)
        join_add(&names, "%s", owner_name(fabric, takeover->standby.port));
    text_add(text, "all subnet managers (%s) are behind %s", join_label(&names).text,
             port_node(fabric, port)->label);
}

static void check_independence(const Fabric *fabric, const Failover *failover, Findings *findings)
{
    const Port *master = failover->master.port;
    if (!master || !failover->takeovers.count)
        return;
    const Node *shared = fabric->switches.count > 1 ? switch_of(fabric, master) : NULL;
    const Host *host = node_host(fabric, port_node(fabric, master));
    ARRAY_EACH (const Takeover, takeover, failover->takeovers) {
        const Port *port = takeover->standby.port;
        shared = switch_of(fabric, port) == shared ? shared : NULL;
        host = node_host(fabric, port_node(fabric, port)) == host ? host : NULL;
    }
    const Failover *const details[] = {failover};
    if (shared || host)
        WITH_DETAILS(finding_add(findings, &rule_shared_switch,
                                 host ? master : node_port(fabric, shared, 0), describe_shared),
                     details);
}

static void run(const Fabric *fabric, Audit *audit)
{
    Failover *failover = audit->results[AREA_FAILOVER];
    /* A failover is not safe without a standby, or with two masters. */
    if (!(audit->checked & AREA_BIT(SM)))
        check_sms(fabric, audit);
    *failover = failover_predict(audit->request.inputs[AREA_FAILOVER], audit);
    check_independence(fabric, failover, &audit->findings);
    ARRAY_EACH (const Takeover, takeover, failover->takeovers) {
        if (!takeover->standby.files)
            continue;
        report_new_addresses(takeover, audit);
        report_new_pkeys(takeover, audit);
        report_stale_cache(takeover, failover->master, audit);
        report_other_settings(takeover, failover->master, audit);
    }
}

static AreaFact summarize(const Audit *audit)
{
    return failover_summary(audit->fabric, audit->results[AREA_FAILOVER]);
}

static void free_result(void *failover)
{
    failover_free(failover);
}

static void free_sets(void *input)
{
    SmFileSets *sets = input;
    ARRAY_EACH (SmFiles, files, *sets)
        sm_files_free(files);
    ARRAY_FREE(*sets);
    free(sets);
}

static bool add_set(SmFileSets *sets, const char *argument, Strings *notes, Error *error)
{
    const char *equals = strchr(argument, '=');
    if (!equals || equals == argument || !equals[1])
        return FAIL(error, "--sm-files: expected HOST=DIR, such as mgmt2=/srv/sm/mgmt2, not '%s'",
                    argument);
    const Label host = label("%.*s", (int)(equals - argument), argument);
    ARRAY_EACH (const SmFiles, files, *sets)
        if (name_key(files->host) == name_key(host.text))
            return FAIL(error, "--sm-files: %s is given twice", host.text);
    ARRAY_PUSH(*sets, (SmFiles){.host = text_printable(host.text)});
    return sm_files_read(equals + 1, &ARRAY_LAST(*sets), notes, error);
}

static READ_INPUT(read_sets)
{
    SmFileSets *sets = NEW(SmFileSets, 1);
    ARRAY_EACH (const char *const, argument, *paths) {
        if (!add_set(sets, *argument, notes, error)) {
            free_sets(sets);
            return NULL;
        }
    }
    return sets;
}

const AreaKind area_failover = {
    .name = "failover",
    .use = AREA_WITH_EITHER,
    .needs = PART_TOPOLOGY | PART_SMS,
    .input = {"sm-files", "HOST=DIR", "copies of an SM's files, to predict a failover; repeatable",
              "SM files", .may_repeat = true, .also_reads = PART_PARTITIONS, .read = read_sets,
              .free = free_sets},
    .result_size = sizeof(Failover),
    .run = run,
    .summarize = summarize,
    .free_result = free_result,
    .rules = RULES(&rule_failover_renumbers, &rule_failover_prefix, &rule_failover_partitions,
                   &rule_failover_keys, &rule_shared_switch, &rule_failover_reroutes,
                   &rule_failover_settings, &rule_failover_cache_stale),
};
