/* Writes a snapshot of a routed fat tree that is too large for ibsim.
 *   make_fabric FILE PODS LEAVES_PER_POD SPINES_PER_POD CORES_PER_SPINE HOSTS */
#include "models.h"

#include "base/parse.h"
#include "io/snapshot/snapshot.h"
#include "topo/parts/seal.h"

#include <stdio.h>

enum { PODS, LEAVES, SPINES, CORES, HOSTS, ARGUMENT_COUNT };

static Fabric *make_tree(const uint64_t *n)
{
    Model model = {0};
    const uint64_t hosts_per_leaf =
        (n[HOSTS] + n[PODS] * n[LEAVES] - 1) / MAX(n[PODS] * n[LEAVES], 1);
    NodeId origin = NONE;
    unsigned hosts = 0;
    for (unsigned core = 0; core < n[SPINES] * n[CORES]; core++)
        model_node(&model, NODE_SWITCH, (uint8_t)n[PODS], label("core%u", core + 1).text);
    for (unsigned pod = 0; pod < n[PODS]; pod++) {
        const NodeId first_spine = (NodeId)model.builder.drafts.count;
        for (unsigned spine = 0; spine < n[SPINES]; spine++) {
            model_node(&model, NODE_SWITCH, (uint8_t)(n[LEAVES] + n[CORES]),
                       label("p%u-spine%u", pod + 1, spine + 1).text);
            for (unsigned core = 0; core < n[CORES]; core++)
                model_cable(&model, first_spine + spine, (NodeId)(spine * n[CORES] + core),
                            RATE_4X_HDR);
        }
        for (unsigned number = 0; number < n[LEAVES]; number++) {
            const NodeId leaf =
                model_node(&model, NODE_SWITCH, (uint8_t)(hosts_per_leaf + n[SPINES]),
                           label("p%u-leaf%u", pod + 1, number + 1).text);
            for (unsigned slot = 0; slot < hosts_per_leaf && hosts < n[HOSTS]; slot++)
                origin = model_host(&model, leaf, label("cn%05u HCA-1", ++hosts).text);
            for (unsigned spine = 0; spine < n[SPINES]; spine++)
                model_cable(&model, leaf, first_spine + spine, RATE_4X_HDR);
        }
    }
    return model_finish(&model, origin);
}

int main(int argc, char **argv)
{
    uint64_t numbers[ARGUMENT_COUNT];
    for (int i = 0; i < ARGUMENT_COUNT; i++)
        if (argc != ARGUMENT_COUNT + 2 || !parse_number(argv[i + 2], LID_MAX, &numbers[i]) ||
            !numbers[i])
            return 2;
    Error error;
    const Fabric *fabric = fabric_seal(make_tree(numbers), &error);
    const bool written = fabric && snapshot_write(fabric, 0, argv[1], &error);
    if (!written)
        fprintf(stderr, "%s\n", error.text);
    fabric_free(fabric);
    return !written;
}
