/* Running a campaign for a program that embeds the library. */
#ifndef CLIENT_TESTING_H
#define CLIENT_TESTING_H

#include "emulator/client/campaign.h"

/* Copies the settings, which may be NULL or from an older header, and checks them. */
bool testing_read_settings(const ColdcellCampaign *given, ColdcellCampaign *settings,
                           Selection *selection, GError **error);
/* `listener` may be NULL. */
bool testing_run(Campaign *campaign, const ColdcellCampaign *settings, CampaignListener *listener,
                 GError **error);

#endif
