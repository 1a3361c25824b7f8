#include "emulator/client/folder.h"

#include <errno.h>
#include <string.h>

#include "emulator/util/bundle.h"
#include "emulator/util/document.h"
#include "emulator/util/file_identity.h"
#include "emulator/util/text.h"

typedef struct {
    GPtrArray *files;
    GHashTable *searched; /* folders, by identity */
    bool follows_links;
} Search;

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool is_yaml(const char *name)
{
    const char *dot = strrchr(name, '.');

    return dot && (text_same(dot, ".yaml") || text_same(dot, ".yml"));
}

/* Editors, file managers and CI services keep hidden files that only have such a name. */
static bool is_scenario(const char *path)
{
    g_autofree char *text = document_read_text(path, "a scenario", NULL);
    g_autoptr(Document) document = text ? document_parse(path, text, NULL) : NULL;

    return document && node_find(document->root, "coldcell") && node_find(document->root, "steps");
}

static void search_folder(Search *search, const char *folder, const struct stat *status,
                          bool is_hidden);

static void search_entry(Search *search, const char *folder, const char *name, bool is_hidden)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *resolved = path_resolve(path);
    struct stat status;
    bool is_listed = false;

    if (stat(resolved, &status) != 0) {
        /* A broken link with no suffix may have led to a folder. */
        is_listed = !is_hidden && (errno != ENOENT || is_yaml(name) || !strchr(name, '.'));
    } else if (!S_ISDIR(status.st_mode)) {
        is_listed = is_yaml(name) && (!is_hidden || (S_ISREG(status.st_mode) && is_scenario(path)));
    } else if (search->follows_links || !g_file_test(resolved, G_FILE_TEST_IS_SYMLINK)) {
        search_folder(search, path, &status, is_hidden);
    } else {
        is_listed = !is_hidden;
    }
    if (is_listed) {
        g_ptr_array_add(search->files, g_steal_pointer(&path));
    }
}

static GPtrArray *names_in(const char *folder)
{
    g_autofree char *resolved = path_resolve(folder);
    g_autoptr(GDir) listing = g_dir_open(resolved, 0, NULL);
    GPtrArray *names = listing ? g_ptr_array_new_with_free_func(g_free) : NULL;

    if (listing) {
        for (const char *name = NULL; (name = g_dir_read_name(listing));) {
            g_ptr_array_add(names, g_strdup(name));
        }
        g_ptr_array_sort(names, by_name);
    }
    return names;
}

static void search_folder(Search *search, const char *folder, const struct stat *status,
                          bool is_hidden)
{
    g_autofree char *identity = file_identity(status);
    g_autoptr(GPtrArray) names = NULL;

    /* A hidden name must not keep a folder from being searched in full under another. */
    if (g_hash_table_contains(search->searched, identity) ||
        !g_hash_table_add(search->searched, g_strconcat(is_hidden ? "." : "", identity, NULL))) {
        return;
    }
    names = names_in(folder);
    if (!names && !is_hidden) {
        g_ptr_array_add(search->files, g_strdup(folder));
    }
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];

        search_entry(search, folder, name, is_hidden || *name == '.');
    }
}

static GPtrArray *list(const char *folder, bool follows_links)
{
    g_autofree char *resolved = path_resolve(folder);
    g_autoptr(GHashTable) searched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Search search = {NULL, searched, follows_links};
    struct stat status;

    if (stat(resolved, &status) == 0 && S_ISDIR(status.st_mode)) {
        search.files = g_ptr_array_new_with_free_func(g_free);
        search_folder(&search, folder, &status, false);
    }
    return search.files;
}

GPtrArray *folder_list_yaml(const char *folder)
{
    return list(folder, true);
}

GPtrArray *folder_list_hand_ins(const char *folder)
{
    return list(folder, false);
}
