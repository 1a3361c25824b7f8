#include "emulator/util/owner.h"

typedef struct {
    void *data;
    GDestroyNotify destroy;
} Owned;

static void owned_clear(void *element)
{
    const Owned *owned = element;

    owned->destroy(owned->data);
}

Owner *owner_new(void)
{
    Owner *owner = g_array_new(FALSE, FALSE, sizeof(Owned));

    g_array_set_clear_func(owner, owned_clear);
    return owner;
}

void *owner_add(Owner *owner, void *data, GDestroyNotify destroy)
{
    if (data) {
        g_array_append_vals(owner, &(Owned){data, destroy}, 1);
    }
    return data;
}
