#include "testing.h"

#include "topo/parts/counters.h"
#include "ui/state/link_history.h"

#include <math.h>

typedef struct {
    Fabric *fabric;
    LinkHistory history;
} Watch;

static const Port *host_port(const Fabric *fabric, const char *host)
{
    return node_port(fabric, model_named(fabric, host), 1);
}

/* Of the switch's end of the host's cable. */
static Counters *far_counters(Fabric *fabric, const char *host)
{
    return &fabric_edit_counters(fabric)[host_port(fabric, host)->peer];
}

static Fabric *with_errors(uint64_t symbol_errors)
{
    Fabric *fabric = model_tree(1, 0, 3);
    counter_set(far_counters(fabric, "cn2"), COUNTER_SYMBOL_ERRORS, symbol_errors,
                symbol_errors == UINT16_MAX);
    return fabric;
}

static void refresh(Watch *watch, Fabric *fabric)
{
    const LinkHistory longer = link_history_extend(&watch->history, watch->fabric, fabric);
    link_history_free(&watch->history);
    fabric_free(watch->fabric);
    *watch = (Watch){fabric, longer};
}

static void watch_free(Watch *watch)
{
    link_history_free(&watch->history);
    fabric_free(watch->fabric);
}

static const double *errors_of(const Watch *watch, const char *host)
{
    return link_series(&watch->history, port_id(watch->fabric, host_port(watch->fabric, host)),
                       SERIES_ERRORS);
}

TEST(the_series_holds_the_last_growths_in_order)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        Random random = {seed};
        AUTO(watch_free) Watch watch = {.fabric = with_errors(500)};
        uint32_t growths[2 * HISTORY_LENGTH], total = 500;
        const size_t count = 1 + random_below(&random, COUNT_OF(growths));
        for (size_t i = 0; i < count; i++)
            refresh(&watch, with_errors(total += growths[i] = random_below(&random, 9)));
        assert_int_equal(watch.history.length, MIN(count, HISTORY_LENGTH));
        for (size_t back = 1; back <= HISTORY_LENGTH; back++) {
            const double value = errors_of(&watch, "cn2")[HISTORY_LENGTH - back];
            assert_true(back <= count ? value == (double)growths[count - back] : isnan(value));
        }
        assert_true(series_sum(errors_of(&watch, "cn3")) == 0);
    }
}

TEST(what_could_not_be_counted_is_unknown)
{
    AUTO(watch_free) Watch watch = {.fabric = with_errors(7)};
    Fabric *unread = with_errors(7);
    *far_counters(unread, "cn2") = (Counters){0};
    refresh(&watch, unread);
    refresh(&watch, with_errors(40));
    refresh(&watch, with_errors(3)); /* cleared */
    refresh(&watch, with_errors(UINT16_MAX));
    refresh(&watch, with_errors(UINT16_MAX));
    const double *last = errors_of(&watch, "cn2") + HISTORY_LENGTH - 5;
    assert_true(isnan(last[0]) && isnan(last[1]) && isnan(last[4]));
    assert_true(last[2] == 3 && last[3] == UINT16_MAX - 3);
    assert_true(isnan(link_series(&watch.history, host_port(watch.fabric, "cn2")->peer,
                                  SERIES_LOAD)[HISTORY_LENGTH - 1]));
}

TEST(another_cable_starts_a_new_series)
{
    AUTO(watch_free) Watch watch = {.fabric = with_errors(0)};
    refresh(&watch, with_errors(9));
    Fabric *replaced = with_errors(12);
    model_named(replaced, "cn2")->guid += 0x1000;
    refresh(&watch, replaced);
    assert_true(series_sum(errors_of(&watch, "cn2")) == 0);
    assert_true(errors_of(&watch, "cn3")[HISTORY_LENGTH - 2] == 0);
}

RUN_TESTS(CASE(the_series_holds_the_last_growths_in_order),
          CASE(what_could_not_be_counted_is_unknown), CASE(another_cable_starts_a_new_series))
