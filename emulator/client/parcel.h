/* The results of consecutive trials, kept as they came until their turn. */
#ifndef CLIENT_PARCEL_H
#define CLIENT_PARCEL_H

#include "emulator/result/result.h"

typedef struct {
    uint64_t left;
    TrialResult *latest;
    bool is_begun;
    void *bytes;
    Reader changes;
} Parcel;

/* It takes the result. */
Parcel *parcel_of(TrialResult *result);
/* Of a REPLY_TRIAL, which may have at most so many. */
Parcel *parcel_take(Reader *reply, uint64_t most);
void parcel_free(Parcel *parcel);

/* While some are `left`. The result lasts until the next call. */
const TrialResult *parcel_next(Parcel *parcel);

#endif
