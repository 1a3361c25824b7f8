#include "emulator/image/dump_names.h"

#include <string.h>

#include "emulator/util/text.h"

/* The last `depth` parts of an absolute path, or all that it has. */
static const char *tail(const char *path, uint32_t depth)
{
    const char *start = path + strlen(path);

    while (depth-- > 0 && start > path) {
        start = memrchr(path, '/', (size_t)(start - path));
    }
    return start[1] ? start + 1 : start;
}

static bool tails_differ(char *const *paths, uint32_t depth)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);

    for (; *paths; paths++) {
        const char *owner = g_hash_table_lookup(owners, tail(*paths, depth));

        if (owner && !g_str_equal(owner, *paths)) {
            return false;
        }
        g_hash_table_insert(owners, (char *)tail(*paths, depth), *paths);
    }
    return true;
}

/* Such as 25C, -15C, N15 or 3.3V, which says how a chip was measured, and not which. */
static bool names_condition(const char *name)
{
    return g_regex_match_simple("^([-+nm]?[0-9]+([.,][0-9]+)?[ _]?((°|deg)?C|m?V)|N[0-9]{1,2})$",
                                name, G_REGEX_CASELESS, 0);
}

char **dump_device_names(const char *const *paths)
{
    const guint count = g_strv_length((char **)paths);
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(GStrv) whole = g_new0(char *, count + 1);
    char **names = g_new0(char *, count + 1);
    uint32_t depth = 1;

    for (guint i = 0; i < count; i++) {
        whole[i] = g_canonicalize_filename(paths[i], NULL);
    }
    while (!tails_differ(whole, depth)) {
        depth++;
    }
    for (guint i = 0; i < count; i++) {
        g_autofree char *last = text_shown(tail(whole[i], 1));
        g_autofree char *name = text_shown(tail(whole[i], MAX(depth, 1U + names_condition(last))));
        const guint use = GPOINTER_TO_UINT(g_hash_table_lookup(uses, whole[i])) + 1;

        g_hash_table_insert(uses, whole[i], GUINT_TO_POINTER(use));
        names[i] = use > 1 ? g_strdup_printf("%s (%u)", name, use) : g_strdup(name);
    }
    return names;
}
