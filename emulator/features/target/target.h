/* A target file: what attacks need to know of one firmware. docs/targets.md has the format. */
#ifndef FEATURES_TARGET_TARGET_H
#define FEATURES_TARGET_TARGET_H

#include "emulator/util/document.h"

// clang-format off
typedef enum {
    TARGET_COLDCELL, TARGET_READY, TARGET_ASSETS, TARGET_NAME, TARGET_FIRMWARE, TARGET_PARAMETERS,
    TARGET_OPTIONS, TARGET_ENROL, TARGET_COLD_BOOT, TARGET_WITHIN, TARGET_ALARM, TARGET_CODE,
    TARGET_ACCEPT,
    TARGET_FIRST_BOARD_OPTION, /* config_common_names follow */
    TARGET_MACHINE = TARGET_FIRST_BOARD_OPTION,
    TARGET_KEY_LIMIT = 32,
} TargetKey;
// clang-format on

enum { THREATS = 7 };
/* "T0" and so on. Ends with NULL. */
extern const char *const threat_ids[THREATS + 1];

typedef struct {
    Document *document;
    const Node *keys[TARGET_KEY_LIMIT];
    bool accepts[THREATS];
} Target;

Target *target_read(const char *path, GError **error);
void target_free(Target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_free)

/* Its `name`, or its file's. Safe to show. */
char *target_title(const Target *target);
/* What it says of a board option, or NULL. */
const Node *target_option(const Target *target, const char *name);

#endif
