#include "report/export/export.h"

#define HEALTH                                                                                     \
    (AREA_BIT(LINKS) | AREA_BIT(LIDS) | AREA_BIT(SM) | AREA_BIT(ROUTES) | AREA_BIT(COUNTERS))

const Exporter exporters_all[] = {
    {"ibnetdiscover", export_ibnetdiscover, PART_TOPOLOGY, .also_reads = PART_SWITCH_INFO},
    {"lfts", export_lfts, PART_TOPOLOGY | PART_ROUTES, .all_or_nothing = true},
    {"guid2lid", export_guid2lid, PART_TOPOLOGY, .needs_plan = true, .takes_guid2lid = true,
     .all_or_nothing = true},
    {"lid-plan", export_lid_plan, .needs = PART_TOPOLOGY},
    {"cabling", export_cabling, .needs = PART_TOPOLOGY},
    {"name-map", export_name_map, PART_TOPOLOGY, .needs_cabling_plan = true},
    {"dot", export_dot, PART_TOPOLOGY, .checks = AREA_BIT(LINKS) | AREA_BIT(LIDS)},
    {"html", export_html, PART_TOPOLOGY, .checks = HEALTH | AREA_BIT(TOPOLOGY),
     .states_verdict = true},
    {"slurm", export_slurm, .needs = PART_TOPOLOGY},
    {"slurm-yaml", export_slurm_yaml, .needs = PART_TOPOLOGY},
    {"prometheus", export_prometheus, PART_TOPOLOGY, PART_TRAFFIC, .checks = HEALTH},
    {"prometheus-small", export_prometheus_small, PART_TOPOLOGY, .checks = HEALTH},
    {0},
};
