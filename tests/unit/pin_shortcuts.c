/* The short ways of changing a pin, against boards on which every device hears of every change,
 * and each pin is worked out in full after each write. */
#include "tests/support/bare_nrf.h"

enum { TIM2 = 0x40000000, AFIO_EXTICR = 0x40010008, EXTI_PR = EXTI + 0x14 };
enum { FE310_GPIO = 0x10012000 };

typedef struct {
    uint32_t address, words, bits;
} Registers;

typedef struct {
    const char *machine;
    const char *pin_format;
    uint32_t pins; /* that are used, from 0 */
    Registers outputs, settings[12], observed[6];
} Chip;

static void heed_everything(void)
{
    static const uint64_t all = UINT64_MAX;

    for (uint32_t i = 0; i < board->machine->device_count; i++) {
        for (uint32_t line = 0; line < board->devices[i].type->outputs; line++) {
            for (Connection *each = &board->devices[i].outputs[line]; each;
                 each = (Connection *)each->next) {
                each->heeded = &all;
            }
        }
    }
}

static void work_out_pins(const Chip *chip)
{
    for (const PinPort *port = board->machine->ports; port->prefix && port->part_input; port++) {
        Device *dev = &board->devices[port->device];

        for (uint32_t pin = 0; pin < chip->pins; pin++) {
            dev->type->input(dev, PORT_IN_SCRIPT + pin, device_input(dev, PORT_IN_SCRIPT + pin));
        }
    }
}

static uint32_t any_of(GRand *random, const Registers *registers)
{
    return registers->address + 4 * (g_rand_int(random) % registers->words);
}

static void act(GRand *random, const Chip *chip)
{
    const uint32_t pin = g_rand_int(random) % chip->pins;
    const Registers *setting = &chip->settings[g_rand_int(random) % G_N_ELEMENTS(chip->settings)];
    const uint32_t choice = g_rand_int(random) % 8;

    if (choice == 0) {
        char name[8];

        g_snprintf(name, sizeof name, chip->pin_format, pin);
        drive(name, g_rand_int(random) % PIN_VOLTAGE);
    } else if (choice < 3 && setting->words) {
        const uint32_t address = any_of(random, setting);

        set(address, g_rand_int(random) & setting->bits);
    } else {
        const uint32_t address = any_of(random, &chip->outputs);

        set(address, get(address) * (choice % 2) ^ BIT(pin));
    }
    pass(VTIME_US);
}

static const char *history(const Chip *chip, bool is_plain)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GChecksum) seen = g_checksum_new(G_CHECKSUM_MD5);

    if (g_str_equal(chip->machine, "m3")) {
        power_up_clocked_board();
    } else {
        board =
            scratch(board_new(machine_find(chip->machine, NULL), NULL), (GDestroyNotify)board_free);
        board_set_supply(board, board->machine->nominal_mv, 0);
    }
    if (is_plain) {
        heed_everything();
    }
    for (uint32_t step = 0; step < 4000; step++) {
        act(random, chip);
        if (is_plain) {
            work_out_pins(chip);
        }
        g_checksum_update(seen, board->state.pins, sizeof board->state.pins);
        g_checksum_update(seen, (const uint8_t *)board->state.inputs, sizeof board->state.inputs);
        for (const Registers *each = chip->observed; each->words; each++) {
            for (uint32_t i = 0; i < each->words; i++) {
                g_checksum_update(seen, (const uint8_t *)&(uint32_t){get(each->address + 4 * i)},
                                  4);
            }
        }
    }
    return text_of("%s", g_checksum_get_string(seen));
}

static void compare(const Chip *chip)
{
    assert_string_equal(history(chip, false), history(chip, true));
}

TEST(an_stm32_and_its_exti_and_timers_see_the_same_pins)
{
    compare(&(Chip){
        "m3",
        "PA%u",
        4,
        {GPIOA + GPIO_ODR, .words = 3},
        {{GPIOA + GPIO_CRL, 1, 0xffff},
         {GPIOA + GPIO_CRL, 1, 0x3333},
         {GPIOB + GPIO_CRL, 1, 0x3333},
         {GPIOB + GPIO_ODR, 1, 0xf},
         {AFIO_EXTICR, 1, 0x1111},
         {AFIO_MAPR, 1, 0x300},
         {EXTI, 4, 0xf},
         {EXTI_PR, 1, 0xf},
         {RCC_APB1ENR, 1, 1},
         {TIM2 + 0x18, 3, 0x1111},
         {TIM2 + 0x10, 1, 0x1e}},
        {{GPIOA + GPIO_IDR, .words = 2}, {EXTI_PR, .words = 1}, {TIM2 + 0x10, .words = 1}}});
}

TEST(an_nrf52_and_its_gpiote_see_the_same_pins)
{
    compare(&(Chip){
        "nrf52840dk",
        "P0.%02u",
        4,
        {P0 + 0x504, .words = 3},
        {{P0 + PIN_CNF, 4, 0x3070f},
         {P0 + PIN_CNF, 4, 3},
         {P0 + 0x514, 3, 0xf},
         {P0 + 0x520, 2, 0xf},
         {GPIOTE + 0x510, 2, 0x130303},
         {GPIOTE + 0x100, 2, 0},
         {GPIOTE + 0x17c, 1, 0},
         {GPIOTE, 2, 1}},
        {{P0 + 0x504, .words = 8}, {GPIOTE + 0x100, .words = 2}, {GPIOTE + 0x17c, .words = 1}}});
}

TEST(an_fe310_sees_the_same_pins)
{
    compare(&(Chip){
        "hifive1b",
        "GPIO%u",
        4,
        {FE310_GPIO + 0xc, .words = 1},
        {{FE310_GPIO + 4, 2, 0xf}, {FE310_GPIO + 0x10, 10, 0xf}, {FE310_GPIO + 0x38, 3, 0xf}},
        {{FE310_GPIO, .words = 17}}});
}
