/* Declaring tests, and what every test may use. main.c runs them once per variant. */
#ifndef NBOR_TEST_HARNESS_H
#define NBOR_TEST_HARNESS_H

#include "random.h"
#include "scratch.h"

#include <nbor.h>

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* Kinds of variant, as bits. */
enum {
    ON_REFERENCE = 1,
    ON_CPU = 2,
    ON_GPU = 4,
    ON_FAST = ON_CPU | ON_GPU,
    ON_HOST = ON_REFERENCE | ON_CPU,
    ON_ALL = ON_REFERENCE | ON_FAST
};

typedef struct Variant {
    const char *name;
    int32_t backend;
    int32_t instruction_set;
    int32_t kind;
} Variant;

/* The one being tested. */
extern Variant variant;

/* For tests whose options name no method. */
extern int32_t suite_method;

typedef struct Test {
    const char *file;
    const char *name;
    void (*body)(Random *random);
    int32_t kinds;
    int32_t cases; /* 0: one, whatever the scale */
    struct Test *next;
} Test;

void register_test(Test *test);

/* A test whose body runs `cases` times at scale 1. Each case has its own seed, so it can be run
 * alone, and its runs and scratch memory are released after it. */
#define PROPERTY(kinds, cases, name)                                                               \
    static void name(Random *random);                                                              \
    __attribute__((constructor)) static void register_##name(void) {                               \
        static Test test = {__FILE__, #name, name, kinds, cases, NULL};                            \
        register_test(&test);                                                                      \
    }                                                                                              \
    static void name(__attribute__((unused)) Random *random)

#define TEST(kinds, name) PROPERTY(kinds, 0, name)

/* Fails the test, and says how to repeat the case. */
_Noreturn void fail_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

_Noreturn void skip_because(const char *reason);

/* Shown if the case fails later. It replaces the note before. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A stream for choices that the case's own stream must not depend on. */
Random *storage_random(void);

/* A file of the folder NBOR_SHARED_DIR as a string. Skips the test if the variable is not set. */
char *read_shared(const char *name);

void expect_status(const char *file, int line, nbor_status status, nbor_status expected,
                   const char *const *words);
void expect_equal(const char *file, int line, const char *text, int64_t value, int64_t expected);

#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define EXPECT(condition) ((condition) ? (void)0 : FAIL("expected %s", #condition))
#define EXPECT_EQUAL(value, expected) expect_equal(__FILE__, __LINE__, #value, value, expected)
#define OK(call) expect_status(__FILE__, __LINE__, call, NBOR_OK, NULL)

/* The call must give this status, and a message with each of the strings in it. */
#define REFUSED(call, status, ...)                                                                 \
    expect_status(__FILE__, __LINE__, call, status, (const char *const[]){__VA_ARGS__, NULL})
#define INVALID(call, ...) REFUSED(call, NBOR_INVALID_ARGUMENT, __VA_ARGS__)

#endif
