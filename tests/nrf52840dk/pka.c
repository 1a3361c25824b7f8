/* The CryptoCell's PKA through its registers, against GMP's integers. */
#include <gmp.h>

#include "tests/nrf52840dk/cryptocell.h"

enum {
    OPCODE = CC + 0x80,
    STATUS = CC + 0x88,
    LENGTHS = CC + 0x90,
    PIPE = CC + 0xb0,
    DONE = CC + 0xb4,
    WRITE_ADDRESS = CC + 0xd4,
    WRITE_DATA = CC + 0xd8,
    READ_DATA = CC + 0xdc,
    READ_ADDRESS = CC + 0xe4
};
enum { N, A = 2, B, C, R, TEMPORARY = 30, IMMEDIATE = 32, DISCARD = 32 };
enum {
    ADD = 4,
    SUBTRACT,
    MOD_ADD,
    MOD_SUBTRACT,
    AND,
    OR,
    XOR,
    SHR0 = 12,
    SHR1,
    SHL0,
    SHL1,
    MUL_LOW,
    MOD_MUL,
    MOD_MUL_N,
    MOD_EXP,
    DIVIDE,
    MOD_INV,
    MOD_DIV,
    MUL_HIGH,
    MOD_MLAC,
    MOD_MLAC_NR,
    REDUCE = 27
};
enum { SIGN = BIT(8), CARRY = BIT(9), ZERO = BIT(12), BY_ZERO = BIT(14), PKA_INTERRUPT = BIT(9) };

static uint32_t words; /* of a register */

/* As Arm's driver does: size 0 is the modulus's, and size 1 a whole register's. */
static void lay_out(uint32_t bits)
{
    words = (bits + 63) / 64 * 2 + 2;
    for (uint32_t reg = 0; reg < 32; reg++) {
        set(CC + 4 * reg, reg <= R           ? reg * words
                          : reg >= TEMPORARY ? (reg - TEMPORARY + R + 1) * words
                                             : 0xffc);
    }
    set(LENGTHS, bits);
    set(LENGTHS + 4, 32 * words);
}

static void load(uint32_t reg, const mpz_t number)
{
    set(WRITE_ADDRESS, get(CC + 4 * reg));
    for (uint32_t i = 0; i < words; i++) {
        set(WRITE_DATA, (uint32_t)(mpz_getlimbn(number, i / 2) >> i % 2 * 32));
    }
}

static const char *hex_of(const mpz_t number)
{
    return scratch(mpz_get_str(NULL, 16, number), free);
}

static const char *hex_in(uint32_t reg)
{
    uint32_t content[128];
    const char *hex = NULL;
    mpz_t number;

    set(READ_ADDRESS, get(CC + 4 * reg));
    for (uint32_t i = 0; i < words; i++) {
        content[i] = get(READ_DATA);
    }
    mpz_init(number);
    mpz_import(number, words, -1, 4, 0, 0, content);
    hex = hex_of(number);
    mpz_clear(number);
    return hex;
}

static uint32_t opcode(uint32_t operation, uint32_t size, uint32_t r, uint32_t a, uint32_t b)
{
    return operation << 27 | size << 24 | a << 18 | b << 12 | r << 6 | C;
}

static uint32_t run(uint32_t operation, uint32_t size, uint32_t r, uint32_t a, uint32_t b)
{
    set(OPCODE, opcode(operation, size, r, a, b));
    assert_int_equal(get(DONE), 0);
    pass(10 * VTIME_SECOND);
    assert_int_equal(get(DONE), 1);
    return get(STATUS);
}

typedef struct {
    mpz_t n, a, b, c, r, other;
} Numbers;

