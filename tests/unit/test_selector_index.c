/* The index of selectors against trying each of them. */
#include "testing.h"
#include "topo/select/selector_index.h"

#define PICK(random, choices) ((choices)[random_below(random, COUNT_OF(choices))])
#define LONG_WORD "abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghij"

static Label random_name(Random *random)
{
    static const char *const starts[] = {"cn", "CN0", "r2-cn", "", "gpu", LONG_WORD};
    static const char *const ends[] = {"", " HCA-1", "-ib", "x7"};
    const Label name =
        label("%s%u%s", PICK(random, starts), random_below(random, 40), PICK(random, ends));
    return random_chance(random, 20)
               ? label("MF0;%.20s:MQM/%sU1", name.text, random_chance(random, 50) ? "L02/" : "")
               : name;
}

static Label random_selector(Random *random)
{
    static const char *const pieces[] = {"cn",    "Cn0", "r2-",     "gpu",    "*", "*", "?",
                                         "[a-g]", "-ib", "/L02/U1", " HCA-1", "1", "2", LONG_WORD};
    static const char *const others[] = {"type:switch", "type:ca", "re:^cn1", "re:^gpu.$",
                                         "type:aggregation"};
    if (random_chance(random, 3))
        return label("%s", PICK(random, others));
    if (random_chance(random, 20))
        return label("\"%s\"", random_name(random).text);
    Label pattern = {""};
    for (uint32_t count = 1 + random_below(random, 3); count; count--) {
        const uint32_t low = random_below(random, 40);
        pattern = random_chance(random, 35)
                      ? label("%s[%0*u-%u,%u]", pattern.text, 1 + (int)random_below(random, 3), low,
                              low + random_below(random, 20), random_below(random, 40))
                      : label("%s%s", pattern.text, PICK(random, pieces));
    }
    return label("\"%s\"", pattern.text);
}

static Fabric *random_fabric(Random *random)
{
    Model model = {0};
    const NodeId leaf = model_node(&model, NODE_SWITCH, 40, random_name(random).text);
    NodeId host = NONE;
    for (int count = 0; count < 40; count++)
        host = model_host(&model, leaf, random_name(random).text);
    return model_finish(&model, host);
}

/* Returns how many match. */
static size_t compare(const SelectorIndex *index, const Fabric *fabric, const Port *port,
                      NameForms forms)
{
    Indices found = {0};
    size_t count = 0;
    selector_index_find(index, fabric, port, forms, &found);
    for (uint32_t number = 0; number < index->selectors.count; number++) {
        const Selector *selector = index->selectors.items[number];
        if (selector_match(selector, fabric, port, forms) == MATCH_YES)
            REQUIRE(count < found.count && found.items[count++] == number,
                    "%s was not found for %s", selector->text, port_node(fabric, port)->name);
    }
    assert_int_equal(count, found.count);
    ARRAY_FREE(found);
    return count;
}

TEST(the_index_finds_just_the_selectors_that_match)
{
    size_t matches[2] = {0};
    for (unsigned seed = 0; seed < seed_count(40); seed++) {
        Random random = {seed};
        Fabric *fabric = random_fabric(&random);
        Selectors selectors = {0};
        SelectorIndex index = {0};
        Error error;
        for (int count = 0; count < 200; count++)
            REQUIRE(selectors_parse(&selectors, random_selector(&random).text, &error), "%s",
                    error.text);
        const Port *some = fabric_port(fabric, fabric->endpoints.items[5]);
        assert_true(selectors_parse(&selectors,
                                    label("guid:%#llx, guid:%#llx", (unsigned long long)some->guid,
                                          (unsigned long long)port_node(fabric, some)->guid)
                                        .text,
                                    &error));
        ARRAY_EACH (const Selector, selector, selectors)
            selector_index_add(&index, selector);
        ARRAY_EACH (const PortId, id, fabric->endpoints)
            for (size_t i = 0; i < COUNT_OF(matches); i++)
                matches[i] += compare(&index, fabric, fabric_port(fabric, *id),
                                      i ? NAMES_SHORT_TOO : NAMES_WHOLE);
        selector_index_free(&index);
        selectors_free(&selectors);
        fabric_free(fabric);
    }
    assert_true(matches[0] > 1000 && matches[1] > matches[0] + 100);
}

RUN_TESTS(CASE(the_index_finds_just_the_selectors_that_match))
