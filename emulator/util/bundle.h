/* What is installed with the program: its workers, guests and scenarios. Wherever a file is named,
 * "bundled:guest/m3-seeds.elf" stands for one of these. */
#ifndef UTIL_BUNDLE_H
#define UTIL_BUNDLE_H

#define BUNDLED "bundled:"

const char *bundle_folder(void);

/* Where that file really is. */
char *path_resolve(const char *name);
/* A file as named from within `folder`, which may be NULL. */
char *path_from(const char *folder, const char *name);
/* The same, from the folder of another file. */
char *path_beside(const char *file, const char *name);
/* As path_from, but the name holds from any working folder. */
char *path_absolute(const char *folder, const char *name);

#endif
