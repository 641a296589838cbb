/* The options of OpenSM 3.3.23, with the defaults that "opensm -c" writes. */
#include "topo/plan/sm_options.h"

#include "base/memory.h"
#include "base/parse.h"

#include <string.h>

// clang-format off
#define OPTION(name, effect, type, fallback, only_with) {name, effect, type, fallback, 0, only_with}
#define NUMBER(name, effect, fallback, max, only_with) \
    {name, effect, VALUE_NUMBER, fallback, max, only_with}
#define QOS_OPTIONS(set) \
    NUMBER(set "_max_vls", EFFECT_OTHER, "0", UINT32_MAX, "qos"), \
    OPTION(set "_high_limit", EFFECT_OTHER, VALUE_TEXT, "-1", "qos"), \
    OPTION(set "_vlarb_high", EFFECT_OTHER, VALUE_TEXT, NULL, "qos"), \
    OPTION(set "_vlarb_low", EFFECT_OTHER, VALUE_TEXT, NULL, "qos"), \
    OPTION(set "_sl2vl", EFFECT_OTHER, VALUE_TEXT, NULL, "qos")
// clang-format on

const SmOption sm_options[] = {
    /* Election and polling. */
    NUMBER("sm_priority", EFFECT_NONE, "0", 15, NULL),
    NUMBER("sminfo_polling_timeout", EFFECT_NONE, "10000", UINT32_MAX, NULL),
    NUMBER("polling_retry_number", EFFECT_NONE, "4", UINT32_MAX, NULL),
    OPTION("ignore_other_sm", EFFECT_OTHER, VALUE_BOOLEAN, "FALSE", NULL),

    /* Addresses and partitions. */
    NUMBER("subnet_prefix", EFFECT_PREDICTED, "18338657682652659712", UINT64_MAX, NULL),
    NUMBER("lmc", EFFECT_PREDICTED, "0", 7, NULL),
    OPTION("lmc_esp0", EFFECT_PREDICTED, VALUE_BOOLEAN, "FALSE", NULL),
    OPTION("reassign_lids", EFFECT_PREDICTED, VALUE_BOOLEAN, "FALSE", NULL),
    OPTION("honor_guid2lid_file", EFFECT_PREDICTED, VALUE_BOOLEAN, "FALSE", NULL),
    OPTION("allow_both_pkeys", EFFECT_PREDICTED, VALUE_BOOLEAN, "FALSE", NULL),
    OPTION("partition_config_file", EFFECT_PREDICTED, VALUE_FILE, "/etc/opensm/partitions.conf",
           NULL),
    OPTION("no_partition_enforcement", EFFECT_OTHER, VALUE_BOOLEAN, "FALSE", NULL),
    OPTION("part_enforce", EFFECT_OTHER, VALUE_TEXT, "both", NULL),
    OPTION("keep_pkey_indexes", EFFECT_OTHER, VALUE_BOOLEAN, "TRUE", NULL),
    NUMBER("sm_assigned_guid", EFFECT_OTHER, "0", UINT8_MAX, NULL),

    /* Keys. */
    NUMBER("sm_key", EFFECT_KEYS, "1", UINT64_MAX, NULL),
    NUMBER("sa_key", EFFECT_KEYS, "1", UINT64_MAX, NULL),
    NUMBER("m_key", EFFECT_KEYS, "0", UINT64_MAX, NULL),
    NUMBER("cc_key", EFFECT_KEYS, "0", UINT64_MAX, "congestion_control"),
    NUMBER("m_key_protection_level", EFFECT_OTHER, "0", UINT8_MAX, NULL),
    NUMBER("m_key_lease_period", EFFECT_OTHER, "0", UINT16_MAX, NULL),
    OPTION("m_key_lookup", EFFECT_OTHER, VALUE_BOOLEAN, "TRUE", NULL),

    /* Routing. */
    OPTION("routing_engine", EFFECT_ROUTES, VALUE_TEXT, "minhop", NULL),
    OPTION("root_guid_file", EFFECT_ROUTES, VALUE_GUID_SET, NULL, NULL),
    OPTION("cn_guid_file", EFFECT_ROUTES, VALUE_GUID_SET, NULL, NULL),
    OPTION("io_guid_file", EFFECT_ROUTES, VALUE_GUID_SET, NULL, NULL),
    OPTION("ids_guid_file", EFFECT_ROUTES, VALUE_FILE, NULL, NULL),
    OPTION("guid_routing_order_file", EFFECT_ROUTES, VALUE_FILE, NULL, NULL),
    OPTION("port_prof_ignore_file", EFFECT_ROUTES, VALUE_FILE, NULL, NULL),
    OPTION("hop_weights_file", EFFECT_ROUTES, VALUE_FILE, NULL, NULL),
    OPTION("port_search_ordering_file", EFFECT_ROUTES, VALUE_FILE, NULL, NULL),
    OPTION("dimn_ports_file", EFFECT_ROUTES, VALUE_FILE, NULL, NULL),
    OPTION("lfts_file", EFFECT_ROUTES, VALUE_FILE, NULL, "file"),
    OPTION("lid_matrix_dump_file", EFFECT_ROUTES, VALUE_FILE, NULL, "file"),
    OPTION("torus_config", EFFECT_ROUTES, VALUE_FILE, "/etc/opensm/torus-2QoS.conf", "torus-2QoS"),
    OPTION("connect_roots", EFFECT_ROUTES, VALUE_BOOLEAN, "FALSE", NULL),
    OPTION("port_profile_switch_nodes", EFFECT_ROUTES, VALUE_BOOLEAN, "FALSE", NULL),
    OPTION("avoid_throttled_links", EFFECT_ROUTES, VALUE_BOOLEAN, "FALSE", NULL),
    OPTION("port_shifting", EFFECT_ROUTES, VALUE_BOOLEAN, "FALSE", NULL),
    OPTION("guid_routing_order_no_scatter", EFFECT_ROUTES, VALUE_BOOLEAN, "FALSE", NULL),
    NUMBER("scatter_ports", EFFECT_ROUTES, "0", UINT32_MAX, NULL),
    OPTION("quasi_ftree_indexing", EFFECT_ROUTES, VALUE_BOOLEAN, "FALSE", "ftree"),
    NUMBER("max_reverse_hops", EFFECT_ROUTES, "0", UINT16_MAX, "ftree"),
    OPTION("do_mesh_analysis", EFFECT_ROUTES, VALUE_BOOLEAN, "FALSE", "lash"),
    NUMBER("lash_start_vl", EFFECT_ROUTES, "0", UINT8_MAX, "lash"),
    NUMBER("nue_max_num_vls", EFFECT_ROUTES, "1", UINT8_MAX, "nue"),
    OPTION("nue_include_switches", EFFECT_ROUTES, VALUE_BOOLEAN, "FALSE", "nue"),
    OPTION("use_ucast_cache", EFFECT_OTHER, VALUE_BOOLEAN, "FALSE", NULL),

    /* Links and switches. */
    NUMBER("max_op_vls", EFFECT_OTHER, "5", UINT8_MAX, NULL),
    NUMBER("force_link_speed", EFFECT_OTHER, "15", UINT8_MAX, NULL),
    NUMBER("force_link_speed_ext", EFFECT_OTHER, "31", UINT8_MAX, NULL),
    NUMBER("force_link_width", EFFECT_OTHER, "255", UINT8_MAX, NULL),
    NUMBER("fdr10", EFFECT_OTHER, "1", UINT8_MAX, NULL),
    NUMBER("subnet_timeout", EFFECT_OTHER, "18", UINT8_MAX, NULL),
    NUMBER("packet_life_time", EFFECT_OTHER, "18", UINT8_MAX, NULL),
    NUMBER("vl_stall_count", EFFECT_OTHER, "7", UINT8_MAX, NULL),
    NUMBER("leaf_vl_stall_count", EFFECT_OTHER, "7", UINT8_MAX, NULL),
    NUMBER("head_of_queue_lifetime", EFFECT_OTHER, "18", UINT8_MAX, NULL),
    NUMBER("leaf_head_of_queue_lifetime", EFFECT_OTHER, "16", UINT8_MAX, NULL),
    NUMBER("local_phy_errors_threshold", EFFECT_OTHER, "8", UINT8_MAX, NULL),
    NUMBER("overrun_errors_threshold", EFFECT_OTHER, "8", UINT8_MAX, NULL),
    NUMBER("sm_sl", EFFECT_OTHER, "0", UINT8_MAX, NULL),
    OPTION("use_mfttop", EFFECT_OTHER, VALUE_BOOLEAN, "TRUE", NULL),
    OPTION("babbling_port_policy", EFFECT_OTHER, VALUE_BOOLEAN, "FALSE", NULL),

    /* Sweeps, multicast and the SA. */
    NUMBER("sweep_interval", EFFECT_OTHER, "10", UINT32_MAX, NULL),
    OPTION("sweep_on_trap", EFFECT_OTHER, VALUE_BOOLEAN, "TRUE", NULL),
    OPTION("force_heavy_sweep", EFFECT_OTHER, VALUE_BOOLEAN, "FALSE", NULL),
    OPTION("disable_multicast", EFFECT_OTHER, VALUE_BOOLEAN, "FALSE", NULL),
    OPTION("consolidate_ipv6_snm_req", EFFECT_OTHER, VALUE_BOOLEAN, "FALSE", NULL),
    OPTION("no_clients_rereg", EFFECT_OTHER, VALUE_BOOLEAN, "FALSE", NULL),
    OPTION("enable_quirks", EFFECT_OTHER, VALUE_BOOLEAN, "FALSE", NULL),
    OPTION("drop_event_subscriptions", EFFECT_OTHER, VALUE_BOOLEAN, "FALSE", NULL),
    OPTION("use_original_extended_sa_rates_only", EFFECT_OTHER, VALUE_BOOLEAN, "FALSE", NULL),
    OPTION("mcgroup_join_validation", EFFECT_OTHER, VALUE_BOOLEAN, "TRUE", NULL),
    OPTION("ipoib_mcgroup_creation_validation", EFFECT_OTHER, VALUE_BOOLEAN, "TRUE", NULL),
    OPTION("prefix_routes_file", EFFECT_OTHER, VALUE_TEXT, "/etc/opensm/prefix-routes.conf", NULL),

    /* Quality of service. */
    OPTION("qos", EFFECT_OTHER, VALUE_BOOLEAN, "FALSE", NULL),
    OPTION("qos_policy_file", EFFECT_OTHER, VALUE_FILE, "/etc/opensm/qos-policy.conf", "qos"),
    QOS_OPTIONS("qos"),
    QOS_OPTIONS("qos_ca"),
    QOS_OPTIONS("qos_sw0"),
    QOS_OPTIONS("qos_swe"),
    QOS_OPTIONS("qos_rtr"),

    /* Congestion control. */
    OPTION("congestion_control", EFFECT_OTHER, VALUE_BOOLEAN, "FALSE", NULL),
    NUMBER("cc_sw_cong_setting_control_map", EFFECT_OTHER, "0", UINT32_MAX, "congestion_control"),
    NUMBER("cc_sw_cong_setting_threshold", EFFECT_OTHER, "0", UINT32_MAX, "congestion_control"),
    NUMBER("cc_sw_cong_setting_packet_size", EFFECT_OTHER, "0", UINT32_MAX, "congestion_control"),
    NUMBER("cc_sw_cong_setting_credit_starvation_threshold", EFFECT_OTHER, "0", UINT32_MAX,
           "congestion_control"),
    NUMBER("cc_sw_cong_setting_marking_rate", EFFECT_OTHER, "0", UINT32_MAX, "congestion_control"),
    NUMBER("cc_ca_cong_setting_port_control", EFFECT_OTHER, "0", UINT16_MAX, "congestion_control"),
    NUMBER("cc_ca_cong_setting_control_map", EFFECT_OTHER, "0", UINT16_MAX, "congestion_control"),
    OPTION("cc_sw_cong_setting_victim_mask", EFFECT_OTHER, VALUE_TEXT, NULL, "congestion_control"),
    OPTION("cc_sw_cong_setting_credit_mask", EFFECT_OTHER, VALUE_TEXT, NULL, "congestion_control"),
    OPTION("cc_sw_cong_setting_credit_starvation_return_delay", EFFECT_OTHER, VALUE_TEXT, NULL,
           "congestion_control"),
    OPTION("cc_ca_cong_setting_ccti_timer", EFFECT_OTHER, VALUE_PER_SL, NULL, "congestion_control"),
    OPTION("cc_ca_cong_setting_ccti_increase", EFFECT_OTHER, VALUE_PER_SL, NULL,
           "congestion_control"),
    OPTION("cc_ca_cong_setting_trigger_threshold", EFFECT_OTHER, VALUE_PER_SL, NULL,
           "congestion_control"),
    OPTION("cc_ca_cong_setting_ccti_min", EFFECT_OTHER, VALUE_PER_SL, NULL, "congestion_control"),
    OPTION("cc_cct", EFFECT_OTHER, VALUE_TEXT, NULL, "congestion_control"),

    {0},
};

