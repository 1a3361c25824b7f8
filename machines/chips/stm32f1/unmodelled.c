#include "machines/chips/stm32f1/stm32f1.h"

const DeviceType unmodelled_can = {
    .registers =
        "MCR MSR TSR RF0R RF1R IER ESR BTR @180 TI0R TDT0R TDL0R TDH0R TI1R TDT1R TDL1R TDH1R "
        "TI2R TDT2R TDL2R TDH2R RI0R RDT0R RDL0R RDH0R RI1R RDT1R RDL1R RDH1R @200 FMR FM1R - "
        "FS1R - FFA1R - FA1R"};
const DeviceType unmodelled_dac = {
    .registers =
        "CR SWTRIGR DHR12R1 DHR12L1 DHR8R1 DHR12R2 DHR12L2 DHR8R2 DHR12RD DHR12LD DHR8RD DOR1 "
        "DOR2"};
const DeviceType unmodelled_fsmc = {
    .registers =
        "BCR1 BTR1 BCR2 BTR2 BCR3 BTR3 BCR4 BTR4 @60 PCR2 SR2 PMEM2 PATT2 - ECCR2 @80 PCR3 SR3 "
        "PMEM3 PATT3 - ECCR3 @a0 PCR4 SR4 PMEM4 PATT4 PIO4 @104 BWTR1 - BWTR2 - BWTR3 - BWTR4"};
const DeviceType unmodelled_sdio = {
    .registers =
        "POWER CLKCR ARG CMD RESPCMD RESP1 RESP2 RESP3 RESP4 DTIMER DLEN DCTRL DCOUNT STA ICR "
        "MASK @48 FIFOCNT @80 FIFO"};
const DeviceType unmodelled_usb = {
    .registers = "EP0R EP1R EP2R EP3R EP4R EP5R EP6R EP7R @40 CNTR ISTR FNR DADDR BTABLE"};
