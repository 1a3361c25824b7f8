/* Loops that have run long enough to be optimised, and whose memory or code then changes. */
#include "guest/board.h"
#include "guest/nrf52840dk/nrf52840.h"

#define APART __attribute__((noipa))
#define VTOR REGISTER(0xe000ed08)

enum { TURNS = 30000, FIRST_REGION = 1 << 4, ON_WITH_DEFAULT_MAP = 5 };
enum { READ_ONLY_KIB = 0x06000013, NO_EXECUTE_32_BYTES = 0x13000009 };

static volatile uint32_t buffer[256] __attribute__((aligned(1024)));
volatile uint32_t stores_before_fault, fault_offset, sum_after_programming, turns;
static volatile uint32_t fault_pc, stored_at_fault;

uint32_t own_literal(void);
void run_on(void);
void count_turns(volatile uint32_t *count);
extern volatile uint32_t literal;
__asm__(".text; .thumb_func; own_literal: ldr r0, literal; bx lr; .align 2; literal: .word -1\n"
        ".align 6; .thumb_func; run_on: .rept 31; nop; .endr; bx lr\n"
        ".global count_turns; .type count_turns, %function; .thumb_func\n"
        "count_turns: ldr r1, [r0]; add r1, #1; str r1, [r0]; b count_turns");

void lift_protection(const uint32_t *frame)
{
    fault_pc = frame[6];
    stored_at_fault = buffer[0];
    MPU_RASR = 0;
}

static __attribute__((naked)) void on_fault(void)
{
    __asm__("mov r0, sp; b lift_protection");
}

static void protect(uint32_t address, uint32_t attributes)
{
    MPU_RBAR = address | FIRST_REGION;
    MPU_RASR = attributes;
    __asm__ volatile("dsb; isb" ::: "memory");
}

static APART void store_often(void)
{
    for (uint32_t i = 0; i < TURNS; i++) {
        buffer[0]++;
    }
}

static APART uint32_t sum_literals(void)
{
    uint32_t sum = 0;

    for (uint32_t i = 0; i < TURNS; i++) {
        sum += own_literal();
        run_on();
    }
    return sum;
}

int main(void)
{
    static void (*const vectors[16])(void) __attribute__((aligned(512))) = {[3] = on_fault};
    const uint32_t start = (uint32_t)run_on & ~UINT32_C(1);

    VTOR = (uint32_t)vectors;
    MPU_CTRL = ON_WITH_DEFAULT_MAP;
    store_often();
    protect((uint32_t)buffer, READ_ONLY_KIB);
    store_often();
    stores_before_fault = stored_at_fault;

    sum_literals();
    NVMC_CONFIG = NVMC_WRITES;
    literal = 2;
    while (!NVMC_READY) {
    }
    NVMC_CONFIG = NVMC_READS;
    sum_after_programming = sum_literals();

    protect(start + 32, NO_EXECUTE_32_BYTES);
    sum_literals();
    fault_offset = fault_pc - start;
    count_turns(&turns);
    return 0;
}
