#include "emulator/hw/profile_keys.h"

#define AT(field) offsetof(SramProfile, field)
#define TWENTY_YEARS_S 631152000.0

const ProfileSection profile_sections[PROFILE_SECTIONS] = {
    {"cells",
     {
         {"noise", AT(noise), UNIT_NONE, 0.001, 10},
         {"noise_spread", AT(noise_log_deviation), UNIT_NONE, 0, 1},
         {"bias", AT(bias), UNIT_NONE, -10, 10},
         {"bias_spread", AT(bias_deviation), UNIT_NONE, 0, 10},
         {"per_kelvin", AT(mismatch_per_kelvin), UNIT_NONE, 0, 1},
     }},
    {"retention",
     {
         {"median_time", AT(retention_median_s), UNIT_SECONDS, 1e-6, 86400},
         {"time_spread", AT(retention_log_deviation), UNIT_NONE, 0.001, 3},
         {"jitter", AT(retention_log_jitter), UNIT_NONE, 0, 3},
         {"activation_energy", AT(retention_activation_ev), UNIT_ELECTRONVOLTS, 0, 2},
         {"voltage", AT(retention_mean_mv), UNIT_MILLIVOLTS, 0, 300},
         {"voltage_spread", AT(retention_deviation_mv), UNIT_MILLIVOLTS, 1, 300},
     }},
    {"ramp",
     {
         {"bias", AT(ramp_bias), UNIT_NONE, -10, 10},
         {"mismatch", AT(ramp_mismatch), UNIT_NONE, 0, 10},
         {"half_time", AT(ramp_half_s), UNIT_SECONDS, 1e-6, 86400},
     }},
    {"aging",
     {
         {"drift_per_year", AT(drift_per_year), UNIT_NONE, 0, 10},
         {"time_exponent", AT(drift_time_exponent), UNIT_NONE, 0.05, 1},
         {"voltage_exponent", AT(drift_voltage_exponent), UNIT_NONE, 0, 10},
         {"activation_energy", AT(drift_activation_ev), UNIT_ELECTRONVOLTS, 0, 2},
         {"recoverable", AT(recoverable_share), UNIT_NONE, 0, 1},
         {"recovery_time", AT(recovery_s), UNIT_SECONDS, 1, TWENTY_YEARS_S},
         {"typical_zeroed", AT(typical_zeroed_bytes), UNIT_BYTES, 0, 16 << 20},
     }},
    {"past_use",
     {
         {"median_time", AT(past_median_s), UNIT_SECONDS, 0, TWENTY_YEARS_S},
         {"time_spread", AT(past_log_deviation), UNIT_NONE, 0, 3},
         {"zeros", AT(past_zeros), UNIT_NONE, -1, 1},
     }},
};
