/* Finding a firmware's PUF cells, by changing RAM before a boot and seeing what changes after. */
#ifndef AUDIT_PROBE_H
#define AUDIT_PROBE_H

#include "emulator/audit/audit_board.h"
#include "emulator/features/target/compile.h"

/* `board` has the target of that plan. Fills in the three kinds of cells, by AssetId. */
bool probe_cells(AuditBoard *board, const Plan *plan, Region cells[ASSETS], GError **error);

/* Narrows `near` to the cells that give the first boot's key with that helper data. `code` gains
 * what that shows of it. False if there are none. */
bool probe_key_cells(AuditBoard *board, SketchCode *code, GBytes *helper, Region *near);

#endif
