#include "fuzz.h"

#include "analysis/findings/waivers.h"
#include "io/load/site_file.h"

/* Each value is also read as a waiver. */
static void fuzz_site(const char *path, size_t count)
{
    (void)count;
    AUTO(site_file_free) SiteFile site = {0};
    AUTO(waivers_free) Waivers waivers = {0};
    Error error;
    site_file_read(path, &site, &error);
    ARRAY_EACH (const SiteSetting, setting, site.settings) {
        Waiver waiver = {.rule = rule_find("link-missing", &error)};
        if (setting->value && waiver_take_notes(setting->value, &waiver, &error))
            waivers_add(&waivers, waiver, setting->value, &error);
    }
}

FUZZ_TARGET("site", fuzz_site)
