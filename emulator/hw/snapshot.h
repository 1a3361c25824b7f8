/* A copy of all that changes on a board, to go back to any number of times. */
#ifndef HW_SNAPSHOT_H
#define HW_SNAPSHOT_H

#include "emulator/hw/board.h"

typedef struct BoardSnapshot BoardSnapshot;

BoardSnapshot *board_save(Board *board);
/* Only to the board that it was taken of. */
void board_restore(Board *board, const BoardSnapshot *snapshot);
/* Just after that, if no step is running. Later restores then pass over each device that nobody has
 * looked at. */
void board_release_devices(Board *board, const BoardSnapshot *restored);
/* Appends all that a snapshot would hold, as in util/difference.h. False if that is too costly. */
bool board_put_difference(GByteArray *difference, const Board *board,
                          const BoardSnapshot *snapshot);
void board_snapshot_free(BoardSnapshot *snapshot);

#endif
