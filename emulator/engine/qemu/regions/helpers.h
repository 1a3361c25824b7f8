/* What a region makes of a call to one of QEMU's helpers. */
#ifndef ENGINE_QEMU_REGIONS_HELPERS_H
#define ENGINE_QEMU_REGIONS_HELPERS_H

#include "emulator/engine/qemu/regions/values.h"

typedef enum {
    HELPER_UNKNOWN,
    HELPER_NEEDLESS,
    HELPER_EXPANDED, /* into operations that have just been emitted */
    HELPER_CALLED,   /* it cannot fail, and uses no slot */
    HELPER_UNMASKS,  /* the same, and may let an interrupt in */
} HelperUse;

/* An expansion does not hold if the call's last operand, plus `bias`, compares so with `limit`. */
typedef struct {
    TCGCond kind;
    uint32_t bias, limit;
} RareOperand;

HelperUse helper_use(TCGOp *call, bool is_in_handler, RareOperand *rare);

#endif
