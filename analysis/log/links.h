/* Counts how often each link changed state, and names its cable as far as the fabrics allow. */
#pragma once

#include "analysis/log/event_builder.h"

/* A switch: by its GUID or, if that is 0, by its LID alone. */
typedef struct {
    uint64_t guid;
    uint16_t lid;
    uint8_t port; /* 0 if unknown */
} LinkEnd;

typedef struct {
    LinkEnd near, far; /* far is zeroed if no other switch reported it */
    const char *source;
    Millis first, last;
    uint64_t changes;
    uint64_t one_sided;   /* of those, how many only one of the two switches reported */
    uint64_t drops;       /* how many are known to have been losses of the link */
    const KeptFact *line; /* the last that named its port; or NULL */
    uint64_t key;
} LinkEpisode;

/* Zeroed but for the event builder, it knows no link. */
typedef struct {
    EventBuilder *builder;
    Map latest, totals; /* by link: its last episode, and its changes in all of them */
    ARRAY(LinkEpisode) episodes;
} Links;

static inline uint64_t link_end_key(LinkEnd end)
{
    return end.guid ? end.guid : end.lid;
}

/* `line` is NULL for a trap. */
void links_count(Links *links, LinkEnd near, LinkEnd far, Millis time, const char *source,
                 const KeptFact *line);
/* Emits them all, and frees them. */
void links_finish(Links *links);
