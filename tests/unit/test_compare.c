/* --diff, the baseline and the cabling audit, on fabrics that are rewired in known ways. */
#include "analysis/compare/diff.h"
#include "io/plan/plan_files.h"
#include "testing.h"
#include "topo/select/hostlist.h"
#include "wiring.h"

#include <string.h>

typedef struct {
    const Fabric *before, *after;
    CablingPlan plan;
} Pair;

static Pair pair_load(const Wiring *before, const Wiring *after)
{
    Pair pair = {wiring_load(before), .after = wiring_load(after)};
    Strings notes = {0};
    Error error;
    REQUIRE(cabling_plan_read(wiring_file(before), NULL, &pair.plan, &notes, &error), "%s",
            error.text);
    strings_free(&notes);
    return pair;
}

static void pair_free(Pair *pair)
{
    fabric_free(pair->before);
    fabric_free(pair->after);
    cabling_plan_free(&pair->plan);
}

static Audit pair_audit(const Pair *pair, Areas areas)
{
    return audit_run(
        pair->after,
        &(AuditRequest){areas,
                        .inputs = {[AREA_BASELINE] = pair->before, [AREA_CABLING] = &pair->plan}});
}

/* Those with the words in their rule, message or remedy. */
static size_t count_findings(const Wiring *before, const Wiring *after, Areas areas,
                             const char *words)
{
    Pair pair = pair_load(before, after);
    Audit audit = pair_audit(&pair, areas);
    size_t count = 0;
    ARRAY_EACH (const Finding, finding, audit.findings)
        count += strstr(finding->rule->name, words) || strstr(finding->message, words) ||
                 strstr(finding->remedy, words);
    audit_free(&audit);
    pair_free(&pair);
    return count;
}

TEST(a_new_switch_replaces_an_old_one_only_with_most_of_its_cables)
{
    for (unsigned taken = 1; taken <= 4; taken++) {
        Wiring before = {0};
        wiring_add_tree(&before, 4, 2, 2);
        Wiring after = before;
        for (unsigned port = 1; port <= 4; port++) {
            const WiredEnd socket = wiring_unplug(&after, wired(&after, "spine2", port));
            if (port <= taken)
                wiring_join(&after, socket, wired(&after, "spare", port));
        }
        assert_int_equal(count_findings(&before, &after, AREA_BIT(BASELINE), "node-replaced"),
                         taken > 2);
        assert_int_equal(count_findings(&before, &after, AREA_BIT(BASELINE), "switch-missing"),
                         taken <= 2);
    }
}

TEST(two_switches_have_exchanged_names_only_if_most_cables_say_so)
{
    for (unsigned swapped = 1; swapped <= 6; swapped++) {
        Wiring before = {0};
        wiring_add_tree(&before, 6, 2, 1);
        Wiring after = before;
        for (unsigned port = 1; port <= swapped; port++)
            wiring_swap(&after, wired(&after, "spine1", port), wired(&after, "spine2", port));
        assert_int_equal(
            count_findings(&before, &after, AREA_BIT(CABLING), "exchanging the two names") > 0,
            swapped > 3);
    }
}

TEST(a_host_in_the_socket_of_an_uplink_is_not_that_uplink_moved)
{
    Wiring before = {0};
    wiring_add_tree(&before, 3, 2, 2);
    Wiring after = before;
    const WiredEnd socket = wiring_unplug(&after, wired(&after, "spine1", 1));
    wiring_join(&after, socket, wired(&after, "cn99 mlx5_0", 1));
    assert_int_equal(count_findings(&before, &after, AREA_BIT(CABLING), "cable-missing"), 1);
    assert_int_equal(count_findings(&before, &after, AREA_BIT(CABLING), "cable-unplanned"), 1);
    assert_int_equal(count_findings(&before, &after, AREA_BIT(BASELINE), "link-moved"), 0);
}

