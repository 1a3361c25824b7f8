/* Writing a target file from what a firmware is seen to do. */
#ifndef AUDIT_DRAFT_H
#define AUDIT_DRAFT_H

#include "emulator/client/options.h"

/* `enroller` is a program that enrols a chip, or NULL. Files are named as seen from `folder`. */
char *draft_target(const ColdcellOptions *options, const char *enroller, const char *folder,
                   GError **error);

#endif