static void expect_plain(uint32_t operation, uint32_t shift, Numbers *x)
{
    void (*const simple[])(mpz_ptr, mpz_srcptr, mpz_srcptr) = {
        [ADD] = mpz_add, [SUBTRACT] = mpz_sub, [AND] = mpz_and,       [OR] = mpz_ior,
        [XOR] = mpz_xor, [MUL_LOW] = mpz_mul,  [DIVIDE] = mpz_fdiv_q, [MUL_HIGH] = mpz_mul};
    const mp_bitcnt_t width = 32UL * words;

    if (simple[operation]) {
        simple[operation](x->r, x->a, x->b);
        mpz_fdiv_q_2exp(x->r, x->r, operation == MUL_HIGH ? width : 0);
    } else {
        (operation >= SHL0 ? mpz_mul_2exp : mpz_fdiv_q_2exp)(x->r, x->a, shift);
        for (uint32_t i = 0; i < shift && operation % 2; i++) {
            mpz_setbit(x->r, operation == SHL1 ? i : width - 1 - i);
        }
    }
    mpz_fdiv_r_2exp(x->r, x->r, width);
}

static void check_plain(uint32_t operation, Numbers *x)
{
    const bool shifts = operation >= SHR0 && operation <= SHL1;
    const uint32_t shift = 1 + g_rand_int(test_random()) % 32;
    const uint32_t status = run(operation, 1, R, A, shifts ? shift - 1 : B);

    expect_plain(operation, shift, x);
    assert_string_equal(hex_in(R), hex_of(x->r));
    assert_int_equal(!!(status & ZERO), mpz_sgn(x->r) == 0);
    assert_int_equal(!!(status & SIGN), mpz_tstbit(x->r, 32UL * words - 1));
    if (operation <= SUBTRACT) {
        assert_int_equal(!!(status & CARRY),
                         operation == ADD ? mpz_cmp(x->r, x->a) < 0 : mpz_cmp(x->a, x->b) >= 0);
    }
    if (operation == DIVIDE) {
        mpz_mod(x->r, x->a, x->b);
        assert_string_equal(hex_in(A), hex_of(x->r));
    }
}

static void check_modular(uint32_t operation, Numbers *x)
{
    run(operation, operation <= MOD_SUBTRACT, R, operation == MOD_INV ? IMMEDIATE + 1 : A, B);
    if (operation == MOD_INV || operation == MOD_DIV) {
        mpz_gcd(x->other, x->b, x->n);
        assert_string_equal(hex_in(B), hex_of(x->other));
        if (!mpz_invert(x->r, x->b, x->n)) {
            return;
        }
        if (operation == MOD_DIV) {
            mpz_mul(x->r, x->r, x->a);
        }
    } else if (operation == MOD_EXP) {
        mpz_powm(x->r, x->a, x->b, x->n);
    } else if (operation == REDUCE) {
        mpz_set(x->r, x->a);
    } else {
        (operation == MOD_ADD        ? mpz_add
         : operation == MOD_SUBTRACT ? mpz_sub
                                     : mpz_mul)(x->r, x->a, x->b);
        mpz_addmul_ui(x->r, x->c, operation >= MOD_MLAC);
    }
    mpz_mod(x->r, x->r, x->n);
    assert_string_equal(hex_in(R), hex_of(x->r));
}

/* Long runs of ones and zeros find the carries. A product's operands may have 8 bits too many. */
static void draw(gmp_randstate_t random, uint32_t bits, uint32_t operand_bits, Numbers *x)
{
    const mpz_ptr operands[] = {x->a, x->b, x->c};

    mpz_rrandomb(x->n, random, bits);
    mpz_setbit(x->n, 0);
    load(N, x->n);
    for (uint32_t i = 0; i < 3; i++) {
        mpz_rrandomb(operands[i], random,
                     g_rand_int(test_random()) % 4 ? operand_bits
                                                   : 1 + g_rand_int(test_random()) % operand_bits);
        load(A + i, operands[i]);
    }
}