static void add_shape(Wiring *wiring, Random *random)
{
    const unsigned shape = random_below(random, 4), leaves = 3 + random_below(random, 4);
    wiring_add_tree(wiring, leaves, shape == 3 ? 0 : 2 + random_below(random, 3),
                    shape == 2 ? 0 : 3 + random_below(random, 4));
    for (unsigned i = 0; shape == 1 && i < 4; i++) /* a third tier */
        wiring_join(wiring, wired(wiring, label("spine%u", 1 + i / 2).text, 11 + i % 2),
                    wired(wiring, label("core%u", 1 + i % 2).text, 5 + i / 2));
    for (unsigned i = 0; shape == 2 && i < leaves * 8; i++) /* a rail on each leaf */
        wiring_join(wiring, wired(wiring, label("leaf%u", 1 + i / 8).text, 1 + i % 8),
                    wired(wiring, label("cn%u mlx5_%u", 1 + i % 8, i / 8).text, 1));
    for (unsigned i = 0; shape == 3 && i < leaves * 2; i++) /* a ring of double cables */
        wiring_join(wiring, wired(wiring, label("leaf%u", 1 + i / 2).text, 11 + i % 2),
                    wired(wiring, label("leaf%u", 1 + (i / 2 + 1) % leaves).text, 13 + i % 2));
}

typedef enum { PLANT_DOWN, PLANT_SLOW, PLANT_MOVE, PLANT_SWAP, PLANT_DEATH, PLANT_KINDS } Plant;

/* Two faults share no host and no cable, and a switch has at most one besides its hosts'. */
typedef struct {
    const Wiring *before;
    Wiring after;
    Random *random;
    Map used;
    Strings causes; /* the hosts of each */
} Planter;

static uint64_t owner_key(const WiredNode *node)
{
    return hash_text(label("%.*s", (int)strcspn(node->name, " "), node->name).text);
}

static bool claim(Planter *planter, WiredEnd end, Indices *adapters)
{
    const WiredEnd far = planter->before->nodes[end.node].peers[end.port];
    const WiredNode *far_node = &planter->before->nodes[far.node];
    if (!far.node || planter->after.nodes[end.node].peers[end.port].node != far.node)
        return false;
    if (!far_node->is_switch)
        ARRAY_PUSH(*adapters, far.node);
    return map_tally(&planter->used, owner_key(far_node)) == 1;
}

static WiredEnd random_socket(Planter *planter)
{
    for (;;) {
        const WiredEnd end = {1 + random_below(planter->random, planter->before->last),
                              .port = (uint8_t)(1 + random_below(planter->random, WIRED_PORTS))};
        if (planter->before->nodes[end.node].is_switch &&
            planter->before->nodes[end.node].peers[end.port].node)
            return end;
    }
}

static bool kill_switch(Planter *planter, uint32_t node, Indices *adapters)
{
    const WiredEnd *peers = planter->before->nodes[node].peers;
    for (uint8_t port = 1; port <= WIRED_PORTS; port++)
        if (peers[port].node && (port == 1 || peers[port].node != peers[port - 1].node) &&
            !claim(planter, (WiredEnd){node, .port = port}, adapters))
            return false;
    for (uint8_t port = 1; port <= WIRED_PORTS; port++)
        wiring_unplug(&planter->after, (WiredEnd){node, .port = port});
    return true;
}

static bool plant(Planter *planter, Plant kind, Indices *adapters)
{
    Wiring *after = &planter->after;
    WiredEnd end = random_socket(planter);
    const WiredEnd other = random_socket(planter);
    if (map_tally(&planter->used, owner_key(&after->nodes[end.node])) > 1)
        return false;
    if (kind == PLANT_DEATH)
        return kill_switch(planter, end.node, adapters);
    if (!claim(planter, end, adapters))
        return false;
    if (kind == PLANT_SWAP) {
        if (map_tally(&planter->used, owner_key(&after->nodes[other.node])) > 1 ||
            !claim(planter, other, adapters))
            return false;
        wiring_swap(after, end, other);
        return true;
    }
    WiredEnd far = wiring_unplug(after, end);
    end.is_slow = far.is_slow = kind == PLANT_SLOW;
    end.port = kind == PLANT_MOVE ? WIRED_PORTS : end.port;
    if (kind != PLANT_DOWN)
        wiring_join(after, end, far);
    return true;
}

