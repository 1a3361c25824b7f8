/* A session's network. */
#ifndef FEATURES_NETWORK_FEATURE_H
#define FEATURES_NETWORK_FEATURE_H

#include "emulator/features/network/network.h"
#include "emulator/scenario/steps.h"

/* What the flags give. */
const Upstream *plan_upstream(const Plan *plan);

/* NULL if all that the guest sends is console text. */
Network *network_of(const Session *session);
/* The same, but makes one if there is none. */
Network *network_start(Session *session, Upstream upstream);

/* Hears the exchanges of this process's session; or NULL. */
extern ExchangeListener *exchange_listener;

#endif
