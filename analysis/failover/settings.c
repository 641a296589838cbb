/* Findings on the options in which a standby differs from the master. */
#include "analysis/failover/findings.h"

#include "topo/model/labels.h"

#include <string.h>

const Rule rule_failover_keys = {
    .name = "failover-keys",
    .is_fabric_wide = true,
    .is_hypothetical = true,
    .severity = SEVERITY_ERROR,
    .rank = 263,
    .meaning =
        "The SMs have different keys. With another SM_Key, each ignores the other and both "
        "become master. With another M_Key, the standby may be locked out of the ports. With "
        "another SA_Key, trusted SA clients are refused.",
    .remedy = "Give the standby the master's keys, and restart the standby.",
};

const Rule rule_failover_reroutes = {
    .name = "failover-reroutes",
    .is_fabric_wide = true,
    .is_hypothetical = true,
    .severity = SEVERITY_WARNING,
    .rank = 392,
    .meaning =
        "The standby routes differently from the master. A takeover may rewrite every table, "
        "and the new routes may be less balanced or have credit loops.",
    .remedy = "Give the standby the master's routing options and files, and restart the standby.",
};

const Rule rule_failover_settings = {
    .name = "failover-settings",
    .is_fabric_wide = true,
    .is_hypothetical = true,
    .severity = SEVERITY_WARNING,
    .rank = 393,
    .meaning =
        "The standby differs from the master in an option that it applies to the fabric, such "
        "as QoS or the number of VLs. To change a link's VLs, an SM takes the link down.",
    .remedy = "Give the standby the master's value, and restart the standby.",
};

typedef struct {
    SmOption option;
    SmRef master, standby;
    const SmFile *files[2]; /* the standby's and the master's, if their contents differ */
} OtherSetting;

static Label value_label(const SmConfig *config, const char *name)
{
    const char *value = sm_config_text(config, name);
    return value ? label("%.100s (%s)", value, sm_config_place(config, name).text)
                 : label("not set");
}

static DESCRIBE(describe_setting)
{
    const OtherSetting *setting = finding->details;
    const SmConfig *own = &setting->standby.files->config, *theirs = &setting->master.files->config;
    const char *name = setting->option.name, *standby = owner_name(fabric, port),
               *master = owner_name(fabric, setting->master.port);
    if (setting->option.effect == EFFECT_KEYS)
        text_add(text, "%s differs between %s (%s) and %s (%s)", name, standby,
                 sm_config_place(own, name).text, master, sm_config_place(theirs, name).text);
    else if (setting->files[0] && setting->files[1])
        text_add(text, "the contents of %s differ between %s (%s) and %s (%s)", name, standby,
                 setting->files[0]->path, master, setting->files[1]->path);
    else
        text_add(text, "%s is %s on %s, and %s on %s", name, value_label(own, name).text, standby,
                 value_label(theirs, name).text, master);
}

/* No file and an empty one are the same to OpenSM. */
static bool files_differ(const SmFile *a, const SmFile *b)
{
    return !(a && a->is_missing) && !(b && b->is_missing) &&
           (a ? a->digest : 0) != (b ? b->digest : 0);
}

static bool texts_differ(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) != 0 : a != b;
}

static void compare_option(const Takeover *takeover, SmRef master, const SmOption *option,
                           Audit *audit)
{
    static const Rule *const rules[] = {[EFFECT_KEYS] = &rule_failover_keys,
                                        [EFFECT_ROUTES] = &rule_failover_reroutes,
                                        [EFFECT_OTHER] = &rule_failover_settings};
    const SmFiles *own = takeover->standby.files, *theirs = master.files;
    /* If only one of them uses it, the option that makes it so is reported instead. */
    if (!rules[option->effect] || !sm_config_uses(&own->config, option) ||
        !sm_config_uses(&theirs->config, option))
        return;
    const OtherSetting setting = {*option,
                                  master,
                                  takeover->standby,
                                  {sm_file_for(own, option), sm_file_for(theirs, option)}};
    if (setting.files[0] || setting.files[1]
            ? files_differ(setting.files[0], setting.files[1])
            : texts_differ(sm_config_text(&own->config, option->name),
                           sm_config_text(&theirs->config, option->name)))
        WITH_DETAILS(
            takeover_finding_add(audit, rules[option->effect], takeover, NULL, describe_setting),
            setting)
            ->line = sm_config_line(&own->config, option->name);
}

static void compare_configs(const Takeover *takeover, SmRef master, Audit *audit)
{
    AUTO(map_free) Map seen = {0};
    for (const SmOption *option = sm_options; option->name; option++) {
        map_tally(&seen, hash_text(option->name));
        compare_option(takeover, master, option, audit);
    }
    const SmConfig *const configs[] = {&takeover->standby.files->config, &master.files->config};
    for (size_t i = 0; i < COUNT_OF(configs); i++) {
        ARRAY_EACH (const SmSetting, setting, configs[i]->settings) {
            const SmOption option = sm_option(setting->name);
            if (map_tally(&seen, hash_text(setting->name)) == 1)
                compare_option(takeover, master, &option, audit);
        }
    }
}

static DESCRIBE(describe_fewer_vls)
{
    const SmConfig *config = *(const SmConfig *const *)finding->details;
    text_add(text, "%s would go down and come back with %s: %s has max_op_vls %s",
             counted(finding->count, "link").text,
             counted(vl_count((unsigned)sm_config_number(config, "max_op_vls")), "VL").text,
             owner_name(fabric, port), value_label(config, "max_op_vls").text);
}

/* The fabric shows this one without the master's files. */
static void compare_vls(const Takeover *takeover, Audit *audit)
{
    const Fabric *fabric = audit->fabric;
    const SmConfig *const config[] = {&takeover->standby.files->config};
    const uint64_t most = sm_config_number(*config, "max_op_vls");
    AUTO_FREE Indices links = {0};
    PORTS_EACH (port, fabric, fabric->links)
        if (most && port->state == STATE_ACTIVE && port->vls_code > most)
            ARRAY_PUSH(links, port->peer);
    if (links.count)
        WITH_DETAILS(takeover_finding_add(audit, &rule_failover_settings, takeover, &links,
                                          describe_fewer_vls),
                     config)
            ->line = sm_config_line(*config, "max_op_vls");
}

void report_other_settings(const Takeover *takeover, SmRef master, Audit *audit)
{
    if (master.files) {
        compare_configs(takeover, master, audit);
        return;
    }
    compare_vls(takeover, audit);
    if (takeover->is_next)
        strings_add(&audit->remarks,
                    "Routing, QoS and keys were not compared: that needs the master's files too%s.",
                    master.port
                        ? label(" (--sm-files %s=DIR)", owner_name(audit->fabric, master.port)).text
                        : "");
}
