/* A board's signals as a value change dump (IEEE 1364), with only those that ever change. */
#ifndef CLIENT_VCD_H
#define CLIENT_VCD_H

#include <stdio.h>

#include "emulator/hw/signals.h"

typedef struct Vcd Vcd;

Vcd *vcd_new(GError **error);
void vcd_free(Vcd *vcd);

/* Changes may come a little out of order. */
void vcd_add(Vcd *vcd, const Machine *machine, uint32_t signal, VTime when, uint32_t value);
bool vcd_write(Vcd *vcd, FILE *out, GError **error);

#endif
