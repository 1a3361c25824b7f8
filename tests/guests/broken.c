/* Prints its banner, and then goes wrong as two letters say, which the tests patch into the image:
 * what it does, and what its fault handler does. */
#include "guest/board.h"

#ifdef __or1k__
#include "guest/or1200/or1200.h"
#endif

// NOLINTNEXTLINE(performance-no-int-to-ptr)
#define AT(address) (*(volatile uint32_t *)(address))
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define ASM(text) __asm__ volatile(text ::: "memory")

// NOLINTBEGIN(bugprone-infinite-loop): hanging is its job.

static const volatile char way[] = "way:--";
static volatile uint32_t counter;
static NOINIT volatile uint32_t boots;

static void delay(uint32_t rounds)
{
    for (counter = 0; counter < rounds; counter++) {
    }
}

#ifdef __or1k__

static void sleep(void)
{
    doze();
}

static void exit_with_1(void)
{
    ASM("l.ori r3, r0, 1\n l.nop 1");
}

static void step_over_fault(__attribute__((unused)) uint32_t *frame)
{
    spr_write(SPR_EPCR, spr_read(SPR_EPCR) + 4);
}

static void go_wrong_in_own_way(char what)
{
    if (what == 'u') {
        ASM(".long 0xffffffff");
    } else if (what == 'b') {
        counter = AT(0x70000000);
    } else if (what == 't') {
        ASM("l.trap 0");
    } else if (what == 's') {
        while (!spr_read(0x7000)) {
        }
    } else if (what == 'v') {
        ASM("l.sys 0");
    } else if (what == '0') {
        ASM("l.jalr r0\n l.nop");
    } else if (what == 'j') {
        ASM("l.ori r3, r0, 0x100\n l.jr r3\n l.nop");
    }
}

#else

static void sleep(void)
{
    ASM("wfi");
}

static void exit_with_1(void)
{
    ASM("movs r0, #0x18\n movs r1, #0\n bkpt 0xab");
}

static void step_over_fault(uint32_t *frame)
{
    frame[6] += 2;
}

static void start_watchdog(void)
{
#ifdef __ARM_FP
    AT(0x40010504) = 3277;
    AT(0x40010000) = 1;
#else
    AT(0x40003000) = 0xcccc;
#endif
}

static void feed_watchdog(void)
{
#ifdef __ARM_FP
    AT(0x40010600) = 0x6e524635;
#else
    AT(0x40003000) = 0xaaaa;
#endif
}

static uint32_t read_unmodelled(void)
{
#ifdef __ARM_FP
    return AT(0x40012100);
#else
    return AT(0x40018034);
#endif
}

static void go_wrong_in_own_way(char what)
{
    if (what == 'w' || what == 'W' || what == 'f') {
        start_watchdog();
    }
    if (what == 'u' || what == 'W') {
        ASM("udf 0");
    } else if (what == 'b') {
        counter = AT(0xd0000000);
    } else if (what == 't') {
        ASM("bkpt 1");
    } else if (what == 'l') {
        ASM("cpsid f\n udf 0");
    } else if (what == 'i') {
        AT(0xe000e100) = AT(0xe000e200) = 1;
    } else if (what == 'm') {
        counter = read_unmodelled();
    } else if (what == 'v') {
        ASM("svc 0");
    } else if (what == 'k' || what == 'p') {
        AT(0xe000ed04) = what == 'k' ? 1 << 26 : 1 << 28; /* SysTick or PendSV */
    }
    while (what == 'f' && !read_unmodelled()) {
        feed_watchdog();
    }
    if (what == 'e') {
        while (!read_unmodelled()) {
            ASM("wfe\n sev\n wfe");
        }
    }
    for (counter = what == 'z' ? read_unmodelled() : 0; what == 'z';) {
        sleep();
    }
    while (what == 's' && !read_unmodelled()) {
    }
    for (counter = 0; what == 'S' && counter < 20000 && !read_unmodelled(); counter++) {
    }
}

#endif

__attribute__((used)) static void handle_fault(uint32_t *frame)
{
    const char what = way[5];

    if (what == 'D' || what == 'C' || what == 'L') {
        delay(300000);
    }
    if (what == 'c' || what == 'C') {
        step_over_fault(frame);
    } else if (what == 'r' || what == 'D') {
        board_reset();
    }
    while (what == 'b') {
        console_print("!");
        delay(1000);
    }
    while (what == 's') {
        sleep();
    }
    while (what == 'n') {
        ASM("");
        counter = 0;
    }
    while (what == '-') {
    }
}

#ifdef __or1k__
void exception_handler(__attribute__((unused)) uint32_t vector)
{
    handle_fault(NULL);
}
#else
__attribute__((naked)) void fault_handler(void)
{
    __asm__("mov r0, sp\n b handle_fault");
}

#ifndef __ARM_FP
void svc_handler(void) __attribute__((alias("fault_handler")));
#endif
void pendsv_handler(void) __attribute__((alias("fault_handler")));
void systick_handler(void) __attribute__((alias("fault_handler")));
#endif

static void say(const char *text)
{
    console_print(text);
    console_flush();
}

static void serve(char command)
{
    if (command == 'r') {
        board_reset();
    } else if (command == 'f') {
        go_wrong_in_own_way('u');
    } else if (command == 'q') {
        say("bye\n");
        exit_with_1();
    }
    say(command == 'l' ? "selftest done: 3 FAILED\n" : "ok\n");
}

int main(void)
{
    const char what = way[4];

    console_start();
    say("ready\n");
    if (what == 'r' || (what == '2' && (boots = boots == 1 ? 2 : boots == 2 ? 3 : 1) < 3)) {
        delay(1000);
        board_reset();
    }
    go_wrong_in_own_way(what);
    say("well\n");
    for (;;) {
        serve(console_get());
    }
}

// NOLINTEND(bugprone-infinite-loop)
