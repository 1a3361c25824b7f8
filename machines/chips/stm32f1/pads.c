#include "machines/chips/stm32f1/pads.h"

PadProblem pad_problem(const Device *dev, uint32_t signal, PadNeed need)
{
    static const char *const lacks[] = {
        [NEEDS_INPUT] = "is an output or an analog input",
        [NEEDS_ALTERNATE] = "is not in alternate-function mode",
        [NEEDS_OPEN_DRAIN] = "is not in alternate-function open-drain mode",
    };
    const uint32_t pad =
        device_input(dev, IN_PADS) >> signal * PAD_BITS & (BIT(PAD_NUMBER_BITS) - 1);
    const bool is_of_jtag =
        need != NEEDS_INPUT && (pad == PA + 15 || pad == PB + 3 || pad == PB + 4);
    PadProblem problem = {"its remap in AFIO_MAPR gives it no pin"};

    if (pad) {
        g_snprintf(problem.text, sizeof problem.text, "P%c%u %s%s",
                   (char)('A' + (pad - PA) / GPIO_PINS), (pad - PA) % GPIO_PINS, lacks[need],
                   is_of_jtag ? ", or AFIO_MAPR.SWJ_CFG leaves it to JTAG" : "");
    }
    return problem;
}
