/* As much of a campaign as its reports need, so that shards can be merged where there is no
 * scenario and no firmware. What is taken here may be forged, and is checked. */
#ifndef CLIENT_OUTLINE_H
#define CLIENT_OUTLINE_H

#include "emulator/client/campaign.h"

/* Goes up with any change to these encodings, or to trial_result_put. */
enum { OUTLINE_FORMAT = 1 };
enum { LARGEST_ENTRY = 1 << 30 };

void outline_put_campaign(GByteArray *message, const Campaign *campaign);
void outline_put_point(GByteArray *message, const Point *point);
void outline_put_trial(GByteArray *message, uint64_t number, const TrialResult *result);

/* Each is NULL if the message is damaged. The campaign is the whole one, and cannot be run. */
Campaign *outline_take_campaign(Reader *reader);
Point *outline_take_point(Reader *reader, const Campaign *campaign, ScenarioRun *run,
                          uint64_t index, uint64_t first_number);
TrialResult *outline_take_trial(Reader *reader, const Point *point, uint64_t number);

#endif
