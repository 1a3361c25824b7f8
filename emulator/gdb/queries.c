/* The packets that only ask what the board is. */
#include "emulator/gdb/stub.h"

static GString *describe_registers(const Architecture *architecture)
{
    GString *xml = g_string_new(NULL);

    g_string_printf(xml, "<target version='1.0'><architecture>%s</architecture><osabi>none</osabi>",
                    architecture->gdb_name);
    for (const DebugRegister *reg = architecture->registers; reg->name; reg++) {
        if (reg->feature) {
            g_string_append_printf(xml, "%s<feature name='%s'>",
                                   reg == architecture->registers ? "" : "</feature>",
                                   reg->feature);
        }
        g_string_append_printf(xml, "<reg name='%s' bitsize='%u' type='%s'/>", reg->name,
                               32 * reg->words, reg->type);
    }
    return g_string_append(xml, "</feature></target>");
}

/* GDB will touch nothing outside the map, so all but flash is given as RAM. */
static GString *describe_memory(const Machine *machine)
{
    const MemorySpec *flash = machine_memory(machine, MEMORY_FLASH);
    const uint32_t end = flash->base + flash->size;
    GString *xml = g_string_new("<memory-map>");

    if (flash->base) {
        g_string_append_printf(xml, "<memory type='ram' start='0' length='0x%x'/>", flash->base);
    }
    g_string_append_printf(xml,
                           "<memory type='flash' start='0x%x' length='0x%x'><property "
                           "name='blocksize'>0x%x</property></memory>"
                           "<memory type='ram' start='0x%x' length='0x%x'/></memory-map>",
                           flash->base, flash->size, flash->page_size, end, -end);
    return xml;
}

/* Takes the document, which has none of the characters that the protocol escapes. */
static void reply_with_part(GdbServer *server, Cursor range, GString *document)
{
    uint32_t offset = 0;
    uint32_t size = 0;

    if (take_range(&range, &offset, &size) && range.at == range.end && offset <= document->len) {
        g_string_erase(document, 0, offset);
        g_string_prepend_c(document, document->len > size ? 'm' : 'l');
        gdb_reply(server, g_string_truncate(document, (size_t)size + 1)->str);
    } else {
        gdb_reply(server, GDB_MALFORMED);
    }
    g_string_free(document, TRUE);
}

void gdb_query(GdbServer *server, Cursor query)
{
    static const char *const fixed[][2] = {
        {"qAttached", "1"},
        {"qCRC", ""},
        {"qC", "QC1"},
        {"qfThreadInfo", "m1"},
        {"qsThreadInfo", "l"},
        {"vCont?", "vCont;c;C;s;S"},
        {"H", "OK"},
        {"T", "OK"},
        {"qXfer:features:read:", GDB_MALFORMED},
    };
    g_autofree char *features = NULL;
    const char *reply = ""; /* the protocol's word for a packet that it does not know */

    if (take_word(&query, "qXfer:features:read:target.xml:")) {
        reply_with_part(server, query,
                        describe_registers(architecture_of(client_machine(server->board))));
        return;
    }
    if (take_word(&query, "qXfer:memory-map:read::")) {
        reply_with_part(server, query, describe_memory(client_machine(server->board)));
        return;
    }
    if (take_word(&query, "qSupported")) {
        features = g_strdup_printf("PacketSize=%x;QStartNoAckMode+;qXfer:features:read+;"
                                   "qXfer:memory-map:read+;vContSupported+",
                                   GDB_LONGEST_PACKET);
        reply = features;
    } else if (take_word(&query, "QStartNoAckMode")) {
        server->connection.skips_acks = true;
        reply = "OK";
    }
    for (size_t i = 0; i < G_N_ELEMENTS(fixed) && !*reply; i++) {
        if (take_word(&query, fixed[i][0])) {
            reply = fixed[i][1];
            break;
        }
    }
    gdb_reply(server, reply);
}
