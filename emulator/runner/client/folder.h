#ifndef RUNNER_CLIENT_FOLDER_H
#define RUNNER_CLIENT_FOLDER_H

#include <glib.h>

/* The YAML files in a folder and under it, in the same order on every file system; NULL if it is
 * no folder. Hidden files and linked folders are passed over. */
GPtrArray *folder_list_yaml(const char *folder);

#endif
