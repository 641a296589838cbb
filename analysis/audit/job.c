#include "analysis/audit/job.h"

#include "analysis/audit/job_routes.h"
#include "topo/change/counterpart.h"
#include "topo/model/name_index.h"
#include "topo/select/hostlist.h"
#include "topo/select/pattern.h"
#include "topo/select/selector_index.h"

#define NAMES_EXPANDED_MAX 100000

typedef struct {
    Audit *audit;
    const Fabric *fabric, *baseline;
    Map members; /* by host_key */
    JobRoutes routes;
} Narrowing;

static void add_members(Narrowing *job, const Fabric *fabric, const Indices *ports)
{
    PORTS_EACH (port, fabric, *ports)
        map_tally(&job->members, host_key(node_host(fabric, port_node(fabric, port))));
}

static Indices find_ports(const Fabric *fabric, const Selectors *selectors)
{
    AUTO_FREE bool *selected = nodes_selected(fabric, selectors);
    return fabric_host_ports(fabric, selected);
}

/* A host that only a cabling plan has is known by its name alone. */
static bool is_member(const Narrowing *job, const Host *host)
{
    if (map_get(&job->members, host_key(host)) != NONE)
        return true;
    ARRAY_EACH (const Selector, selector, *job->audit->request.job)
        if (host->name && selector_needs_name(selector) &&
            selector_match_text(selector, host->name))
            return true;
    return false;
}

static bool has_member(const Narrowing *job, const HostSet *hosts)
{
    ARRAY_EACH (const Host *const, host, *hosts)
        if (is_member(job, *host))
            return true;
    return false;
}

static void add_switch(const Narrowing *job, const Fabric *fabric, const Node *node,
                       Indices *places)
{
    const Node *now =
        node && fabric != job->fabric ? node_counterpart(fabric, node, job->fabric) : node;
    if (now && now->type == NODE_SWITCH)
        ARRAY_PUSH(*places, now->first_port);
}

/* The ports where a finding touches routes. What is gone is on no route any more, so for that they
 * are the switches that it joined. */
static Indices places_of(const Narrowing *job, const Finding *finding)
{
    const Port *port = finding_port(finding);
    const PortRef absent = finding->absent;
    Indices places = {0};
    if (port)
        ARRAY_PUSH(places, port_id(job->fabric, port));
    if (absent.port && finding->is_lost_switch)
        NODE_PORTS_EACH (own, absent.fabric, port_node(absent.fabric, absent.port))
            add_switch(job, absent.fabric, port_neighbour(absent.fabric, own), &places);
    if (!port || !port->number || port->link != LINK_NONE || finding->hosts.count ||
        !port_on_switch(job->fabric, port))
        return places;
    const Port *was = job->baseline ? port_counterpart(job->fabric, port, job->baseline) : NULL;
    add_switch(job, job->fabric, port_node(job->fabric, port), &places);
    if (was)
        add_switch(job, job->baseline, port_neighbour(job->baseline, was), &places);
    return places;
}

/* A lost cable or switch counts if it joined two switches that the routes pass. */
static bool is_on_routes(const Narrowing *job, Finding *finding, const Indices *places)
{
    AUTO(map_free) Map passed = {0};
    const bool has_port = places->count && finding_port(finding);
    const bool is_direct = has_port && job->routes.is_crossed[places->items[0]];
    const size_t first = has_port && !is_direct, end = is_direct ? 1 : places->count;
    for (size_t i = first; i < end; i++)
        if (job->routes.is_crossed[places->items[i]])
            map_tally(&passed, places->items[i]);
    if (!passed.count || passed.count < MIN(end - first, 2))
        return false;
    for (size_t i = first; i < end; i++)
        job_routes_add_crossing(&job->routes, places->items[i], &finding->crossing);
    host_set_normalize(&finding->crossing);
    return true;
}

static Scope scope_of(const Narrowing *job, Finding *finding)
{
    const Rule *rule = finding->rule;
    const bool names_a_member = has_member(job, &finding->hosts);
    if (rule->is_hypothetical)
        return SCOPE_ELSEWHERE;
    if (finding_is_of_its_hosts(finding) && finding->hosts.count)
        return names_a_member ? SCOPE_OWN : SCOPE_ELSEWHERE;
    if (rule->is_fabric_wide || rule->symptom == SYMPTOM_NO_MASTER)
        return finding->severity == SEVERITY_ERROR ? SCOPE_FABRIC : SCOPE_ELSEWHERE;
    AUTO_FREE Indices places = places_of(job, finding);
    return is_on_routes(job, finding, &places) ? SCOPE_ROUTES : SCOPE_ELSEWHERE;
}

