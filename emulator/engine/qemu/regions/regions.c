/* Whether code is translated as a block or as a region. */
#include "emulator/engine/qemu/regions/regions.h"

#include "accel/tcg/tb-context.h"
#include "emulator/engine/qemu/regions/profile.h"
#include "emulator/engine/qemu/regions/region.h"
#include "emulator/engine/qemu/regions/values.h"

int qemus_tcg_gen_code(TCGContext *context, TranslationBlock *block, target_ulong pc);

enum { CODE_TOO_LARGE = -2 };

bool regions_are_eager;

static GPtrArray *regions;
static unsigned flushes;
static bool is_off;
static uint16_t first_length; /* of the region that awaits its code, or 0 */

static bool translate_region(const Translation *translation)
{
    Region *region = region_build(translation);

    if (flushes != tb_ctx.tb_flush_count) {
        flushes = tb_ctx.tb_flush_count;
        g_ptr_array_set_size(regions, 0);
    }
    if (region) {
        g_ptr_array_add(regions, region);
        /* If the code is too large, QEMU tries again with half this count, and aborts at 1. */
        first_length = translation->block->icount;
        translation->block->icount = TCG_MAX_INSNS;
    } else {
        tcg_func_start(tcg_ctx);
    }
    return region != NULL;
}

void regions_translate(const Translation *translation)
{
    const TranslationBlock *block = translation->block;
    const uint32_t filters = CF_CLUSTER_MASK & ~(uint32_t)BLOCK_REPORTS_ALL;
    Profile *profile = profile_of(block->pc);
    const bool is_whole = !is_off && (tb_cflags(block) & ~filters) == CF_USE_ICOUNT &&
                          translation->code && pages_admit(block->pc);

    if (is_whole && (profile->wants_region || regions_are_eager)) {
        profile->wants_region = false;
        profile->starts_no_region = true; /* which stands if QEMU finds it too large */
        if (translation->most_instructions == TCG_MAX_INSNS && translate_region(translation)) {
            return;
        }
    }
    (is_whole && !profile->starts_no_region ? translate_profiled
                                            : qemu_translate_block)(translation);
}

int tcg_gen_code(TCGContext *s, TranslationBlock *tb, target_ulong pc_start)
{
    int size = 0;

    if (!first_length) {
        return qemus_tcg_gen_code(s, tb, pc_start);
    }
    tb->icount = first_length;
    first_length = 0;
    size = qemus_tcg_gen_code(s, tb, pc_start);
    profile_of(pc_start)->starts_no_region = size == CODE_TOO_LARGE;
    return size;
}

void regions_start(Board *our_board)
{
    const char *setting = g_getenv("COLDCELL_REGIONS");

    regions = g_ptr_array_new_with_free_func(g_free);
    regions_are_eager = g_strcmp0(setting, "always") == 0;
    is_off = g_strcmp0(setting, "never") == 0;
    region_runtime_start();
    pages_start(our_board);
    windows_start(our_board);
    values_start();
}