TEST(every_operation_agrees_with_gmp_on_random_operands_of_every_size)
{
    static const uint32_t sizes[] = {32, 64, 130, 192, 224, 255, 256, 384, 521, 1024, 2048, 3072};
    static const uint8_t plain[] = {ADD,  SUBTRACT, AND,  OR,      XOR,      SHR0,
                                    SHR1, SHL0,     SHL1, MUL_LOW, MUL_HIGH, DIVIDE};
    static const uint8_t modular[] = {MOD_ADD,   MOD_SUBTRACT, MOD_INV,  MOD_DIV,     MOD_MUL,
                                      MOD_MUL_N, MOD_EXP,      MOD_MLAC, MOD_MLAC_NR, REDUCE};
    gmp_randstate_t random;
    Numbers x;

    power_up_cryptocell();
    gmp_randinit_default(random);
    mpz_inits(x.n, x.a, x.b, x.c, x.r, x.other, NULL);
    for (uint32_t round = 0; round < 150; round++) {
        const uint32_t bits =
            round < G_N_ELEMENTS(sizes) ? sizes[round] : 32 + g_rand_int(test_random()) % 600;

        lay_out(bits);
        for (size_t i = 0; i < sizeof plain; i++) {
            draw(random, bits, 32 * words, &x);
            check_plain(plain[i], &x);
        }
        for (size_t i = 0; i < sizeof modular; i++) {
            draw(random, bits, modular[i] == MOD_INV || modular[i] == MOD_DIV ? bits : bits + 8,
                 &x);
            check_modular(modular[i], &x);
        }
    }
    mpz_clears(x.n, x.a, x.b, x.c, x.r, x.other, NULL);
    gmp_randclear(random);
    assert_string_equal(board_log_text(), "");
}

static void start_small(void)
{
    power_up_cryptocell();
    lay_out(64);
    run(OR, 1, N, IMMEDIATE + 13, IMMEDIATE);
    run(OR, 1, A, IMMEDIATE + 7, IMMEDIATE);
}

TEST(an_immediate_has_a_sign_in_sums_and_logic_and_none_in_products)
{
    start_small();
    run(AND, 1, R, A, IMMEDIATE + 0x1e);
    assert_string_equal(hex_in(R), "6");
    run(XOR, 1, R, A, IMMEDIATE + 0x1f);
    assert_string_equal(hex_in(R), "fffffffffffffffffffffffffffffff8");
    run(ADD, 1, R, A, IMMEDIATE + 0x1e);
    assert_string_equal(hex_in(R), "5");
    run(MOD_ADD, 1, R, A, IMMEDIATE + 0x18);
    assert_string_equal(hex_in(R), "c");
    run(MUL_LOW, 1, R, A, IMMEDIATE + 0x1f);
    assert_string_equal(hex_in(R), "d9");
    assert_true(run(XOR, 1, DISCARD + R, A, IMMEDIATE + 7) & ZERO);
    assert_true(run(DIVIDE, 1, DISCARD + R, A, IMMEDIATE) & BY_ZERO);
    assert_string_equal(hex_in(R), "d9");
}

TEST(one_operation_waits_behind_another_and_a_third_is_lost)
{
    start_small();
    set(ICR, PKA_INTERRUPT);
    set(IMR, ~(uint32_t)PKA_INTERRUPT);
    for (uint32_t i = 0; i < 3; i++) {
        assert_int_equal(get(PIPE), i < 2);
        set(OPCODE, opcode(ADD, 1, A, A, IMMEDIATE + 1));
    }
    assert_false(interrupt_is_raised(CC_INTERRUPT));
    pass(VTIME_US);
    assert_true(interrupt_is_raised(CC_INTERRUPT));
    assert_string_equal(hex_in(A), "9");
    assert_contains(board_log_text(), "PKA_PIPE is not ready");
}

TEST(a_cleared_number_stays_in_the_temporary_through_resets_but_not_through_a_power_cut)
{
    start_small();
    run(AND, 1, A, A, IMMEDIATE);
    assert_string_equal(hex_in(A), "0");
    board_reset(board, RESET_PIN);
    switch_cryptocell_on();
    lay_out(64);
    assert_string_equal(hex_in(TEMPORARY), "7");
    hold_supply(0, VTIME_SECOND);
    hold_supply(3000, VTIME_MS);
    switch_cryptocell_on();
    lay_out(64);
    assert_true(strlen(hex_in(TEMPORARY)) > 20);
}
