/* What the chip can tell of its conditions, and do for its own protection. */
#include "guest/nrf52840dk/nrf52840dk.h"

/* The converter starts with 10 bits, a gain of 1/6 and a reference of 600 mV. */
enum { INPUT_VDD = 9, FULL_SCALE = 1024, FULL_SCALE_MV = 3600 };
enum { MPU_ON_WITH_DEFAULT_MAP = 5, SELECTS_REGION = BIT(4), UNPRIVILEGED_ON_PSP = 3 };
enum { REGION_ON = 1, MEMORY = BIT(17), DEVICE = BIT(16), NO_CODE = BIT(28) };
enum { PRIVILEGED_READ_ONLY = 5 << 24, READ_ONLY = 6 << 24, READ_WRITE = 3 << 24 };

extern uint32_t guarded_stack_top[];

BoardEnvironment board_environment(void)
{
    volatile int16_t sample = 0;

    run_task(&TEMP_START, &TEMP_DATARDY);
    SAADC(SAADC_PSELP) = INPUT_VDD;
    SAADC(SAADC_PTR) = (uint32_t)&sample;
    SAADC(SAADC_MAXCNT) = 1;
    SAADC(SAADC_ENABLE) = 1;
    run_task(&SAADC(SAADC_START), &SAADC(SAADC_STARTED));
    run_task(&SAADC(SAADC_SAMPLE), &SAADC(SAADC_END));
    SAADC(SAADC_ENABLE) = 0;
    return (BoardEnvironment){(int32_t)TEMP_QUARTERS / 4,
                              (uint32_t)sample * FULL_SCALE_MV / FULL_SCALE};
}

bool board_noise(uint8_t *bytes, size_t size)
{
    RNG_CORRECTS_BIAS = 1;
    for (size_t i = 0; i < size; i++) {
        run_task(&RNG_START, &RNG_VALRDY);
        bytes[i] = (uint8_t)RNG_VALUE;
    }
    RNG_STOP = 1;
    return true;
}

void board_protect_flash(void)
{
    NVMC_CONFIG = NVMC_WRITES;
    UICR_APPROTECT = 0;
    while (!NVMC_READY) {
    }
    NVMC_CONFIG = NVMC_READS;
}

/* The program gets its code, its half of RAM, and the console's events and data. It gets no
 * peripheral with EasyDMA, which the MPU does not see. */
void board_confine(void)
{
    static const struct {
        uint32_t base, size_bits, attributes;
    } regions[] = {
        {0x00000000, 20, READ_ONLY | MEMORY},
        {0x000ff000, 12, PRIVILEGED_READ_ONLY | MEMORY | NO_CODE}, /* the store */
        {0x20000000, 17, READ_WRITE | MEMORY | NO_CODE},
        {0x40002100, 5, READ_WRITE | DEVICE | NO_CODE},
        {0x40002500, 5, READ_WRITE | DEVICE | NO_CODE},
    };

    for (uint32_t i = 0; i < sizeof regions / sizeof *regions; i++) {
        MPU_RBAR = regions[i].base | SELECTS_REGION | i;
        MPU_RASR = regions[i].attributes | (regions[i].size_bits - 1) << 1 | REGION_ON;
    }
    MPU_CTRL = MPU_ON_WITH_DEFAULT_MAP;
    /* The program keeps its stack, and handlers get one that it cannot reach. */
    __asm__ volatile("mov r0, sp\n msr psp, r0\n msr control, %0\n isb\n"
                     "msr msp, %1\n msr control, %2\n dsb\n isb"
                     :
                     : "r"(UNPRIVILEGED_ON_PSP - 1), "r"(guarded_stack_top),
                       "r"(UNPRIVILEGED_ON_PSP)
                     : "r0", "memory");
}
