/* Finding numbers and pieces of text in a message of OpenSM. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* What follows the words, or an empty text. */
const char *field_after(const char *text, const char *words);
/* At most `length` bytes, and as many as fit. */
void field_copy(char *to, size_t size, const char *from, size_t length);

/* Each gives 0 unless such a value begins at `at`. */
uint16_t field_lid(const char *at);
uint8_t field_port(const char *at);
uint64_t field_guid(const char *at);
uint64_t field_guid_in_gid(const char *at);

/* The first hexadecimal number that is called a GUID, a port, a node or a switch; or an empty text.
 */
const char *field_find_guid(const char *text);