/* Each starts the names of options that concern only the SM's own process. */
static const char *const process_options[] = {"accum_log_file",
                                              "cc_max_outstanding_mads",
                                              "console",
                                              "daemon",
                                              "dump_",
                                              "event_",
                                              "exit_on_fatal",
                                              "force_log_flush",
                                              "fsync_",
                                              "log_",
                                              "long_transaction_",
                                              "max_msg_fifo_timeout",
                                              "max_smps_timeout",
                                              "max_wire_smps",
                                              "node_name_map_name",
                                              "per_module_logging",
                                              "perfmgr",
                                              "sa_db_",
                                              "single_thread",
                                              "sm_inactive",
                                              "suppress_sl2vl_",
                                              "transaction_",
                                              "use_optimized_slvl"};

static SmEffect effect_by_name(const char *name)
{
    static const char *const secrets[] = {"_key",   "key_",  "mkey", "seed",
                                          "secret", "passw", "token"};
    for (size_t i = 0; i < COUNT_OF(process_options); i++)
        if (starts_with(name, process_options[i]))
            return EFFECT_NONE;
    if (!strcmp(name, "guid"))
        return EFFECT_NONE;
    if (contains_any(name, secrets, COUNT_OF(secrets)) && !strstr(name, "pkey"))
        return EFFECT_KEYS;
    return EFFECT_OTHER;
}

SmOption sm_option(const char *name)
{
    for (const SmOption *option = sm_options; option->name; option++)
        if (!strcmp(option->name, name))
            return *option;
    return (SmOption){name, effect_by_name(name), .type = VALUE_TEXT};
}
