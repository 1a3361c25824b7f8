/* Where the sample is too small, or is not what it seems. */
#include "sram_model/analysis/survey_state.h"

/* The paper's min-entropy settles after 125 devices; Wilde et al. want 600 for the bit-alias. */
enum { ENOUGH_READOUTS = 100, ENOUGH_DEVICES = 128, ENOUGH_FOR_ALIAS = 600, MOST_NAMED = 5 };

#define warn(findings, ...) g_ptr_array_add((findings)->warnings, g_strdup_printf(__VA_ARGS__))

static void warn_about_sample(Findings *findings)
{
    uint32_t fewest = UINT32_MAX;
    uint32_t read_once = 0;

    for (uint32_t i = 0; i < findings->device_count; i++) {
        const uint32_t readouts = findings->devices[i].readouts;

        read_once += readouts == 1;
        fewest = readouts > 1 ? MIN(fewest, readouts) : fewest;
    }
    if (read_once == findings->device_count) {
        warn(findings, "One readout of a device is not enough to measure its noise.");
    } else if (read_once) {
        warn(findings,
             "Devices with only one readout (%u) are left out of the intra-device figures.",
             read_once);
    }
    if (fewest < ENOUGH_READOUTS) {
        warn(findings,
             "%u readouts are too few: intra-device min-entropy is underestimated and stable cells "
             "are overestimated, by more than their intervals show. Take %d or more.",
             fewest, ENOUGH_READOUTS);
    }
    if (findings->device_count == 1) {
        warn(findings, "One device is not enough to show how chips differ.");
    } else if (findings->device_count < ENOUGH_DEVICES) {
        warn(findings,
             "%u devices are too few: inter-device min-entropy is underestimated, by more than its "
             "interval shows. It needs %d or more, and the bit-alias %d.",
             findings->device_count, ENOUGH_DEVICES, ENOUGH_FOR_ALIAS);
    } else if (findings->device_count < ENOUGH_FOR_ALIAS) {
        warn(findings, "%u devices are too few for a precise bit-alias, which needs %d.",
             findings->device_count, ENOUGH_FOR_ALIAS);
    }
}

static void warn_about_device(Findings *findings, uint32_t number)
{
    const DeviceFindings *device = &findings->devices[number];

    if (device->repeated_readouts) {
        warn(findings,
             "%s: %u of its readouts equal the one before. They are copies, or RAM kept its power.",
             device->name, device->repeated_readouts);
    }
    if (device->foreign_readouts) {
        warn(findings,
             "%s: %u of its readouts are as far from the one before as another chip would be. Give "
             "each device its own folder.",
             device->name, device->foreign_readouts);
    }
    if (device->same_chip_as != number) {
        warn(findings,
             "%s looks like the same chip as %s, which distorts the inter-device figures.",
             device->name, findings->devices[device->same_chip_as].name);
    }
}

void survey_warn(Findings *findings)
{
    uint32_t suspect = 0;

    warn_about_sample(findings);
    for (uint32_t i = 0; i < findings->device_count; i++) {
        const DeviceFindings *device = &findings->devices[i];

        if ((device->repeated_readouts || device->foreign_readouts || device->same_chip_as != i) &&
            ++suspect <= MOST_NAMED) {
            warn_about_device(findings, i);
        }
    }
    if (suspect > MOST_NAMED) {
        warn(findings, "%u more devices have such problems.", suspect - MOST_NAMED);
    }
}
