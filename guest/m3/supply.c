/* It takes the interrupt handler, so a program that has its own must pass the PVD's on. */
#include "guest/supply.h"
#include "guest/m3/m3.h"

#define NVIC_ISER0 REGISTER(0xe000e100)

enum { PWR_PVDE = BIT(4), PWR_AT_2900_MV = 7 << 5, EXTI_PVD = BIT(16), IRQ_PVD = 1 };

static void (*listener)(void);

void interrupt_handler(void)
{
    listener();
    EXTI_PR = EXTI_PVD;
}

void board_watch_supply(void (*on_fall)(void))
{
    listener = on_fall;
    RCC_APB1ENR |= APB1_PWR;
    PWR_CR |= PWR_PVDE | PWR_AT_2900_MV;
    EXTI_RTSR |= EXTI_PVD;
    EXTI_IMR |= EXTI_PVD;
    NVIC_ISER0 = BIT(IRQ_PVD);
}
