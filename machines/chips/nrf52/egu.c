/* An event generator (section 6.8), whose interrupt is also a software interrupt. */
#include "machines/chips/nrf52/peripheral.h"

enum { ALL_CHANNELS = 0xffff };

static void egu_task(Device *dev, uint32_t task)
{
    nrf_event(dev, FIRST_EVENT + task);
}

const NrfType nrf_egu = {
    .device =
        {
            NRF_PLAIN_DEVICE(NrfCommon),
            .summary = "sixteen events that tasks trigger",
        },
    .tasks = ALL_CHANNELS,
    .events = ALL_CHANNELS,
    .task = egu_task,
};
