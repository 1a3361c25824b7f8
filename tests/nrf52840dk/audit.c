/* The audit of the nRF52840 DK's guests, and of its own protections. */
#include "tests/support/targets.h"

/* A letter for each threat. The cells have no bias, so a whole search for a key takes minutes. */
static const char *audit(const char *target, int status)
{
    const Ran ran = shell("coldcell audit %s --chip 1 --set guesses=1000 --json r.json", target);

    assert_status(ran, status);
    return verdicts("r.json");
}

TEST(the_weak_guest_falls_to_every_threat_and_the_hardened_one_to_none)
{
    assert_string_equal(audit(DEMO_TARGET("nrf52840dk-weak"), 1), "vvvvvvv");
    assert_string_equal(audit(DEMO_TARGET("nrf52840dk-hardened"), 0), "rrrrrrr");
}

/* Against the weak guest, with one substitution in its target. */
static const char *outcome(const char *attack, const char *from, const char *to)
{
    output_of("sed 's|%s|%s|' '" SOURCE_FOLDER "/scenarios/targets/nrf52840dk-weak.yaml' > t.yaml",
              from, to);
    return text_of("%s: %s", attack, attack_outcome(attack, "--target t.yaml --chip 1 --trials 3"));
}

static void check_each(const char *const *attacks, const char *from, const char *to,
                       const char *result)
{
    for (; *attacks; attacks++) {
        assert_string_equal(outcome(*attacks, from, "&"), text_of("%s: harm", *attacks));
        assert_string_equal(outcome(*attacks, from, to), text_of("%s: %s", *attacks, result));
    }
}

#define SEALED "cold_boot:", "  - call: board_protect_flash\\ncold_boot:"

TEST(approtect_alone_stops_the_debugger)
{
    check_each((const char *[]){"t1-read-key", "t1-read-seed", "t1-read-pattern",
                                "t1-plant-pattern", "t1-rewrite-firmware", NULL},
               SEALED, "none");
}

TEST(approtect_does_not_save_a_key_whose_helper_data_is_in_the_nor)
{
    check_each((const char *[]){"t1-nrf52840dk-erase-all", NULL}, SEALED, "harm");
}

TEST(the_mpu_alone_stops_software)
{
    check_each((const char *[]){"t4-seed-left", "t4-key-cells-left", "t5-overwrite-marker",
                                "t5-overwrite-helper", "t6-nrf52840dk-retain-chosen-ram",
                                "t6-nrf52840dk-retain-without-marker", NULL},
               "^firmware:.*",
               "firmware: " BUILD_FOLDER "/tests/guests/nrf52840dk/weak-confined.elf", "none");
}
