/* CMocka, with tests that list themselves. Each runs in a folder of its own. */
#ifndef TESTS_SUPPORT_TESTING_H
#define TESTS_SUPPORT_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <glib.h>

/* The sanitizers slow a test down severalfold, so under them the longest do a share of their cases.
 */
#ifdef __SANITIZE_ADDRESS__
enum { IS_SANITIZED = true };
#else
enum { IS_SANITIZED = false };
#endif

void testing_add(const char *name, CMUnitTestFunction test);

#define TEST(name)                                                                                 \
    static void name(void **state);                                                                \
    __attribute__((constructor)) static void add_##name(void)                                      \
    {                                                                                              \
        testing_add(#name, name);                                                                  \
    }                                                                                              \
    static void name(G_GNUC_UNUSED void **state)

/* Returns `data`, and frees it when the test ends. */
void *scratch(void *data, GDestroyNotify destroy);
char *text_of(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The test's one generator, which gives the same numbers in every run. */
GRand *test_random(void);

void write_bytes(const char *path, const void *bytes, size_t size);
void write_file(const char *path, const char *text);
char *read_file(const char *path, size_t *size);

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);
void check_between(double value, double low, double high, const char *file, int line);

#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
#define assert_between(value, low, high) check_between(value, low, high, __FILE__, __LINE__)

/* The message of an error that must be there; it clears the error. */
const char *message_of(GError **error);

#endif
