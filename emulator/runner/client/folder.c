#include "emulator/runner/client/folder.h"

#include <string.h>

#include "emulator/core/bundle.h"
#include "emulator/core/text.h"

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool is_yaml(const char *name)
{
    const char *dot = strrchr(name, '.');

    return dot && (text_same(dot, ".yaml") || text_same(dot, ".yml"));
}

static bool is_a(GFileTest kind, const char *path)
{
    g_autofree char *resolved = path_resolve(path);

    return g_file_test(resolved, kind);
}

static void list(const char *folder, GPtrArray *files)
{
    g_autofree char *resolved = path_resolve(folder);
    g_autoptr(GDir) listing = g_dir_open(resolved, 0, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    const char *name = NULL;

    while (listing && (name = g_dir_read_name(listing))) {
        if (*name != '.') {
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
        }
    }
    g_ptr_array_sort(paths, by_name);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        const bool is_folder = is_a(G_FILE_TEST_IS_DIR, path);

        if (is_folder && !is_a(G_FILE_TEST_IS_SYMLINK, path)) {
            list(path, files);
        } else if (!is_folder && is_yaml(path)) {
            g_ptr_array_add(files, g_strdup(path));
        }
    }
}

GPtrArray *folder_list_yaml(const char *folder)
{
    GPtrArray *files = NULL;

    if (is_a(G_FILE_TEST_IS_DIR, folder)) {
        files = g_ptr_array_new_with_free_func(g_free);
        list(folder, files);
    }
    return files;
}
