/* The lines of the nRF52840's peripherals. Sections are of its Product Specification. */
#ifndef MACHINES_CHIPS_NRF52_NRF52_H
#define MACHINES_CHIPS_NRF52_NRF52_H

#include "emulator/hw/machine.h"

enum {
    NRF_OPTION_REVISION = OPTION_FIRST_OWN,
    NRF_OPTION_HIGH_VOLTAGE,
    NRF_OPTION_USB,
    NRF_OPTIONS
};
enum { NRF_SRAM, NRF_FLASH, NRF_UICR, NRF_CRYPTOCELL }; /* the last is the first of CC_MEMORIES */
enum { NRF_SRAM_SECTION = 4 << 10, NRF_FLASH_PAGE = 4 << 10 };
enum { UICR_PSELRESET = 0x200, UICR_APPROTECT = 0x208, UICR_NFCPINS = 0x20c, UICR_REGOUT0 = 0x304 };
enum { GPIO_PORTS = 2, GPIO_PINS = 32, P1_PINS = 16 };

enum { NRF_SOFTDEVICE = 0x1000 }; /* above the master boot record */
const char *nrf_replace_bootloader(Board *board, uint32_t table);

typedef struct NrfRegister NrfRegister;
typedef struct NrfShortcut NrfShortcut;

/* A peripheral with Nordic's common interface, which peripheral.h provides. */
typedef struct {
    DeviceType device;
    uint32_t tasks, events; /* a bit for each word */
    /* Each of these ends with an empty entry. */
    const NrfRegister *registers;
    const NrfShortcut *shortcuts;

    void (*task)(Device *dev, uint32_t task);
    /* The rest is optional. These two serve `registers`; `write` says whether it has dealt with it.
     */
    uint32_t (*read)(Device *dev, uint32_t offset);
    bool (*write)(Device *dev, uint32_t offset, uint32_t value);
    /* Before and after any write, or task from the PPI. */
    void (*catch_up)(Device *dev);
    void (*update)(Device *dev);
} NrfType;

/* The lines that all of those have. There is one for each port of the levels that it sees, and of
 * the pins that it drives: a bit for each that it holds low, and 32 higher for high. */
enum {
    NRF_IN_TASK = IN_FIRST,
    NRF_IN_RESERVED, /* the pins of P0 that the UICR keeps for NFC and the reset */
    NRF_IN_LEVELS,
    NRF_INPUTS = NRF_IN_LEVELS + GPIO_PORTS,
};
enum { NRF_OUT_IRQ, NRF_OUT_EVENT, NRF_OUT_DRIVES, NRF_OUTPUTS = NRF_OUT_DRIVES + GPIO_PORTS };

/* With CLOCK and APPROTECT, which share its page. */
extern const NrfType nrf_power;
enum {
    POWER_IN_DETECT = NRF_INPUTS, /* one for each port */
    POWER_IN_SLEEP = POWER_IN_DETECT + GPIO_PORTS,
    POWER_IN_LOCKED_UP,
    POWER_IN_DEBUGGER,
    POWER_IN_ERASE_ALL,
    POWER_IN_NEEDS_LFCLK,
    POWER_IN_RESET_PIN,
    POWER_IN_START_UP_DIP,
    POWER_IN_VBUS,
    POWER_IN_USBD_ENABLED,
    POWER_INPUTS,
};
enum {
    POWER_OUT_HFCLK = NRF_OUTPUTS,
    POWER_OUT_LFCLK,
    POWER_OUT_SYSTEM_OFF,
    POWER_OUT_FAILING,
    POWER_OUT_VDD_MV,
    POWER_OUT_APPROTECT,
    POWER_OUT_CORE_STOPPED,
    POWER_OUT_SRAM_OFF,
    POWER_OUT_HFXO, /* is running */
    POWER_OUTPUTS,
};

/* With the ACL. */
extern const NrfType nrf_nvmc;
enum { NVMC_IN_POWER_FAILING = NRF_INPUTS, NVMC_IN_ERASE_ALL, NVMC_INPUTS };
enum {
    NVMC_OUT_STALL = NRF_OUTPUTS,
    NVMC_OUT_HOLE,
    NVMC_OUTPUTS = NVMC_OUT_HOLE + CPU_FLASH_HOLES,
};

extern const DeviceType nrf_ficr, nrf_rom_table;

extern const DeviceType nrf_port_0, nrf_port_1;
enum { GPIO_DRIVERS = 9 };
enum {
    GPIO_IN_PART = PORT_IN_SCRIPT + GPIO_PINS, /* what another chip drives each pin with */
    GPIO_IN_DRIVER = GPIO_IN_PART + GPIO_PINS, /* the pins that each peripheral drives */
    GPIO_INPUTS = GPIO_IN_DRIVER + GPIO_DRIVERS,
};
enum {
    GPIO_OUT_ANALOG = PORT_OUT_PIN + GPIO_PINS, /* each pin's level or voltage */
    GPIO_OUT_LEVELS = GPIO_OUT_ANALOG + GPIO_PINS,
    GPIO_OUT_DETECT,
    GPIO_OUT_RESERVED,
    GPIO_OUT_RESET_PIN, /* is held low */
    GPIO_OUTPUTS,
};

