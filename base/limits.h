/* Bounds on everything that comes from outside, set above any real fabric. See docs/limits.md. */
#pragma once

#define MIB (1024ULL * 1024)

#define LIMIT_DUMP_BYTES (4096 * MIB) /* also after decompression */
#define LIMIT_SNAPSHOT_BYTES (1024 * MIB)
#define LIMIT_CONFIG_BYTES (16 * MIB)
#define LIMIT_JOURNAL_BYTES (1024 * MIB)
#define LIMIT_LINE_BYTES 65536
#define LIMIT_OTHER_LINES 8000000 /* lines of a dump that are not table entries */
#define LIMIT_BAD_LINES 1000

#define LIMIT_CAPTURE_TRIES 4000000
#define LIMIT_NODES 131072
#define LIMIT_PORTS 2097152
#define LIMIT_TABLE_BYTES (512 * MIB)
#define LIMIT_MULTICAST_ENTRIES 33554432
#define LIMIT_NAME_BYTES 255

#define LIMIT_PATTERN_BYTES 1024
#define LIMIT_REGEX_SIZE 1024 /* atoms, once repeats are written out */
#define LIMIT_SELECTORS 65536 /* in one plan */
#define LIMIT_REGEXES 256
#define LIMIT_CLASSES 1024
