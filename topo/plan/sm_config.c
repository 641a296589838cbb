#include "topo/plan/sm_config.h"

#include <string.h>

static SmSetting *find_setting(const SmConfig *config, const char *name)
{
    const uint32_t index = map_get(&config->by_name, hash_text(name));
    return index == NONE ? NULL : &config->settings.items[index];
}

void sm_config_set(SmConfig *config, const char *name, const char *value, uint32_t line)
{
    const uint32_t index = map_number(&config->by_name, hash_text(name));
    if (index >= config->settings.count)
        ARRAY_PUSH(config->settings, (SmSetting){.name = mem_copy_text(name)});
    SmSetting *setting = &config->settings.items[index];
    free(setting->value);
    setting->value = value ? text_printable(value) : NULL;
    setting->line = value ? line : 0;
}

void sm_config_free(SmConfig *config)
{
    ARRAY_EACH (SmSetting, setting, config->settings) {
        free(setting->name);
        free(setting->value);
    }
    ARRAY_FREE(config->settings);
    map_free(&config->by_name);
    free(config->file);
}

const char *sm_config_text(const SmConfig *config, const char *name)
{
    const SmSetting *setting = find_setting(config, name);
    return setting && setting->value ? setting->value : sm_option(name).fallback;
}

uint64_t sm_config_number(const SmConfig *config, const char *name)
{
    const char *text = sm_config_text(config, name);
    return text ? strtoull(text, NULL, 10) : 0;
}

bool sm_config_flag(const SmConfig *config, const char *name)
{
    const char *text = sm_config_text(config, name);
    return text && !strcmp(text, "TRUE");
}

uint32_t sm_config_line(const SmConfig *config, const char *name)
{
    const SmSetting *setting = find_setting(config, name);
    return setting ? setting->line : 0;
}

bool sm_config_uses(const SmConfig *config, const SmOption *option)
{
    return !option->only_with || sm_config_flag(config, option->only_with) ||
           strstr(sm_config_text(config, "routing_engine"), option->only_with);
}

Label sm_config_place(const SmConfig *config, const char *name)
{
    const uint32_t line = sm_config_line(config, name);
    return line ? label("%s:%u", config->file, line) : label("OpenSM's default");
}
