/* Applications that are linked above a bootloader, and given without it. */
#include "tests/support/program.h"

#define MISSING "is missing at 0x0"

/* It prints its name from the handler of an SVC, which takes a right VTOR. */
static void build(const char *name, uint32_t address)
{
    write_file("app.s", text_of(".syntax unified; .thumb\n"
                                ".word 0x20001000, reset, 0, 0, 0, 0, 0, 0, 0, 0, 0, svcall\n"
                                ".global reset; .thumb_func; reset: push {lr}; svc 0; b .\n"
                                ".thumb_func; svcall: push {lr}; movs r0, 4; ldr r1, =name\n"
                                "bkpt 0xab; pop {pc}; .ltorg\n"
                                "name: .asciz \"%s\\n\"\n",
                                name));
    output_of(
        "arm-none-eabi-gcc -mcpu=cortex-m3 -nostdlib app.s -Wl,-e,reset,-Ttext=%#x -o %s.elf && "
        "arm-none-eabi-objcopy -O binary %s.elf %s.bin",
        address, name, name, name);
}

static Ran run(const char *arguments)
{
    const Ran ran = shell("coldcell run --option console=semihosting %s", arguments);

    assert_status(ran, 0);
    return ran;
}

TEST(every_reset_starts_an_application_from_its_own_vectors_on_each_board_and_engine)
{
    static const struct {
        uint32_t address;
        const char *note;
    } boards[] = {
        {0x08002000, "a bootloader is missing at 0x08000000"},
        {0x27000, "a SoftDevice or bootloader is missing at 0x00000000"},
    };
    static const char *const ways[] = {"app.elf --engine qemu", "app.bin --engine unicorn"};

    for (size_t i = 0; i < G_N_ELEMENTS(boards); i++) {
        build("app", boards[i].address);
        for (size_t j = 0; j < G_N_ELEMENTS(ways); j++) {
            const Ran ran =
                run(text_of("%s --step 'expect: app' --step 'reset: pin' --step "
                            "'expect: app' --step 'power_cycle: 1s' --step 'expect: app'"
                            " --time 2s",
                            ways[j]));

            assert_string_equal(ran.out, "app\napp\napp\n");
            assert_contains(ran.err, boards[i].note);
            assert_contains(ran.err, text_of("vector table at 0x%08x", boards[i].address));
        }
    }
}

TEST(a_stored_board_starts_its_application_until_a_bootloader_is_programmed)
{
    Ran ran;

    build("app", 0x08002000);
    build("boot", 0x08000000);
    run("app.elf --state board --time 1ms");
    ran = run("--state board --time 1ms");
    assert_string_equal(ran.out, "app\n");
    assert_contains(ran.err, MISSING);
    run("boot.elf --state board --time 1ms");
    ran = run("app.elf --state board --time 1ms");
    assert_string_equal(ran.out, "boot\n");
    assert_lacks(ran.err, MISSING);
}

TEST(a_flash_step_starts_the_new_application_unless_a_softdevice_is_below_it)
{
    static const char steps[] = "low.elf --step 'run: 1ms' --step 'flash: high.elf' --time 5ms";

    build("low", 0x08002000);
    build("high", 0x08010000);
    assert_string_equal(run(steps).out, "low\nhigh\n");
    assert_string_equal(run("high.elf low.elf --time 1ms").out, "low\n");
    build("low", 0x1000);
    build("high", 0x27000);
    assert_string_equal(run(steps).out, "low\nlow\n");
}

TEST(a_softdevice_finds_in_ram_what_the_master_boot_record_would_leave_there)
{
    build("low", 0x1000);
    run("low.elf --time 1ms --step 'read: {at: 0x20000000, size: 4, into: word}' "
        "--step 'assert: le(word) == 0x1000'");
}

TEST(a_board_whose_bootloader_is_erased_stays_bricked)
{
    Ran ran;

    build("app", 0x08002000);
    build("boot", 0x08000000);
    write_file("erased.hex", ":020000040800F2\n:08000000FFFFFFFFFFFFFFFF00\n:00000001FF\n");
    ran = shell("coldcell run --option console=semihosting boot.elf app.elf --step 'run: 1ms' "
                "--step 'flash: erased.hex' --time 5ms");
    assert_int_not_equal(ran.status, 0);
    assert_contains(ran.err, "0xfffffffe");
    assert_string_equal(ran.out, "boot\n");
    assert_lacks(ran.err, MISSING);
}

TEST(a_raw_image_that_would_also_fit_at_the_start_of_flash_goes_where_it_is_linked_for)
{
    build("app", 0x08002000);
    output_of("truncate -s 40K app.bin");
    assert_contains(run("app.bin --time 1ms").err, "vector table at 0x08002000");
    build("app", 0x08008200);
    output_of(
        "printf '\\x3d\\xb8\\xf3\\x96\\0\\0\\0\\0\\0\\2' >headed.bin; truncate -s 512 headed.bin; "
        "cat app.bin >>headed.bin");
    assert_string_equal(run("headed.bin --time 1ms").out, "app\n");
}

TEST(the_board_is_guessed_for_a_pipe_too)
{
    build("app", 0x27000);
    assert_string_equal(run("<(cat app.bin) --time 1ms").out, "app\n");
}

TEST(a_raw_image_that_is_cut_short_before_its_reset_handler_is_not_moved)
{
    /* The handler would land among the vectors, or the pointers fit the start of flash. */
    uint32_t words[][128] = {
        {0x20001000, 0x08000429},
        {0x20001000, 0x08000501, 0x08000081, 0x08000085, [32] = 0xb500, 0xb500}};

    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        Ran ran;

        write_bytes("app.bin", words[i], sizeof words[i]);
        ran = shell("coldcell run app.bin --machine m3 --time 1ms");
        assert_status(ran, 2);
        assert_contains(ran.err, "cut short");
    }
}

TEST(a_raw_image_that_does_not_show_its_address_needs_one)
{
    const uint32_t words[2048] = {0x20001000, 0x08010009};
    Ran ran;

    write_bytes("app.bin", words, sizeof words);
    ran = shell("coldcell run app.bin");
    assert_status(ran, 2);
    assert_contains(ran.err, "give it as FILE@ADDRESS");
}
