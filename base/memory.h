/* Allocation that never returns NULL. All input is bounded (limits.h); running out is fatal. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for sort functions. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
#define NEW(type, count) ((type *)mem_zeroed((count), sizeof(type)))

void *mem_zeroed(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *mem_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *mem_copy_text(const char *text) __attribute__((returns_nonnull));

/* Before a declaration: calls the function with the variable's address when it goes out of scope.
 * The variable needs an initializer. AUTO_FREE is for a pointer to plain memory, or an ARRAY. */
#define AUTO(function) __attribute__((cleanup(function), unused))
#define AUTO_FREE AUTO(mem_free_at)
void mem_free_at(const void *address_of_pointer);

/* Aborts. A program defines its own to say something first. */
_Noreturn void out_of_memory(void);