extern const NrfType nrf_gpiote;
enum { GPIOTE_IN_DETECT = NRF_INPUTS, GPIOTE_INPUTS = GPIOTE_IN_DETECT + GPIO_PORTS };

/* It takes each event as a frame that holds its address, and has a line for each page's tasks. */
extern const NrfType nrf_ppi;
enum { PERIPHERAL_PAGES = 48 };
enum { PPI_OUT_TASKS = NRF_OUTPUTS, PPI_OUTPUTS = PPI_OUT_TASKS + PERIPHERAL_PAGES };

/* Its variant is its number. */
extern const NrfType nrf_uart;

/* SPI, SPIM, TWI and TWIM. Its variant has a bit for each value of ENABLE that it takes. */
extern const NrfType nrf_serial;
typedef enum { AS_SPI = 1, AS_SPIS = 2, AS_TWI = 5, AS_TWIM, AS_SPIM, AS_TWIS = 9 } SerialMode;

/* The line between these is 0, or while the QSPI can read a memory, that one's index times 2^32
 * plus XIPOFFSET. */
extern const NrfType nrf_qspi;
extern const DeviceType nrf_xip_window;
enum { QSPI_OUT_WINDOW = NRF_OUTPUTS, QSPI_OUTPUTS };
enum { XIP_IN_WINDOW = IN_FIRST };

/* The variant of each is its count of CC registers. */
extern const NrfType nrf_timer, nrf_rtc;
enum { RTC_IN_LFCLK = NRF_INPUTS, RTC_INPUTS };

extern const NrfType nrf_wdt;
enum { WDT_IN_SLEEP = NRF_INPUTS, WDT_INPUTS };
enum { WDT_OUT_RUNNING = NRF_OUTPUTS, WDT_OUTPUTS };

extern const NrfType nrf_saadc;
enum { SAADC_PINS = 8 };
enum { SAADC_IN_VDD_MV = NRF_INPUTS, SAADC_IN_PIN, SAADC_INPUTS = SAADC_IN_PIN + SAADC_PINS };

/* Its line is high while a packet comes in, for CCM to keep pace with. */
extern const NrfType nrf_radio;
enum { RADIO_OUT_RECEIVING = NRF_OUTPUTS, RADIO_OUTPUTS };

/* ECB gives way while the line between these is high. */
extern const NrfType nrf_ccm_aar, nrf_ecb;
enum { CCM_IN_RECEIVING = NRF_INPUTS, CCM_INPUTS };
enum { CCM_OUT_USES_AES = NRF_OUTPUTS, CCM_OUTPUTS };
enum { ECB_IN_AES_IS_TAKEN = NRF_INPUTS, ECB_INPUTS };

/* Its outputs go to the CPU's inputs of the same names. */
extern const NrfType nrf_mwu;
enum { MWU_IN_ACCESS = NRF_INPUTS, MWU_INPUTS };
enum {
    MWU_OUT_NMI = NRF_OUTPUTS,
    MWU_OUT_IS_WATCHING,
    MWU_OUT_READS_WATCHED,
    MWU_OUT_WRITES_WATCHED,
    MWU_OUTPUTS
};

/* The first switches the second, whose variant is the first of its memories. */
extern const DeviceType nrf_cryptocell, nrf_cc310, nrf_noise_source;
enum { CRYPTOCELL_OUT_ENABLED, CRYPTOCELL_OUTPUTS };
enum { CC_IN_ENABLED = IN_FIRST, CC_INPUTS };
enum { CC_OUT_IRQ, CC_OUT_NOISE, CC_OUTPUTS };
enum { CC_MEMORY_PKA, CC_MEMORY_RNG, CC_MEMORY_REGISTERS, CC_MEMORIES };
enum { CC_PKA_SRAM_SIZE = 4 << 10, CC_RNG_SRAM_SIZE = 2 << 10, CC_REGISTERS_SIZE = 4 << 10 };

extern const NrfType nrf_egu, nrf_pwm, nrf_rng, nrf_temp;

/* Every chip here is the typical one. */
enum { NRF_TEMP_CURVE_WORDS = 17 };
extern const uint32_t nrf_temp_curve[NRF_TEMP_CURVE_WORDS];

/* These are only names, so that the log can say what a guest touched. */
extern const DeviceType unmodelled_nrf_comp, unmodelled_nrf_i2s, unmodelled_nrf_nfct,
    unmodelled_nrf_pdm, unmodelled_nrf_qdec;

#endif
