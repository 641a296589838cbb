/* A row of the command line. The same row drives the parser, --help and completion. */
#pragma once

#include "analysis/audit/audit.h"
#include "analysis/table/query.h"
#include "mad/engine/engine.h"
#include "report/output/output.h"
#include "topo/event/timeline.h"

/* What several actions share. The rest is in each action's own state. */
typedef struct {
    Paths load;
    const char *replay, *capture;
    bool anonymize;
    const char *device;
    uint8_t port;
    bool has_port, has_timeout, has_m_key; /* the command line overrides ibdiag.conf */
    EngineOptions engine;
    Parts with, left_out;
    Millis interval, sample; /* 0 if not given */
    Window window;
    bool has_window;

    /* What to audit. */
    Areas named_areas; /* by name, or by an option of their own: these must be in the source */
    Areas other_areas; /* by a bare --check or by "all": these are skipped if they are not */
    bool strict;
    Waivers waivers;
    double ber_limit; /* 0 if not given */

    Paths area_paths[AREA_COUNT];
    const char *diff, *name_map, *threshold_file, *config;

    const char *site;                  /* as --site gives it */
    const char *site_name, *site_path; /* printable; NULL if no site file is in use */
    uint32_t site_lines[AREA_COUNT];   /* where that names an area's input; otherwise 0 */

    TableQuery query;          /* for the actions with ACTION_QUERIES */
    const char *export_format; /* NULL without --export */
    const Format *format;
    bool verbose, help, version;
    const char *complete;
} Options;

/* The headings of --help. An option among the actions asks for the action that it belongs to. */
typedef enum {
    SECTION_SOURCE,
    SECTION_ACTIONS,
    SECTION_REPORTS,
    SECTION_LISTS,
    SECTION_SCANNING,
    SECTION_RECORDING,
    SECTION_OTHER,
    SECTION_COUNT,
} Section;

typedef ARRAY(const char *) Choices;

/* `field` is the row's offset within the action's state or, for a row of no action, the Options. */
typedef bool Setter(Options *options, char *value, void *field, Error *error);

/* The setters share one signature, and each uses only a part of it. */
#define SETTER(name)                                                                               \
    bool name(Options *options __attribute__((unused)),                                            \
              char *value __attribute__((unused)), /* NOLINT(readability-non-const-parameter) */   \
              void *field __attribute__((unused)), Error *error __attribute__((unused)))

typedef struct {
    const char *name;
    char letter;
    const char *argument; /* NULL if it takes none; in brackets if it is optional */
    Section section;
    Setter *set;
    size_t field;
    const char *help;                  /* "{}" stands for the choices */
    void (*choices)(Choices *choices); /* adds the words that it takes; may be NULL */
} Option;

Setter set_flag;      /* a bool */
Setter set_text;      /* a const char *, which may be given once */
Setter set_seconds;   /* Millis */
Setter add_area_path; /* an element of Options.area_paths */

/* Whether the fabric is the one at this host, and not a file. */
static inline bool source_is_live(const Options *options)
{
    return !options->load.count && !options->replay;
}

/* "compute (/etc/fabscan/compute.conf)". */
Label site_label(const Options *options);

bool read_bounded(const char *value, uint64_t least, uint64_t most, uint32_t *number, Error *error);
/* Finds the word among the choices, or fails with a suggestion. */
bool choose(const char *kind, const char *word, void (*list)(Choices *), size_t *index,
            Error *error);
