/* The PUF library looks at RAM itself, and does not rest on RAM alone. */
#include "guest/labs/safe.h"
#include "guest/puf/puf.h"
#include "guest/puf/random.h"

static const PufConfig config = {.defences = PUF_PAPER | PUF_MIX_NOISE};

void before_startup(void)
{
    puf_init(&config);
}

const char *safe_choose_code(uint32_t *code)
{
    puf_start(&config, NULL);
    random_secure(code, sizeof *code);
    return puf_status.freshness == PUF_FRESH ? NULL : "RAM is not fresh";
}
