/* A *slot* is an adapter port under its name within the host, such as port 1 of mlx5_2. A *build*
 * is a set of slots that hosts of one family have. Hosts are compared only within their build,
 * since the same machines number their adapters differently under another system. */
#include "topo/shape/rails.h"

#include "base/parse.h"
#include "topo/model/names.h"

#define SLOTS_MAX 64     /* more adapters under one name are not one host */
#define BUILDS_TRIED 64  /* of a family, the commonest */
#define RARE_HOSTS_MAX 4 /* more hosts that lack the same adapters are meant to */
#define RARE_ONE_IN 3
#define RENUMBERED_SLOTS_MIN                                                                       \
    4 /* in a smaller build, other numbers are more likely another model                           \
       */

typedef struct {
    uint64_t key;
    const Port *port;
} Slot;

typedef struct {
    uint64_t family;
    uint32_t first, count; /* its slots */
    uint32_t build;
    bool is_renumbered; /* its slots have the keys that they had before it lost an adapter */
} Machine;

typedef struct {
    const Machine *example;
    uint32_t machines; /* with exactly these slots */
    uint32_t whole;    /* the build that this one is a rare remnant of, or itself */
    uint32_t slots_seen, slots_at_home, homes; /* of all its machines */
} Build;

typedef struct {
    const Fabric *fabric;
    ARRAY(Slot) slots;
    ARRAY(Machine) machines;
    ARRAY(Build) builds;
    Map machines_on_leaf, slots_on_leaf; /* counts, by build and leaf; and by slot too */
    uint32_t *machine_at;                /* by PortId of an adapter, plus one */
} RailSearch;

static uint64_t family_of(const Node *node)
{
    Label word = label("%s", node_first_word(node));
    char *end = word.text;
    for (const char *at = word.text; *at; at++)
        if (!is_digit(*at))
            *end++ = *at;
    *end = '\0';
    return name_key(word.text);
}

static uint64_t slot_key(const Fabric *fabric, const Port *port)
{
    return hash_text(adapter_device(port_node(fabric, port))) + port->number;
}

static const Slot *slot_in(const RailSearch *search, const Machine *machine, uint64_t key)
{
    for (uint32_t index = machine->first; index < machine->first + machine->count; index++)
        if (search->slots.items[index].key == key)
            return &search->slots.items[index];
    return NULL;
}

/* Several machines under one name have a slot twice, and are no evidence of anything. */
static void add_machine(RailSearch *search, const Host *host)
{
    const Fabric *fabric = search->fabric;
    const Node *first = host_adapter(fabric, host, 0);
    Machine machine = {family_of(first), .first = (uint32_t)search->slots.count};
    bool is_sound = host->name;
    for (uint32_t index = 0; is_sound && index < host->count; index++) {
        NODE_PORTS_EACH (port, fabric, host_adapter(fabric, host, index)) {
            if (!is_sound || !port_neighbour_switch(fabric, port))
                continue;
            const uint64_t key = slot_key(fabric, port);
            is_sound = machine.count < SLOTS_MAX && !slot_in(search, &machine, key);
            ARRAY_PUSH(search->slots, (Slot){key, port});
            machine.count++;
        }
    }
    if (is_sound && machine.count)
        ARRAY_PUSH(search->machines, machine);
    else
        search->slots.count = machine.first;
}

