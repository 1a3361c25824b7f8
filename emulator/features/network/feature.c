#include "emulator/scenario/feature.h"

typedef struct {
    const char *bridge, *directory, *replay;
} NetworkPlan;

/* Only flags open a bridge, so a scenario from a stranger cannot. */
static const Field options[] = {
    FIELD("bridge", field_text, NetworkPlan, bridge,
          "Send the guest's CoAP frames to this server, by UDP", .example = "ADDRESS:PORT"),
    FIELD("directory", field_text, NetworkPlan, directory, "Send its registrations to this one",
          .example = "ADDRESS:PORT"),
    FIELD("replay", field_text, NetworkPlan, replay, "Answer them from a recording, with no server",
          .example = "FILE"),
    {0},
};

const Feature network_feature = {sizeof(NetworkPlan), .options = options};
