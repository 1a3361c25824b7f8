#include "emulator/util/bundle.h"

#include <dlfcn.h>
#include <glib.h>
#include <link.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The folder of the file that this code is in: the shared library, or else the program. */
static char *own_folder(void)
{
    static const char within = 0;
    struct link_map *file = NULL;
    Dl_info ignored;
    const bool is_library =
        dladdr1(&within, &ignored, (void **)&file, RTLD_DL_LINKMAP) && *file->l_name;
    g_autofree char *path = realpath(is_library ? file->l_name : "/proc/self/exe", NULL);

    return g_path_get_dirname(path ? path : "/");
}

/* From where the code is, so that an installation can be moved. */
static void *find_bundle(G_GNUC_UNUSED void *unused)
{
    /* From the bundle itself; from bin/ or lib/; from lib/ARCHITECTURE/. */
    static const char *const candidates[] = {".", "../lib/coldcell", "../../lib/coldcell"};
    const char *chosen = g_getenv("COLDCELL_BUNDLE");
    g_autofree char *start = own_folder();

    for (size_t i = 0; !chosen && i < G_N_ELEMENTS(candidates); i++) {
        g_autofree char *folder = g_canonicalize_filename(candidates[i], start);
        g_autofree char *mark = g_build_filename(folder, "coldcell-worker-qemu-arm", NULL);

        if (g_file_test(mark, G_FILE_TEST_EXISTS)) {
            return g_steal_pointer(&folder);
        }
    }
    return chosen ? g_canonicalize_filename(chosen, NULL)
                  : g_canonicalize_filename(candidates[1], start);
}

const char *bundle_folder(void)
{
    static GOnce once = G_ONCE_INIT;

    return g_once(&once, find_bundle, NULL);
}

static bool is_absolute(const char *name)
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
    return !folder || is_absolute(name) || strcmp(folder, ".") == 0
               ? g_strdup(name)
               : g_build_filename(folder, name, NULL);
}

char *path_beside(const char *file, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(file);

    return path_from(folder, name);
}

char *path_absolute(const char *folder, const char *name)
{
    g_autofree char *path = path_from(folder, name);

    return is_absolute(path) ? g_strdup(path) : g_canonicalize_filename(path, NULL);
}
