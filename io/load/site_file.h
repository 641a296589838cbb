/* A site file: what one fabric's commands share, as "key = value" lines. src/site.c gives the keys
 * their meaning. */
#pragma once

#include "base/error.h"

#define LIMIT_SITE_SETTINGS 65536

typedef struct {
    char *key;   /* in lower case */
    char *value; /* NULL if the line has only a key */
    uint32_t line;
} SiteSetting;

typedef struct {
    char *path;
    char *directory; /* where its relative paths start */
    ARRAY(SiteSetting) settings;
} SiteFile;

/* Where sites are kept by name: /etc/fabscan, or FABSCAN_SITE_DIR. */
const char *site_directory(void);
/* The file that a name, a file or a directory stands for. It may not exist. The caller frees it. */
char *site_file_path(const char *name);
/* The caller frees the result in either case. */
bool site_file_read(const char *path, SiteFile *site, Error *error);
void site_file_free(SiteFile *site);
/* The name of a site that gives none: that of its file or, for a site.conf, of its directory. */
Label site_default_name(const char *path);
