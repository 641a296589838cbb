/* The recorder's hold on its directory: the lock, the journal and the snapshots' files. */
#pragma once

#include "io/journal/recording.h"

typedef struct {
    char *directory;
    int lock_fd, journal_fd;
} Store;

/* Creates the directory if need be, and adds to `past` the events of earlier recorders. */
bool store_open(Store *store, const char *directory, Timeline *past, Error *error);
void store_close(Store *store);

/* Whether the lock and the journal that it holds are still those in the directory. */
bool store_is_in_place(const Store *store);
/* Takes hold again, after someone has deleted or moved them. */
bool store_renew(Store *store, Error *error);

/* If this fails, the journal is as it was. */
bool store_append(Store *store, const Text *lines, Error *error);
uint64_t store_journal_bytes(const Store *store);
/* Rewrites the journal without its least important events. */
bool store_shorten_journal(Store *store, uint64_t limit, Error *error);
/* Leaves a sign of life, from which a successor knows how long the gap was. */
void store_touch(const Store *store);
void store_remove(const Store *store, const char *name);
