/* A machine while it is built from its chip's tables and its parts' keys. */
#ifndef HW_MACHINE_DRAFT_H
#define HW_MACHINE_DRAFT_H

#include "emulator/hw/part.h"
#include "emulator/util/owner.h"

/* What a machine was built from, and all that it owns. */
typedef struct MachineSources {
    const Node *root;
    GPtrArray *layers; /* maps of parts, each on top of those before it */
    GArray *files;     /* of PartFile */
    Owner *owned;
} MachineSources;

typedef struct {
    const char *path;
    size_t limit;
    GBytes *bytes;
} PartFile;

/* The two halves of adding parts to a machine. The first only copies the description, and appends
 * to `key` all that tells it from another. */
Machine *machine_add_layer(const Machine *base, FieldSource *source, const Node *parts,
                           GString *key, GError **error);
bool machine_build(Machine *machine, const Machine *base, GError **error);

/* NULL if there is none. */
const Mcu *mcu_find(const char *name);

typedef struct {
    Machine *machine;
    PartSpec *parts;
    BusSpec *buses;
    GArray *devices, *memories, *wires;
    GArray *terminals; /* see wiring.c */
} MachineDraft;

/* Reads a part's keys, and puts it on its bus. */
bool draft_read_part(MachineDraft *draft, const Node *name, const Node *keys, GError **error);
/* Gives the parts and their buses devices, memories and wires. */
bool draft_wire(MachineDraft *draft, GError **error);

#endif
