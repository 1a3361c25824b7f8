#include "emulator/client/parcel.h"

#include "emulator/result/changes.h"

Parcel *parcel_of(TrialResult *result)
{
    return g_memdup2(&(Parcel){.left = 1, .latest = result}, sizeof(Parcel));
}

Parcel *parcel_take(Reader *reply, uint64_t most)
{
    const uint64_t count = take_number(reply);
    Parcel *parcel = parcel_of(trial_result_take(reply));

    parcel->left = CLAMP(count, 1, most);
    parcel->bytes = g_memdup2(reply->at, reply->left);
    parcel->changes = (Reader){parcel->bytes, reply->left, reply->failed};
    return parcel;
}

void parcel_free(Parcel *parcel)
{
    trial_result_free(parcel->latest);
    g_free(parcel->bytes);
    g_free(parcel);
}

const TrialResult *parcel_next(Parcel *parcel)
{
    if (parcel->is_begun) {
        changes_take(&parcel->changes, trial_result_fields, parcel->latest);
        parcel->latest = trial_result_check(parcel->latest, &parcel->changes);
    }
    parcel->is_begun = true;
    parcel->left--;
    return parcel->latest;
}
