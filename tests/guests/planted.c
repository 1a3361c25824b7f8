/* Bugs for the checks to find, and lookalikes for them to pass. A letter on the console picks one.
 * Tests find lines by the words in their comments. */
#include "guest/board.h"

#define APART __attribute__((noinline))
// NOLINTNEXTLINE(performance-no-int-to-ptr)
#define AT(address) (*(volatile uint32_t *)(address))
#define ICSR AT(0xe000ed04)

typedef struct {
    uint8_t kind; /* and three bytes of padding */
    uint32_t value;
    uint16_t port; /* and two */
} Message;

typedef struct {
    uint32_t mode : 3;
    uint32_t spare : 29;
} Flags;

static NOINIT volatile uint32_t boot_count;
static NOINIT struct {
    uint32_t speed;
    uint32_t limits[4];
} settings;
static NOINIT uint8_t buffer[64];
static NOINIT Message original, copy;
static NOINIT Flags flags;
static PUF_REGION uint8_t fingerprint[32];
static volatile uint32_t sink;

/* C would not keep these two side by side. */
__asm__(".pushsection .bss; .balign 8\n"
        "balance: .space 512; .size balance, 512\n"
        "small_stack: .space 128; .size small_stack, 128\n"
        "small_stack_top: .popsection");
extern uint32_t small_stack_top[];

/* Keeps the compiler from knowing what a variable holds. */
static APART void lose_track(void *variable)
{
    __asm__ volatile("" : : "r"(variable) : "memory");
}

static APART void copy_bytes(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((volatile uint8_t *)to)[i] = ((const volatile uint8_t *)from)[i]; /* byte copy */
    }
}

static APART uint32_t sum(const uint8_t *bytes, size_t size)
{
    uint32_t total = 0;

    for (size_t i = 0; i < size; i++) {
        total += bytes[i]; /* summing */
    }
    return total;
}

static APART void count_boots(void)
{
    boot_count++; /* global */
}

static APART void read_member(void)
{
    settings.speed = 1;
    lose_track(&settings);
    sink = settings.limits[2]; /* member */
}

static APART void read_local(void)
{
    struct {
        uint32_t room[200], length;
        uint32_t more[200];
    } parser;

    lose_track(&parser);
    sink = *(volatile uint32_t *)&parser.length; // NOLINT: local
}

static APART void dirty_the_stack(void)
{
    volatile uint32_t words[16];

    for (size_t i = 0; i < 16; i++) {
        words[i] = i;
    }
    sink = words[1];
}

static APART void use_what_a_call_has_left(void)
{
    uint32_t counts[8];

    lose_track(counts);
    sink = *(volatile uint32_t *)&counts[2] + 1; // NOLINT: left over
}

static APART void read_a_bit(void)
{
    sink = *(volatile uint32_t *)(0x22000000 + 32 * ((uint32_t)&flags - 0x20000000)) + 1; /* bit */
}

static APART void choose(uint32_t which)
{
    __asm__ volatile("cmp %0, #1; itte eq; moveq r1, #1; addeq r1, #2; movne r1, #3; movs r1, #4"
                     :
                     : "l"(which)
                     : "r1", "cc");
}

static APART void sum_past_what_is_filled(void)
{
    copy_bytes(buffer, "twelve bytes", 12);
    sink = sum(buffer, 16) + 1; /* caller of sum */
}

static APART void use_a_copy(void)
{
    copy_bytes(buffer, buffer + 32, 4);
    if (buffer[1] == 7) { /* use of the copy */
        console_put('7');
    }
}

static APART void copy_padding(void)
{
    Message local;

    original.kind = 1;
    original.value = 2;
    original.port = 3;
    lose_track(&original);
    local = original;
    lose_track(&local);
    copy_bytes(&copy, &local, sizeof copy);
    lose_track(&copy);
    sink = copy.kind + copy.value + copy.port + (*(volatile uint32_t *)&copy & 0xff);
}

