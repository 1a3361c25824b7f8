/* The folder that --state names. It holds one file, which is only ever replaced whole. */
#ifndef CLIENT_STATE_FOLDER_H
#define CLIENT_STATE_FOLDER_H

#include "emulator/hw/stored_state.h"
#include "emulator/scenario/overrides.h"

#define STATE_FILE "board.state"

typedef struct {
    char *path;
    int lock;      /* -1 until it is taken */
    GBytes *bytes; /* NULL if the folder is new */
    StoredState stored;
    bool is_new;
} StateFolder;

typedef enum { STATE_TO_READ, STATE_TO_WRITE } StateUse;

/* Changes nothing on disk. A folder that is to be written, and exists, is locked. */
StateFolder *state_folder_open(const char *path, StateUse use, GError **error);
void state_folder_free(StateFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StateFolder, state_folder_free)

/* Makes the stored machine, chip and profile the ones to use, where no other is named. */
void state_folder_suggest(const StateFolder *folder, Overrides *overrides);

/* Makes and locks a folder that did not exist, and checks that it can be written. */
bool state_folder_claim(StateFolder *folder, GError **error);
bool state_folder_store(StateFolder *folder, GBytes *bytes, GError **error);

#endif
