#include "tests/support/testing.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_TESTS = 256 };

typedef struct {
    void *data;
    GDestroyNotify destroy;
} Scratch;

static struct CMUnitTest tests[MOST_TESTS];
static size_t test_count;
static GArray *scratches;
static char *folder;
static GRand *generator;

void *scratch(void *data, GDestroyNotify destroy)
{
    if (data) {
        g_array_append_vals(scratches, &(Scratch){data, destroy}, 1);
    }
    return data;
}

char *text_of(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;

    va_start(arguments, format);
    text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return scratch(text, g_free);
}

GRand *test_random(void)
{
    return generator;
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");

    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void write_file(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

char *read_file(const char *path, size_t *size)
{
    char *contents = NULL;

    assert_true(g_file_get_contents(path, &contents, size, NULL));
    return scratch(contents, g_free);
}

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if ((strstr(text, part) != NULL) != wanted) {
        _assert_true(false, text_of("'%s' is %sin: %.800s", part, wanted ? "not " : "", text), file,
                     line);
    }
}

void check_between(double value, double low, double high, const char *file, int line)
{
    if (!(value >= low && value <= high)) {
        _assert_true(false, text_of("%g is not from %g to %g", value, low, high), file, line);
    }
}

const char *message_of(GError **error)
{
    const char *message = *error ? text_of("%s", (*error)->message) : NULL;

    assert_non_null(message);
    g_clear_error(error);
    return message;
}

static int set_up(G_GNUC_UNUSED void **state)
{
    static const char *const guests[] = {
        "probe.elf",    "probe.hex",      "probe.srec",          "probe.bin",
        "probe-m4.elf", "probe-at-0.elf", "probe-large-ram.elf", "probe-stripped.elf",
        "rtt.elf",      "foreign.elf",    "layered.elf"};
    int failed = 0;

    scratches = g_array_new(FALSE, FALSE, sizeof(Scratch));
    generator = scratch(g_rand_new_with_seed(1), (GDestroyNotify)g_rand_free);
    folder = g_dir_make_tmp("coldcell-test-XXXXXX", NULL);
    failed = chdir(folder) || symlink(BUILD_FOLDER "/guest/m3-seeds.elf", "seeds.elf");
    for (size_t i = 0; i < G_N_ELEMENTS(guests); i++) {
        failed |= symlink(text_of(BUILD_FOLDER "/tests/guests/%s", guests[i]), guests[i]);
    }
    return failed;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

static int tear_down(G_GNUC_UNUSED void **state)
{
    int failed = 0;

    for (guint i = scratches->len; i-- > 0;) {
        const Scratch *item = &g_array_index(scratches, Scratch, i);

        item->destroy(item->data);
    }
    g_array_unref(scratches);
    failed = chdir("/") || nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    g_free(folder);
    return failed;
}

void testing_add(const char *name, CMUnitTestFunction test)
{
    g_assert(test_count < MOST_TESTS);
    tests[test_count++] = (struct CMUnitTest){name, test, set_up, tear_down, NULL};
}

/* An argument is a pattern that picks tests by name. */
int main(int count, char **words)
{
    g_setenv("COLDCELL_BUNDLE", BUILD_FOLDER, TRUE);
    if (count > 1) {
        cmocka_set_test_filter(words[1]);
    }
    return _cmocka_run_group_tests(words[0], tests, test_count, NULL, NULL) != 0;
}