static void plant_faults(Planter *planter, const Fabric *before)
{
    const size_t wanted = 1 + random_below(planter->random, 5);
    for (unsigned attempt = 0; planter->causes.count < wanted && attempt < 200; attempt++) {
        Indices adapters = {0};
        HostSet hosts = {0};
        Map kept = planter->used;
        planter->used = (Map){0};
        for (uint32_t node = 1; node <= planter->before->last; node++)
            if (map_get(&kept, owner_key(&planter->before->nodes[node])) != NONE)
                map_put(&planter->used, owner_key(&planter->before->nodes[node]), 1);
        const bool is_planted =
            plant(planter, (Plant)random_below(planter->random, PLANT_KINDS), &adapters);
        ARRAY_EACH (const uint32_t, node, adapters)
            host_set_add(&hosts, before,
                         fabric_find_node(before, planter->before->nodes[*node].guid));
        host_set_normalize(&hosts);
        if (is_planted)
            strings_add(&planter->causes, "%s", hosts_label(&hosts).text);
        map_free(is_planted ? &kept : &planter->used);
        planter->used = is_planted ? planter->used : kept;
        ARRAY_FREE(adapters);
        ARRAY_FREE(hosts);
    }
}

/* Frees them. */
static Label causes_label(Strings *causes)
{
    Join all = {.separator = " | "};
    ARRAY_SORT(*causes, text_compare_natural);
    ARRAY_EACH (char *const, cause, *causes)
        join_add(&all, "(%s)", *cause);
    strings_free(causes);
    return join_label(&all);
}

static Label causes_of_diff(const Pair *pair)
{
    FabricDiff result = fabric_diff(pair->before, pair->after);
    Strings causes = {0};
    ARRAY_EACH (const Change, change, result.diff.changes) {
        HostSet hosts = change_hosts(&result, change);
        if (change_caused_by(&result, change) == NONE)
            strings_add(&causes, "%s", hosts_label(&hosts).text);
        ARRAY_FREE(hosts);
    }
    fabric_diff_free(&result);
    return causes_label(&causes);
}

static Label causes_of_audit(const Pair *pair, Areas areas)
{
    Audit audit = pair_audit(pair, areas);
    Strings causes = {0};
    ARRAY_EACH (const Finding, finding, audit.findings)
        if (finding->caused_by == NONE)
            strings_add(&causes, "%s", hosts_label(&finding->hosts).text);
    audit_free(&audit);
    return causes_label(&causes);
}

TEST(diff_baseline_and_cabling_name_each_planted_fault_once)
{
    for (uint64_t seed = 1; seed <= seed_count(400); seed++) {
        Random random = {seed};
        Wiring before = {0};
        add_shape(&before, &random);
        const Fabric *named = wiring_load(&before);
        Planter planter = {&before, before, .random = &random};
        plant_faults(&planter, named);
        const Label planted = causes_label(&planter.causes);
        Pair pair = pair_load(&before, &planter.after);
        const Label found[] = {causes_of_diff(&pair), causes_of_audit(&pair, AREA_BIT(BASELINE)),
                               causes_of_audit(&pair, AREA_BIT(CABLING)),
                               causes_of_audit(&pair, AREA_BIT(BASELINE) | AREA_BIT(CABLING))};
        for (size_t i = 0; i < COUNT_OF(found); i++)
            REQUIRE(*planted.text && !strcmp(found[i].text, planted.text),
                    "seed %d, comparison %zu: planted %s, found %s", (int)seed, i, planted.text,
                    found[i].text);
        pair_free(&pair);
        fabric_free(named);
        map_free(&planter.used);
    }
}

RUN_TESTS(CASE(a_new_switch_replaces_an_old_one_only_with_most_of_its_cables),
          CASE(two_switches_have_exchanged_names_only_if_most_cables_say_so),
          CASE(a_host_in_the_socket_of_an_uplink_is_not_that_uplink_moved),
          CASE(diff_baseline_and_cabling_name_each_planted_fault_once))
