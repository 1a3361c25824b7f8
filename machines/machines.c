#include "emulator/hw/machine.h"

#include "machines/m3/m3.h"
#include "machines/nrf52840dk/board.h"
#include "machines/or1200/or1200.h"

const Machine *const machines[] = {&m3_machine, &nrf52840dk_machine, &or1200_machine, NULL};
