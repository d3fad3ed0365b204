#include "scratch.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef union Header {
    union Header *previous;
    max_align_t alignment;
} Header;

static Header *newest;

void *scratch_bytes(int64_t bytes) {
    Header *header = calloc(1, sizeof(Header) + (size_t)bytes);
    if (!header) {
        perror("test memory");
        abort();
    }
    header->previous = newest;
    newest = header;
    return header + 1;
}

void *scratch_copy(const void *source, int64_t bytes) {
    return source ? memcpy(scratch_bytes(bytes), source, (size_t)bytes) : NULL;
}

void scratch_release(void) {
    while (newest) {
        Header *previous = newest->previous;
        free(newest);
        newest = previous;
    }
}
