#include "machines/boards/boards.h"

const Machine *const machines[] = {&m3_machine, &nrf52840dk_machine, &or1200_machine, NULL};

const DeviceType unmodelled = {0};
