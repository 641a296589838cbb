#include "report/trace_partitions.h"

#include "topo/model/labels.h"
#include "topo/parts/partitions.h"

static bool find_shared(const Fabric *fabric, const EndPair *ends, Indices *pkeys)
{
    return pkeys_shared(fabric, fabric_port(fabric, ends->from.port),
                        fabric_port(fabric, ends->to.port), pkeys);
}

static void keep_common(Indices *common, const Indices *others)
{
    size_t kept = 0, next = 0;
    ARRAY_EACH (const uint32_t, pkey, *common) {
        while (next < others->count && others->items[next] < *pkey)
            next++;
        if (next < others->count && others->items[next] == *pkey)
            common->items[kept++] = *pkey;
    }
    common->count = kept;
}

/* False if a table was not read. The caller frees them. */
static bool find_common(const Fabric *fabric, const EndPairs *pairs, Indices *common,
                        bool *is_uniform)
{
    bool is_known = find_shared(fabric, pairs->items, common);
    *is_uniform = true;
    for (size_t rail = 1; rail < pairs->count; rail++) {
        AUTO_FREE Indices own = {0};
        const bool is_own_known = find_shared(fabric, &pairs->items[rail], &own);
        const size_t before = common->count;
        keep_common(common, &own);
        *is_uniform &= is_own_known == is_known && own.count == before && common->count == before;
        is_known &= is_own_known;
    }
    return is_known;
}

static void write_tables(Output *output, const Fabric *fabric, const TraceEnd *end)
{
    const Port *port = fabric_port(fabric, end->port), *peer = port_peer(fabric, port);
    output_print(output, "  %s has %s\n", port_label(fabric, port).text,
                 pkeys_label(port_pkeys(fabric, port)).text);
    if (peer && port_on_switch(fabric, peer) && port_enforces(peer))
        output_print(output, "  %s enforces %s\n", port_label(fabric, peer).text,
                     pkeys_label(port_pkeys(fabric, peer)).text);
}

static bool works_at_index_0(const Fabric *fabric, const EndPair *ends)
{
    AUTO_FREE Indices pkeys = {0};
    return find_shared(fabric, ends, &pkeys) &&
           pkeys_work_at_index_0(fabric, fabric_port(fabric, ends->from.port),
                                 fabric_port(fabric, ends->to.port), &pkeys);
}

static void write_index_0(Output *output, const Fabric *fabric, const EndPair *ends)
{
    const Port *from = fabric_port(fabric, ends->from.port),
               *to = fabric_port(fabric, ends->to.port);
    output_print(output,
                 "Programs that use P_Key index 0, as NCCL does by default, fail: in that slot %s "
                 "has %s, and %s has %s.\n",
                 port_label(fabric, from).text,
                 pkey_at_index_0_label(port_pkeys(fabric, from)).text, port_label(fabric, to).text,
                 pkey_at_index_0_label(port_pkeys(fabric, to)).text);
}

static void write_pair(Output *output, const Fabric *fabric, const EndPair *ends, bool by_name)
{
    const Label both =
        label("%s and %s", port_label(fabric, fabric_port(fabric, ends->from.port)).text,
              port_label(fabric, fabric_port(fabric, ends->to.port)).text);
    AUTO_FREE Indices pkeys = {0};
    if (!find_shared(fabric, ends, &pkeys)) {
        output_print(output,
                     "Whether %s share a partition is not known: a P_Key table was not read.\n",
                     by_name ? both.text : "the two");
    } else if (pkeys.count) {
        output_print(output, "%s can talk in partition%s", by_name ? both.text : "They",
                     pkeys.count > 1 ? "s" : "");
        for (size_t i = 0; i < pkeys.count; i++)
            output_print(output, "%s %s", i ? "," : "", pkey_label((uint16_t)pkeys.items[i]).text);
        output_print(output, ".\n");
    } else {
        output_print(output,
                     "\nWARNING: %s CANNOT TALK, whatever the routes: no partition admits "
                     "both, with one as a full member.\n",
                     by_name ? both.text : "they");
        write_tables(output, fabric, &ends->from);
        write_tables(output, fabric, &ends->to);
    }
}

void report_shared_partitions(Output *output, const Fabric *fabric, const EndPairs *pairs)
{
    AUTO_FREE Indices common = {0};
    bool is_uniform;
    const bool is_known = find_common(fabric, pairs, &common, &is_uniform);
    json_t *array = is_known ? json_array() : json_null();
    const EndPair *failing = NULL;
    ARRAY_EACH (const EndPair, ends, *pairs)
        if (is_known && !failing && !works_at_index_0(fabric, ends))
            failing = ends;
    ARRAY_EACH (const uint32_t, pkey, common)
        json_array_append_new(array, json_integer(*pkey));
    output_member(output, "shared_pkeys", array);
    output_member(output, "pkey_index_0_works", is_known ? json_boolean(!failing) : json_null());
    for (size_t rail = 0; rail < (is_uniform ? 1 : pairs->count); rail++)
        write_pair(output, fabric, &pairs->items[rail], !is_uniform);
    if (failing && common.count)
        write_index_0(output, fabric, failing);
}
