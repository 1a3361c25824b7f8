/* The short runs: each target's seeds, and the same mutations of them every time. */
#include "tests/fuzz/targets.h"
#include "tests/support/program.h"

static guint below(GRand *random, size_t limit)
{
    return limit ? g_rand_int(random) % (guint)limit : 0;
}

static void mutate(GRand *random, GArray *input, GBytes *other)
{
    static const uint8_t telling[] = {0, 1, 0x7f, 0x80, 0xff, '9', '-', '\n', ' ', ',', '[', '\''};
    const guint at = below(random, input->len);
    const guint from = below(random, g_bytes_get_size(other));
    const guint span = 1 + below(random, 1U << below(random, 9));

    switch (input->len ? below(random, 4) : 3) {
    case 0:
        input->data[at] = (char)(input->data[at] ^ 1 << below(random, 8));
        break;
    case 1:
        input->data[at] = (char)telling[below(random, sizeof telling)];
        break;
    case 2:
        g_array_remove_range(input, at, MIN(span, input->len - at));
        break;
    default:
        g_array_insert_vals(input, at, (const char *)g_bytes_get_data(other, NULL) + from,
                            (guint)MIN(span, g_bytes_get_size(other) - from));
    }
}

static void run(const char *name, FuzzTarget *target, uint32_t mutations)
{
    g_auto(GStrv) paths =
        g_strsplit(output_of("'" SOURCE_FOLDER
                             "/tests/fuzz/make-seeds' %s seeds >&2 && LC_ALL=C ls -d seeds/*",
                             name),
                   "\n", -1);
    g_autoptr(GPtrArray) seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    GRand *random = test_random();

    for (char **path = paths; **path; path++) {
        size_t size = 0;
        const char *bytes = read_file(*path, &size);

        g_ptr_array_add(seeds, g_bytes_new(bytes, size));
        target((const uint8_t *)bytes, size);
    }
    assert_true(seeds->len >= 3);
    for (uint32_t i = 0; i < mutations; i++) {
        GBytes *seed = seeds->pdata[i % seeds->len];
        g_autoptr(GArray) input = g_array_new(FALSE, FALSE, 1);
        g_autofree uint8_t *exact = NULL;

        g_array_append_vals(input, g_bytes_get_data(seed, NULL), (guint)g_bytes_get_size(seed));
        for (guint changes = 1 + below(random, 4); changes > 0; changes--) {
            mutate(random, input, seeds->pdata[below(random, seeds->len)]);
        }
        exact = g_memdup2(input->data, input->len); /* so that a read past its end shows */
        target(exact ? exact : (const uint8_t *)"", input->len);
    }
}

#define FUZZ(name, mutations)                                                                      \
    TEST(name)                                                                                     \
    {                                                                                              \
        run(#name, fuzz_##name, mutations);                                                        \
    }

FUZZ(image, 400)
FUZZ(dump, 1000)
FUZZ(scenario, 1000)
FUZZ(expression, 5000)
FUZZ(settings, 1000)
FUZZ(board, 600)
FUZZ(files, 100)
FUZZ(series, 200)
FUZZ(state, 200)
FUZZ(results, 1000)
FUZZ(gdb, 200)
FUZZ(atecc, 300)
FUZZ(registers, 200)
FUZZ(slaves, 200)
FUZZ(parts, 600)
FUZZ(usb, 2000)
FUZZ(replies, 50)
FUZZ(radio, 60)
FUZZ(can, 200)
FUZZ(fat, 500)
FUZZ(guest, 200)