static void assign_scopes(Narrowing *job, const Indices *ports)
{
    Findings *findings = &job->audit->findings;
    AUTO_FREE Indices watched = {0};
    ARRAY_EACH (const Finding, finding, *findings) {
        AUTO_FREE Indices places = places_of(job, finding);
        ARRAY_EACH (const PortId, place, places)
            ARRAY_PUSH(watched, *place);
    }
    job->routes = job_routes_make(job->fabric, ports, &watched);
    ARRAY_EACH (Finding, finding, *findings) {
        finding->scope = scope_of(job, finding);
        if (finding->caused_by == NONE || finding->scope == SCOPE_ELSEWHERE)
            continue;
        Finding *cause = &findings->items[finding->caused_by];
        cause->scope = MIN(cause->scope, finding->scope);
        host_set_add_all(&cause->crossing, &finding->crossing);
    }
    ARRAY_EACH (Finding, finding, *findings) {
        host_set_normalize(&finding->crossing);
        if (finding->caused_by != NONE && finding->scope != SCOPE_ELSEWHERE)
            finding->scope = findings->items[finding->caused_by].scope;
    }
}

static void keep_in_order_of_scope(Audit *audit)
{
    const Findings all = audit->findings;
    AUTO_FREE uint32_t *new_index = indices_all_none(all.count);
    audit->findings = (Findings){.fabric = all.fabric};
    for (int waived = 0; waived < 2; waived++) {
        for (Scope scope = SCOPE_OWN; scope < SCOPE_ELSEWHERE; scope++) {
            ARRAY_EACH (Finding, finding, all) {
                if (finding->scope != scope || finding->waived != waived)
                    continue;
                new_index[finding - all.items] = (uint32_t)audit->findings.count;
                finding->caused_by =
                    finding->caused_by == NONE ? NONE : new_index[finding->caused_by];
                ARRAY_PUSH(audit->findings, *finding);
            }
        }
    }
    ARRAY_EACH (Finding, finding, all) {
        if (finding->scope != SCOPE_ELSEWHERE)
            continue;
        audit->job.elsewhere +=
            !finding->waived && finding->caused_by == NONE && finding->severity != SEVERITY_INFO;
        finding_free(finding);
    }
    free(all.items);
}

/* Hosts that the list names, that are not on the fabric, and that no finding accounts for. */
static void note_absent_hosts(const Narrowing *job)
{
    AUTO(strings_free) Strings names = {0};
    ARRAY_EACH (const Selector, selector, *job->audit->request.job)
        if (selector->kind == SELECT_PATTERN)
            pattern_expand(selector->text, NAMES_EXPANDED_MAX, &names);
    AUTO(map_free) Map explained = {0};
    ARRAY_EACH (const Finding, finding, job->audit->findings)
        ARRAY_EACH (const Host *const, host, finding->hosts)
            map_tally(&explained, host_key(*host));
    AUTO_FREE Strings absent = {0}; /* borrowed */
    ARRAY_EACH (char *const, name, names)
        if (!name_index_first(job->fabric, *name, NAMES_SHORT_TOO) &&
            map_get(&explained, name_key(*name)) == NONE)
            ARRAY_PUSH(absent, *name);
    AUTO(text_free) Text list = {0};
    hostlist_add(&list, &absent);
    if (absent.count)
        strings_add(&job->audit->undecided, "anything about %.300s, which %s not on the fabric.",
                    text_of(&list), absent.count == 1 ? "is" : "are");
}

static bool has_holes(const Narrowing *job, const Indices *ports, Parts needs)
{
    AUTO(map_free) Map own = {0};
    PORTS_EACH (port, job->fabric, *ports)
        map_tally(&own, port->node);
    ARRAY_EACH (const Hole, hole, job->fabric->holes)
        if (hole_affects(hole, needs) &&
            (hole->node == NONE || map_get(&own, hole->node) != NONE ||
             job->routes.is_crossed[fabric_node(job->fabric, hole->node)->first_port + hole->port]))
            return true;
    return false;
}

void audit_narrow_to_job(Audit *audit, Parts needs)
{
    Narrowing job = {audit, audit->fabric, .baseline = audit->request.inputs[AREA_BASELINE]};
    AUTO_FREE Indices ports = find_ports(job.fabric, audit->request.job);
    add_members(&job, job.fabric, &ports);
    if (job.baseline) {
        AUTO_FREE Indices earlier = find_ports(job.baseline, audit->request.job);
        add_members(&job, job.baseline, &earlier);
    }
    PORTS_EACH (port, job.fabric, ports)
        host_set_add(&audit->job.hosts, job.fabric, port_node(job.fabric, port));
    host_set_normalize(&audit->job.hosts);

    assign_scopes(&job, &ports);
    keep_in_order_of_scope(audit);
    note_absent_hosts(&job);
    audit->job.by_tables = job.routes.by_tables;
    audit->job.has_holes = has_holes(&job, &ports, needs);
    if (job.routes.has_unknown)
        strings_add(&audit->undecided, "where some routes between these hosts lead.");
    job_routes_free(&job.routes);
    map_free(&job.members);
}