static APART void use_a_bit_field(void)
{
    flags.mode = 5;
    lose_track(&flags);
    if (flags.mode == 5) {
        sink = flags.mode;
    }
}

void pendsv_handler(void);
void pendsv_handler(void)
{
    sink = settings.speed; /* in the handler */
}

static APART void recurse(uint32_t depth)
{
    volatile uint32_t frame[4] = {depth, depth, depth, depth}; /* recursing */

    if (depth) {
        recurse(depth - 1);
    }
    sink = frame[0];
}

static APART void run_on_the_small_stack(uint32_t depth)
{
    register uint32_t argument __asm__("r0") = depth;

    __asm__ volatile("mov r4, sp; mov sp, %1; blx %2; mov sp, r4"
                     : "+r"(argument)
                     : "r"(small_stack_top), "r"(recurse)
                     : "r1", "r2", "r3", "r4", "r12", "lr", "cc", "memory");
}

static APART void print_by_semihosting(const void *byte)
{
    __asm__ volatile("movs r0, #3; mov r1, %0; bkpt 0xab"
                     :
                     : "r"(byte)
                     : "r0", "r1", "cc", "memory");
}

static APART void send_by_dma(const void *bytes)
{
#ifdef __ARM_FP
    static const uint32_t pointer = 0x40028544; /* UARTE1 */
    static const uint32_t writes[][2] = {{0x40028500, 8}, {0x40028548, 1}, {0x40028008, 1}};
#else
    static const uint32_t pointer = 0x40020050; /* channel 4 of DMA1, to USART1 */
    static const uint32_t writes[][2] = {
        {0x4002004c, 0x40013804}, {0x40020048, 1}, {0x40020044, 0x91}, {0x40013814, 0x80}};

    AT(0x40021014) |= 1;
#endif
    AT(pointer) = (uint32_t)bytes;
    for (size_t i = 0; i < sizeof writes / sizeof *writes; i++) {
        AT(writes[i][0]) = writes[i][1];
    }
}

/* The heap ends a little below the stack. */
void *sbrk(int increment);
APART void *sbrk(int increment)
{
    return (char *)__builtin_frame_address(0) - 256 - increment;
}

static APART void run_command(char letter)
{
    if (letter == 'g') {
        count_boots(); /* caller of count_boots */
    } else if (letter == 'm') {
        read_member();
    } else if (letter == 'l') {
        read_local();
    } else if (letter == 'k') {
        dirty_the_stack();
        use_what_a_call_has_left();
        sink = 0; /* so that neither is a tail call */
    } else if (letter == 'a') {
        read_a_bit();
    } else if (letter == 'i') {
        choose(1);
    } else if (letter == 's') {
        sum_past_what_is_filled();
    } else if (letter == 'c') {
        use_a_copy();
    } else if (letter == 'p') {
        copy_padding();
    } else if (letter == 'b') {
        use_a_bit_field();
    } else if (letter == 'f') {
        sink = sum(fingerprint, sizeof fingerprint);
    } else if (letter == 'h') {
        ICSR = 1 << 28;
    } else if (letter == 'o' || letter == 'n') {
        run_on_the_small_stack(letter == 'o' ? 8 : 1);
    } else if (letter == 'e') {
        print_by_semihosting(&buffer[5]);
    } else if (letter == 'd') {
        send_by_dma(&buffer[5]);
    } else if (letter == 'O' || letter == 'N') {
        sink = (uint32_t)sbrk(letter * 16);
        recurse(letter == 'O' ? 20 : 1);
    } else if (letter == 'u') {
        __asm__ volatile(".inst.n 0xbf04, 0xe000, 0xbf00, 0xbf00"); /* a jump within an IT block */
    }
    console_print("done\n");
}

int main(void)
{
    console_start();
    console_print("ready\n");
    for (;;) {
        run_command(console_get());
    }
}
