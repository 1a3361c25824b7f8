/* The names by which a provisioning file sets bits of the configuration zone. */
#ifndef MACHINES_PARTS_ATECC_FIELDS_H
#define MACHINES_PARTS_ATECC_FIELDS_H

#include "emulator/util/document.h"
#include "machines/parts/atecc/eeprom.h"

typedef struct {
    const char *word;
    uint32_t value;
} FieldChoice;

/* Some bits of SlotConfig mean one thing for a private key and another for the rest. */
typedef enum { FOR_ANY, FOR_PRIVATE, FOR_OTHERS } FieldScope;

typedef struct {
    const char *name;
    uint32_t offset; /* of a word; a slot's is that of slot 0 */
    uint32_t mask;
    const FieldChoice *choices; /* NULL for a number */
    uint32_t also_sets;         /* the bit that turns the feature on */
    FieldScope scope;
} ConfigField;

enum { MAX_FIELDS = 32 };

/* Each ends with one that has no name. Later fields override earlier ones. */
extern const ConfigField atecc_chip_fields[], atecc_slot_fields[];

bool atecc_set_field(AteccEeprom *eeprom, const ConfigField *field, uint32_t slot, const Node *node,
                     GError **error);
bool atecc_parse_truth(const Node *node, bool *truth, GError **error);

#endif
