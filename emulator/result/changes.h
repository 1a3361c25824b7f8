/* A series of results, each sent as the rows in which it differs from the one before. It is for
 * worker messages only, and is never stored. */
#ifndef RESULT_CHANGES_H
#define RESULT_CHANGES_H

#include "emulator/result/result.h"

/* `latest` is from result_take or result_new, and is left equal to the new result. */
void changes_put(GByteArray *message, const Field *fields, const void *result, void *latest);
void changes_take(Reader *reader, const Field *fields, void *latest);

#endif
