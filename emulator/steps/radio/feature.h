/* What scenarios say of several boards, of the air between them, and of the script's own radio. */
#ifndef STEPS_RADIO_FEATURE_H
#define STEPS_RADIO_FEATURE_H

#include "emulator/medium/party.h"
#include "emulator/medium/station.h"
#include "emulator/scenario/payload.h"

extern const StepType link_steps[], frame_steps[], ble_steps[];
extern const Field link_keys[];

MediumPlan *plan_medium(const Plan *plan);
bool plan_needs_medium(const Plan *plan);

/* One name or a list, of boards or `script`. Without `names`, every board. */
bool argument_nodes(Plan *plan, const Node *names, bool nodes[NODES], GError **error);
/* The key `links`. */
bool links_compile(Plan *plan, const Node *list, Conditions *conditions, GError **error);

/* Runs until the script has heard all of a frame, and takes it. OUTCOME_HAPPENED if it has. */
Outcome script_receive_frame(Session *session, VTime deadline, AirFrame *frame);

#endif
