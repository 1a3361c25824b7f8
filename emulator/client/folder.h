#ifndef CLIENT_FOLDER_H
#define CLIENT_FOLDER_H

#include <glib.h>

/* The YAML files in a folder and under it, in the same order on every file system; NULL if it is
 * no folder. Linked folders are searched, each once. Of hidden files, and in hidden folders, only
 * scenarios count. What cannot be searched is listed itself, so that reading it gives the cause. */
GPtrArray *folder_list_yaml(const char *folder);
/* The same, but a linked folder is listed itself, as it may lead to the teacher's own files. */
GPtrArray *folder_list_hand_ins(const char *folder);

#endif
