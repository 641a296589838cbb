#include "base/memory.h"

#include <string.h>

__attribute__((weak)) _Noreturn void out_of_memory(void)
{
    abort();
}

static void *checked(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

void *mem_zeroed(size_t count, size_t size)
{
    return checked(calloc(MAX(count, 1), size));
}

void *mem_resize(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, MAX(count, 1), size));
}

char *mem_copy_text(const char *text)
{
    return checked(strdup(text));
}

void mem_free_at(const void *address_of_pointer)
{
    void *memory;
    memcpy(&memory, address_of_pointer, sizeof memory);
    free(memory);
}
