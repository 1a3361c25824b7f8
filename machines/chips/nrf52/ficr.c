/* What the factory has written (section 4.4), and the chip's identity in its ROM table. */
#include "machines/chips/nrf52/nrf52.h"
#include "sram_model/keyed_random.h"

enum {
    CODEPAGESIZE = 0x010,
    CODESIZE = 0x014,
    DEVICEID = 0x060,
    DEVICEID_END = 0x068,
    ROOT_KEYS = 0x080,
    DEVICEADDRTYPE = 0x0a0,
    DEVICEADDR_END = 0x0ac,
    INFO_PART = 0x100,
    INFO_VARIANT = 0x104,
    INFO_PACKAGE = 0x108,
    INFO_RAM = 0x10c,
    INFO_FLASH = 0x110,
    /* Undocumented: Nordic's start-up code picks its errata by these. */
    ERRATA_PART = 0x130,
    ERRATA_REVISION = 0x134,
    TEMP_A0 = 0x404,
    NFC_TAGHEADER0 = 0x450,
    NFC_END = 0x460,
    TRNG90B = 0xc00,
};
enum { PART_CODE = 8, NFC_MANUFACTURER = 0x5f, PACKAGE_QI = 0x2004 };

static uint32_t unique_word(const Device *dev, uint32_t offset)
{
    return (uint32_t)random_at(random_chip_key(RANDOM_UNIQUE_ID, device_chip(dev)), offset);
}

static uint32_t build_code(const Device *dev)
{
    return device_option(dev, NRF_OPTION_REVISION) >= 3 ? 5 : 3; /* F and D */
}

static uint32_t ficr_read(Device *dev, uint32_t offset)
{
    /* For the CryptoCell's noise source: sizes and cut-offs for SP 800-90B, and the clocks between
     * samples, which are those that Nordic's library starts with. All are assumed. */
    static const uint32_t noise_settings[] = {144, 81, 823, 528, 1000, 1000, 1000, 1000};

    device_steady_until(dev, VTIME_NEVER);
    if (offset - TRNG90B < sizeof noise_settings) {
        return noise_settings[(offset - TRNG90B) / 4];
    }
    switch (offset) {
    case CODEPAGESIZE:
        return NRF_FLASH_PAGE;
    case CODESIZE:
    case INFO_RAM:
        return 256;
    case DEVICEADDRTYPE:
        return UINT32_MAX;
    case INFO_PART:
        return 0x52840;
    case INFO_VARIANT:
        return 0x41414130 + (build_code(dev) << 8); /* "AAD0" or "AAF0" */
    case INFO_PACKAGE:
        return PACKAGE_QI;
    case INFO_FLASH:
        return 1024;
    case ERRATA_PART:
        return PART_CODE;
    case ERRATA_REVISION:
        return build_code(dev);
    case NFC_TAGHEADER0:
        return unique_word(dev, offset) << 8 | NFC_MANUFACTURER;
    default:
        break;
    }
    if ((offset >= DEVICEID && offset < DEVICEID_END) ||
        (offset >= ROOT_KEYS && offset < DEVICEADDR_END) ||
        (offset > NFC_TAGHEADER0 && offset < NFC_END)) {
        return unique_word(dev, offset);
    }
    return offset - TEMP_A0 < sizeof nrf_temp_curve ? nrf_temp_curve[(offset - TEMP_A0) / 4]
                                                    : UINT32_MAX;
}

const DeviceType nrf_ficr = {
    .summary = "sizes, part and revision; an ID, an address and root keys for each --chip",
    .not_modelled = "trim values, which read as erased",
    .read = ficr_read,
};

static uint32_t rom_table_read(Device *dev, uint32_t offset)
{
    enum { PIDR0 = 0xfe0, PIDR1 = 0xfe4, PIDR2 = 0xfe8, PIDR3 = 0xfec };

    switch (offset) {
    case PIDR0:
        return PART_CODE;
    case PIDR1:
        return 0x40; /* with the next, Nordic's JEP106 code */
    case PIDR2:
        return build_code(dev) << 4 | 0x0c;
    case PIDR3:
        return 0;
    default:
        return device_read_unmodelled(dev, offset);
    }
}

const DeviceType nrf_rom_table = {
    .summary = "the part and revision that errata checks read",
    .read = rom_table_read,
};
