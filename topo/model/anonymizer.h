/* Replaces names, GUIDs and serial numbers. Everything passes through twice: the first time it is
 * only collected and stays as it is. Pseudonyms are then given by rank, so they keep the order of
 * what they replace and reveal nothing else. */
#pragma once

#include "base/error.h"

typedef struct Anonymizer Anonymizer;

Anonymizer *anonymizer_create(void);
void anonymizer_free_at(Anonymizer *const *anonymizer);
#define AUTO_ANONYMIZER AUTO(anonymizer_free_at)

/* Ends the first pass. */
void anonymizer_settle(Anonymizer *anonymizer);
/* Writes the mapping for the anonymized file `path`, readable by its owner alone. */
bool anonymizer_write_mapping(Anonymizer *anonymizer, const char *path, Error *error);
/* The caller frees it. */
char *anonymizer_mapping_path(const char *path);

/* These replace a text in place. With a NULL anonymizer, all three change nothing. */
void anonymize_name(Anonymizer *anonymizer, char *name, size_t size);
void anonymize_serial(Anonymizer *anonymizer, char *serial, size_t size);
uint64_t anonymize_guid(Anonymizer *anonymizer, uint64_t guid);