#define SLOTS_EACH(slot, search, machine)                                                          \
    for (const Slot *slot = (search)->slots.items + (machine)->first,                              \
                    *slot##_end = slot + (machine)->count;                                         \
         slot != slot##_end; slot++)

/* Whether losing the slot at that index, and numbering the later ones down, turns `all` into `few`.
 */
static bool fits_loss(const RailSearch *search, const Machine *few, const Machine *all,
                      uint32_t lost)
{
    const Slot *own = search->slots.items + few->first, *whole = search->slots.items + all->first;
    bool fits = few->count + 1 == all->count;
    for (uint32_t index = 0; fits && index < few->count; index++) {
        const Port *next = whole[index + 1].port;
        fits =
            own[index].key ==
            (index < lost
                 ? whole[index].key
                 : hash_text(
                       device_numbered_down(adapter_device(port_node(search->fabric, next))).text) +
                       next->number);
    }
    return fits;
}

static bool is_remnant_of(const RailSearch *search, const Build *part, const Build *whole)
{
    const Machine *few = part->example, *all = whole->example;
    const bool is_rare = part->machines <= RARE_HOSTS_MAX + whole->machines / 50 &&
                         part->machines * RARE_ONE_IN <= whole->machines;
    /* Nobody builds hosts with three adapters or with seven, beside others with four or eight. */
    const bool is_one_short = few->count + 1 == all->count && all->count % 4 == 0 &&
                              whole->machines > 1 &&
                              whole->machines * RARE_ONE_IN >= part->machines;
    if (few->family != all->family || few->count >= all->count || few->count * 2 < all->count ||
        !(is_rare || is_one_short))
        return false;
    for (uint32_t lost = 0; all->count >= RENUMBERED_SLOTS_MIN && lost < few->count; lost++)
        if (fits_loss(search, few, all, lost))
            return true;
    SLOTS_EACH (slot, search, few)
        if (!slot_in(search, all, slot->key))
            return false;
    return true;
}

static int compare_builds(const void *left, const void *right, void *context)
{
    const Build *builds = context;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return builds[a].machines != builds[b].machines ? ORDER(builds[b].machines, builds[a].machines)
                                                    : ORDER(a, b);
}

static NodeId leaf_of(const RailSearch *search, const Slot *slot)
{
    return port_peer(search->fabric, slot->port)->node;
}

/* A host that numbers its adapters otherwise has as many as most hosts on its leaf, which are
 * whole. */
static bool is_like_its_neighbours(const RailSearch *search, const Machine *machine)
{
    uint32_t others = 0, alike = 0;
    NODE_PORTS_EACH (
        socket, search->fabric,
        fabric_node(search->fabric, leaf_of(search, search->slots.items + machine->first))) {
        const uint32_t number = socket->peer == NONE ? 0 : search->machine_at[socket->peer];
        const Machine *other = number ? &search->machines.items[number - 1] : machine;
        if (other == machine || other->family != machine->family)
            continue;
        others++;
        alike += other->count == machine->count &&
                 search->builds.items[other->build].whole == other->build;
    }
    return alike * 2 > others;
}

static void join_remnants_to_builds(RailSearch *search)
{
    AUTO_FREE Indices remnants = {0};
    ARRAY_EACH (const Machine, machine, search->machines)
        SLOTS_EACH (slot, search, machine)
            search->machine_at[port_id(search->fabric, slot->port)] =
                (uint32_t)(machine - search->machines.items) + 1;
    ARRAY_EACH (const Machine, machine, search->machines)
        if (search->builds.items[machine->build].whole != machine->build &&
            !is_like_its_neighbours(search, machine))
            ARRAY_PUSH(remnants, (uint32_t)(machine - search->machines.items));
    ARRAY_EACH (const uint32_t, index, remnants)
        search->machines.items[*index].build =
            search->builds.items[search->machines.items[*index].build].whole;
}

static void find_builds(RailSearch *search)
{
    AUTO(map_free) Map by_slots = {0};
    AUTO_FREE Indices commonest = {0};
    ARRAY_EACH (Machine, machine, search->machines) {
        uint64_t key = machine->family;
        SLOTS_EACH (slot, search, machine)
            key += hash_mix(slot->key);
        if ((machine->build = map_number(&by_slots, key)) == search->builds.count) {
            ARRAY_PUSH(search->builds, (Build){machine, .whole = machine->build});
            ARRAY_PUSH(commonest, machine->build);
        }
        search->builds.items[machine->build].machines++;
    }
    ARRAY_SORT_WITH(commonest, compare_builds, search->builds.items);
    for (uint32_t index = 0; index < search->builds.count; index++) {
        Build *build = &search->builds.items[index];
        for (size_t rank = 0; rank < MIN(commonest.count, BUILDS_TRIED) && build->whole == index;
             rank++)
            if (is_remnant_of(search, build, &search->builds.items[commonest.items[rank]]))
                build->whole = commonest.items[rank];
    }
    join_remnants_to_builds(search);
}

static uint64_t leaf_key(uint32_t build, NodeId leaf)
{
    return hash_mix((uint64_t)build << 32 | leaf);
}

static uint32_t count_in(const Map *map, uint64_t key)
{
    return map_get(map, key) == NONE ? 0 : map_get(map, key);
}

static uint32_t votes(const RailSearch *search, uint32_t build, NodeId leaf, uint64_t slot)
{
    return count_in(&search->slots_on_leaf, leaf_key(build, leaf) + slot);
}

/* Whether most hosts of that build on the leaf have this slot there. */
static bool is_at_home(const RailSearch *search, uint32_t build, NodeId leaf, uint64_t slot)
{
    const uint32_t count = votes(search, build, leaf, slot);
    return count > 1 && count * 2 > count_in(&search->machines_on_leaf, leaf_key(build, leaf));
}

static bool is_first_on_its_leaf(const RailSearch *search, const Machine *machine, const Slot *slot)
{
    const Slot *first = search->slots.items + machine->first;
    while (leaf_of(search, first) != leaf_of(search, slot))
        first++;
    return first == slot;
}

static void count_votes(RailSearch *search)
{
    ARRAY_EACH (const Machine, machine, search->machines) {
        SLOTS_EACH (slot, search, machine) {
            const uint64_t key = leaf_key(machine->build, leaf_of(search, slot));
            map_tally(&search->slots_on_leaf, key + slot->key);
            if (is_first_on_its_leaf(search, machine, slot))
                map_tally(&search->machines_on_leaf, key);
        }
    }
    ARRAY_EACH (const Machine, machine, search->machines) {
        Build *build = &search->builds.items[machine->build];
        SLOTS_EACH (slot, search, machine) {
            const bool at_home =
                is_at_home(search, machine->build, leaf_of(search, slot), slot->key);
            build->slots_seen++;
            build->slots_at_home += at_home;
            build->homes += at_home && is_first_on_its_leaf(search, machine, slot);
        }
    }
}

/* How many of the host's slots would be on their usual leaves, had it lost that one. */
static uint32_t at_home_after_loss(const RailSearch *search, const Machine *machine, uint32_t lost)
{
    const Slot *own = search->slots.items + machine->first,
               *whole = search->slots.items + search->builds.items[machine->build].example->first;
    uint32_t count = 0;
    for (uint32_t index = 0; index < machine->count; index++)
        count += is_at_home(search, machine->build, leaf_of(search, &own[index]),
                            whole[index + (index >= lost)].key);
    return count;
}

/* The leaves show which adapter is gone. Where they do not, the host's own numbers stand, if the
 * build has them. */
static void undo_renumbering(RailSearch *search, Machine *machine)
{
    const Machine *all = search->builds.items[machine->build].example;
    uint32_t best = NONE, most = 0;
    bool has_foreign_slot = false;
    SLOTS_EACH (slot, search, machine) {
        most += is_at_home(search, machine->build, leaf_of(search, slot), slot->key);
        has_foreign_slot |= !slot_in(search, all, slot->key);
    }
    for (uint32_t lost = 0; lost < machine->count; lost++) {
        if (fits_loss(search, machine, all, lost) &&
            (at_home_after_loss(search, machine, lost) > most ||
             (has_foreign_slot && best == NONE))) {
            best = lost;
            most = at_home_after_loss(search, machine, lost);
        }
    }
    machine->is_renumbered = best != NONE;
    for (uint32_t index = best; index < machine->count; index++)
        search->slots.items[machine->first + index].key =
            search->slots.items[all->first + index + 1].key;
}

/* How many leaves a host of this build spreads over, if that follows a pattern; otherwise 1. */
static uint32_t rails_of(const Build *build)
{
    if (build->slots_at_home * 3 < build->slots_seen * 2 || !build->homes)
        return 1;
    const double slots_per_leaf = (double)build->slots_at_home / build->homes;
    return MAX((uint32_t)(build->example->count / slots_per_leaf + 0.5), 1);
}

/* The machine behind a switch port, if it is of that build. */
static const Machine *machine_behind(const RailSearch *search, const Port *socket, uint32_t build)
{
    const uint32_t number = socket->peer == NONE ? 0 : search->machine_at[socket->peer];
    return number && search->machines.items[number - 1].build == build
               ? &search->machines.items[number - 1]
               : NULL;
}

/* The leaf on which the hosts that share this one's leaves have that slot, or NULL. */
static const Node *home_for(const RailSearch *search, const Machine *machine, uint64_t key)
{
    const Fabric *fabric = search->fabric;
    SLOTS_EACH (slot, search, machine) {
        if (!is_at_home(search, machine->build, leaf_of(search, slot), slot->key))
            continue;
        NODE_PORTS_EACH (socket, fabric, fabric_node(fabric, leaf_of(search, slot))) {
            const Machine *neighbour = machine_behind(search, socket, machine->build);
            const Slot *same = neighbour ? slot_in(search, neighbour, key) : NULL;
            if (same && slot_key(fabric, port_peer(fabric, socket)) == slot->key &&
                is_at_home(search, machine->build, leaf_of(search, same), key))
                return fabric_node(fabric, leaf_of(search, same));
        }
    }
    return NULL;
}

static void check_rail(const RailSearch *search, const Machine *machine, const Slot *slot,
                       Rails *rails)
{
    const Fabric *fabric = search->fabric;
    const NodeId leaf = leaf_of(search, slot);
    const uint32_t own = votes(search, machine->build, leaf, slot->key);
    if (is_at_home(search, machine->build, leaf, slot->key))
        return;
    NODE_PORTS_EACH (socket, fabric, fabric_node(fabric, leaf)) {
        if (!machine_behind(search, socket, machine->build))
            continue;
        const Port *usual = port_peer(fabric, socket);
        const uint32_t count = votes(search, machine->build, leaf, slot_key(fabric, usual));
        /* A leaf that serves two rails, each for half of the hosts, is meant to. */
        if (is_at_home(search, machine->build, leaf, slot_key(fabric, usual)) && own * 2 <= count) {
            ARRAY_PUSH(rails->strays, (StrayAdapter){slot->port, usual, count,
                                                     home_for(search, machine, slot->key)});
            return;
        }
    }
}

/* The port number that the host has on all of its leaves, or 0. */
static uint8_t usual_socket(const RailSearch *search, const Machine *machine)
{
    const uint8_t number =
        port_peer(search->fabric, search->slots.items[machine->first].port)->number;
    SLOTS_EACH (slot, search, machine)
        if (port_peer(search->fabric, slot->port)->number != number)
            return 0;
    return number;
}

/* An adapter that has not been given its name yet, or that does not answer, could be anybody's. */
static bool may_be_anybody(const Fabric *fabric, const Port *socket)
{
    const Node *far = port_neighbour(fabric, socket);
    return far ? node_is_host(far) && name_is_default(far->short_name) : socket->link != LINK_NONE;
}

static bool may_hide_an_adapter(const Fabric *fabric, const Node *leaf)
{
    NODE_PORTS_EACH (socket, fabric, leaf)
        if (may_be_anybody(fabric, socket))
            return true;
    return false;
}

static void check_presence(const RailSearch *search, const Machine *machine, const Slot *wanted,
                           bool is_anything_hidden, Rails *rails)
{
    const Fabric *fabric = search->fabric;
    const Build *build = &search->builds.items[machine->build];
    const Node *home = home_for(search, machine, wanted->key);
    const uint8_t number = rails_of(build) > 1 ? usual_socket(search, machine) : 0;
    const Port *socket =
        home && number && number <= home->port_count ? node_port(fabric, home, number) : NULL;
    const bool is_free = socket && socket->link == LINK_NONE;
    if (is_free || !(home ? may_hide_an_adapter(fabric, home) : is_anything_hidden))
        ARRAY_PUSH(rails->missing,
                   (MissingAdapter){search->slots.items[machine->first].port, wanted->port,
                                    machine->count, build->example->count, build->machines,
                                    is_free ? socket : NULL,
                                    .has_no_leaf = !home && rails_of(build) > 1,
                                    .is_renumbered = machine->is_renumbered});
}

static void find_deviations(const RailSearch *search, Rails *rails)
{
    const Fabric *fabric = search->fabric;
    bool is_anything_hidden = fabric_may_hide_nodes(fabric);
    NODES_EACH (node, fabric, fabric->switches)
        is_anything_hidden = is_anything_hidden || may_hide_an_adapter(fabric, node);
    ARRAY_EACH (const Machine, machine, search->machines) {
        const Build *build = &search->builds.items[machine->build];
        SLOTS_EACH (slot, search, machine)
            if (rails_of(build) > 1)
                check_rail(search, machine, slot, rails);
        SLOTS_EACH (wanted, search, build->example)
            if (machine->count < build->example->count && !slot_in(search, machine, wanted->key))
                check_presence(search, machine, wanted, is_anything_hidden, rails);
    }
}

Rails rails_make(const Fabric *fabric)
{
    RailSearch search = {fabric, .machine_at = NEW(uint32_t, fabric->ports.count)};
    ARRAY_EACH (const Host, host, fabric->hosts)
        add_machine(&search, host);
    find_builds(&search);
    count_votes(&search);
    ARRAY_EACH (Machine, machine, search.machines)
        undo_renumbering(&search, machine);
    Rails rails = {.count = 1};
    uint32_t most = 0;
    ARRAY_EACH (const Build, build, search.builds) {
        rails.count = build->slots_seen > most ? rails_of(build) : rails.count;
        most = MAX(most, build->slots_seen);
    }
    find_deviations(&search, &rails);
    ARRAY_FREE(search.slots);
    ARRAY_FREE(search.machines);
    ARRAY_FREE(search.builds);
    map_free(&search.machines_on_leaf);
    map_free(&search.slots_on_leaf);
    free(search.machine_at);
    return rails;
}

void rails_free(Rails *rails)
{
    ARRAY_FREE(rails->strays);
    ARRAY_FREE(rails->missing);
}
