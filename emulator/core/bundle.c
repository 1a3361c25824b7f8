#include "emulator/core/bundle.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

static bool is_bundle(const char *folder)
{
    g_autofree char *mark = g_build_filename(folder, "scenarios", "threats", NULL);
    g_autofree char *worker = g_build_filename(folder, "coldcell-worker-qemu-arm", NULL);

    return g_file_test(mark, G_FILE_TEST_IS_DIR) && g_file_test(worker, G_FILE_TEST_EXISTS);
}

/* By the program, so that an installation can be moved; else where the library was told. */
static void *find_bundle(G_GNUC_UNUSED void *unused)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *beside = g_path_get_dirname(program ? program : "/");
    g_autofree char *under_prefix = g_canonicalize_filename("../lib/coldcell", beside);
    const char *const folders[] = {beside, under_prefix, BUILT_BUNDLE};

    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        if (is_bundle(folders[i])) {
            return g_strdup(folders[i]);
        }
    }
    return g_strdup(INSTALLED_BUNDLE);
}

const char *bundle_folder(void)
{
    static GOnce once = G_ONCE_INIT;

    return g_once(&once, find_bundle, NULL);
}

static bool is_anchored(const char *name)
{
    return g_path_is_absolute(name) || g_str_has_prefix(name, BUNDLED);
}

char *path_resolve(const char *name)
{
    return g_str_has_prefix(name, BUNDLED)
               ? g_build_filename(bundle_folder(), name + strlen(BUNDLED), NULL)
               : g_strdup(name);
}

char *path_from(const char *folder, const char *name)
{
    return !folder || is_anchored(name) || strcmp(folder, ".") == 0
               ? g_strdup(name)
               : g_build_filename(folder, name, NULL);
}

char *path_beside(const char *file, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(file);

    return path_from(folder, name);
}

char *path_anchored(const char *name)
{
    return is_anchored(name) ? g_strdup(name) : g_canonicalize_filename(name, NULL);
}
