#include "harness.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void expect_status(const char *file, int line, nbor_status status, nbor_status expected,
                   const char *const *words) {
    const char *message = status == NBOR_OK ? "no error" : nbor_last_error();
    if (status != expected)
        fail_at(file, line, "status %d, expected %d: %s", status, expected, message);
    for (; words && *words; words++)
        if (!strstr(message, *words))
            fail_at(file, line, "\"%s\" is not in the message: %s", *words, message);
}

void expect_equal(const char *file, int line, const char *text, int64_t value, int64_t expected) {
    if (value != expected)
        fail_at(file, line, "%s is %" PRId64 ", expected %" PRId64, text, value, expected);
}

char *read_shared(const char *name) {
    const char *folder = getenv("NBOR_SHARED_DIR");
    if (!folder || !*folder)
        skip_because("NBOR_SHARED_DIR is not set");
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    struct stat about;
    FILE *file = stat(path, &about) == 0 ? fopen(path, "rb") : NULL;
    if (!file)
        FAIL("cannot open %s", path);
    char *text = SCRATCH(char, about.st_size + 1);
    const size_t bytes = fread(text, 1, (size_t)about.st_size, file);
    (void)fclose(file);
    EXPECT_EQUAL((int64_t)bytes, about.st_size);
    return text;
}
