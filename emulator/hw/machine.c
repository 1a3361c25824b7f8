#include "emulator/hw/machine.h"

#include "emulator/util/text.h"

const Machine *machine_find(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    int32_t index = 0;

    for (const Machine *const *machine = machines; *machine; machine++) {
        g_ptr_array_add(names, (char *)(*machine)->name);
    }
    g_ptr_array_add(names, NULL);
    index = text_choose(name, (const char *const *)names->pdata, "machine", error);
    return index < 0 ? NULL : machines[index];
}

const MemorySpec *machine_memory(const Machine *machine, MemoryKind kind)
{
    const MemorySpec *memory = machine->memories;

    while (memory->kind != kind) {
        memory++;
    }
    return memory;
}

const MemorySpec *machine_memory_named(const Machine *machine, const char *name, GError **error)
{
    const char *names[MACHINE_MAX_MEMORIES + 1] = {0};
    int32_t index = 0;

    for (uint32_t i = 0; i < machine->memory_count; i++) {
        names[i] = machine->memories[i].name;
    }
    index = text_choose(name, names, "memory", error);
    return index < 0 ? NULL : &machine->memories[index];
}

const MemorySpec *machine_memory_at(const Machine *machine, uint32_t address, uint32_t size)
{
    for (uint32_t i = 0; i < machine->memory_count; i++) {
        const MemorySpec *memory = &machine->memories[i];
        const uint32_t offset = address - memory->base;

        if (memory->kind != MEMORY_EXTERNAL && offset < memory->size &&
            size <= memory->size - offset) {
            return memory;
        }
    }
    return NULL;
}

bool machine_has_register(const Machine *machine, uint32_t address)
{
    for (uint32_t i = 0; i < machine->device_count; i++) {
        if (address - machine->devices[i].base < machine->devices[i].size) {
            return true;
        }
    }
    return false;
}

uint32_t machine_unalias(const Machine *machine, uint32_t address)
{
    for (uint32_t i = 0; i < machine->memory_count; i++) {
        const MemorySpec *memory = &machine->memories[i];

        if (memory->has_alias && address - memory->alias < memory->size) {
            return address - memory->alias + memory->base;
        }
    }
    return address;
}

bool machine_parse_pace(const char *text, uint64_t *value, GError **error)
{
    static const char *const paces[] = {"patient", "line", NULL};
    const int32_t pace = text_choose(text, paces, "pace", error);

    *value = (uint64_t)MAX(pace, 0);
    return pace >= 0;
}
