/* bare-unicorn FILE: runs an M3 guest on Unicorn with no hook but for its exit. */
#include <unicorn/unicorn.h>

#include "emulator/image/image.h"

static void on_exception(uc_engine *uc, G_GNUC_UNUSED uint32_t number, G_GNUC_UNUSED void *context)
{
    uc_emu_stop(uc);
}

int main(int count, char **words)
{
    const Machine *machine = machine_find("m3", NULL);
    const MemorySpec *flash = machine_memory(machine, MEMORY_FLASH);
    const MemorySpec *sram = machine_memory(machine, MEMORY_SRAM);
    g_autoptr(Image) image = count == 2 ? image_read(words[1], machine, NULL) : NULL;
    uint32_t vectors[2] = {0};
    uc_engine *uc = NULL;
    uc_hook hook = 0;

    if (!image || uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &uc) != UC_ERR_OK) {
        return 2;
    }
    uc_ctl_set_cpu_model(uc, UC_CPU_ARM_CORTEX_M3);
    uc_mem_map(uc, flash->base, flash->size, UC_PROT_ALL);
    uc_mem_map(uc, sram->base, sram->size, UC_PROT_ALL);
    for (guint i = 0; i < image->segments->len; i++) {
        const Segment *segment = &g_array_index(image->segments, Segment, i);

        uc_mem_write(uc, segment->address, segment->bytes->data, segment->bytes->len);
    }
    uc_mem_read(uc, flash->base, vectors, sizeof vectors);
    uc_reg_write(uc, UC_ARM_REG_SP, &vectors[0]);
    uc_hook_add(uc, &hook, UC_HOOK_INTR, on_exception, NULL, 1, 0);
    return uc_emu_start(uc, vectors[1], 0, 0, 0) != UC_ERR_OK;
}
