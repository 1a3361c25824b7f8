/* link and drop_frames: who hears what. */
#include <math.h>
#include <string.h>

#include "emulator/steps/radio/feature.h"
#include "emulator/util/quantity.h"

typedef struct {
    const Node *between, *from, *to;
    RadioLink link;
    bool senders[NODES], receivers[NODES];
} LinkArguments;

typedef struct {
    const Node *sender, *receiver;
    GBytes *contained;
    DropRule rule;
} DropArguments;

static bool parse_with_unit(const char *text, const char *unit, double least, double most,
                            double *value)
{
    const size_t digits = strspn(text, "+-.0123456789");
    g_autofree char *number = g_strndup(text, digits);

    return text_same(text + digits + strspn(text + digits, " "), unit) &&
           parse_real(number, least, most, value, NULL);
}

static bool parse_level(G_GNUC_UNUSED const Field *field, const char *text, void *value,
                        GError **error)
{
    double dbm = AIR_SILENCE_DBM;
    const bool sound = text_same(text, "none") || parse_with_unit(text, "dBm", -120, 0, &dbm);

    *(int8_t *)value = (int8_t)lround(dbm);
    return sound || bad_input(error, "'%s' is not a level; write -120dBm to 0dBm, or none", text);
}

static bool parse_loss(G_GNUC_UNUSED const Field *field, const char *text, void *value,
                       GError **error)
{
    double percent = 0;
    const bool sound = text_same(text, "0") || parse_with_unit(text, "%", 0, 100, &percent);

    *(uint16_t *)value = (uint16_t)lround(percent * LOSS_SCALE / 100);
    return sound || bad_input(error, "'%s' is not a share of frames; write 0%% to 100%%", text);
}

static const FieldType field_level = {"-70dBm", .parse = parse_level};
static const FieldType field_loss = {"10%", .parse = parse_loss};

const Field link_keys[] = {
    FIELD("between", field_node, LinkArguments, between,
          "Links each of these boards with each other one, in both directions", FIELD_LIST),
    FIELD("from", field_node, LinkArguments, from,
          "The senders of a one-way link, which default to every board", FIELD_SEVERAL),
    FIELD("to", field_node, LinkArguments, to,
          "The receivers of a one-way link, which default to every board", FIELD_SEVERAL),
    FIELD("level", field_level, LinkArguments, link.dbm,
          "The level at which a frame that is sent at 0 dBm arrives, or none", .initial = "-40dBm"),
    FIELD("loss", field_loss, LinkArguments, link.loss, "The share of frames that never arrive"),
    {0},
};

static const Field drop_keys[] = {
    FIELD("count", field_count, DropArguments, rule.left, "How many", FIELD_SHORTHAND,
          .initial = "1", .least = 1),
    FIELD("sender", field_node, DropArguments, sender, "Only frames from these boards",
          FIELD_SEVERAL),
    FIELD("receiver", field_node, DropArguments, receiver, "Only these boards miss them",
          FIELD_SEVERAL),
    FIELD("contains", field_hex, DropArguments, contained,
          "Only frames that contain these bytes, in hex"),
    {0},
};

bool argument_nodes(Plan *plan, const Node *names, bool nodes[NODES], GError **error)
{
    for (uint32_t i = 0; !names && i < plan_board_count(plan); i++) {
        nodes[i] = true;
    }
    if (names && node_list_length(names) == 0) {
        return node_error(names, error, "the list is empty");
    }
    for (uint32_t i = 0; names && i < node_list_length(names); i++) {
        const Node *name = node_list_item(names, i);
        const char *text = plan_text(plan, name, error);
        uint32_t index = SCRIPT_NODE;

        if (!text ||
            (!text_same(text, SCRIPT_NAME) && !plan_find_board(plan, name, &index, error))) {
            return false;
        }
        nodes[index] = true;
    }
    return true;
}

static bool parse_link(Plan *plan, const Node *value, void *arguments, GError **error)
{
    LinkArguments *step = arguments;

    if (step->between && (step->from || step->to)) {
        return node_error(value, error, "give 'between', or else 'from' and 'to'");
    }
    if (step->between && node_list_length(step->between) < 2) {
        return node_error(step->between, error, "a link is between two or more, as in [a, b]");
    }
    plan_medium(plan)->has_script_node |= !plan->boards;
    return argument_nodes(plan, step->between ? step->between : step->from, step->senders, error) &&
           argument_nodes(plan, step->between ? step->between : step->to, step->receivers, error);
}

static void set_links(const LinkArguments *step, Conditions *conditions)
{
    for (uint32_t from = 0; from < NODES; from++) {
        for (uint32_t to = 0; step->senders[from] && to < NODES; to++) {
            if (step->receivers[to]) {
                conditions->links[from][to] = step->link;
            }
        }
    }
}

bool links_compile(Plan *plan, const Node *list, Conditions *conditions, GError **error)
{
    if (!node_require(list, NODE_LIST, error)) {
        return false;
    }
    for (uint32_t i = 0; i < list->items->len; i++) {
        LinkArguments link = {0};

        if (!field_read(&plan->compiler.source, &link_steps[0].value, node_item(list, i), &link,
                        error) ||
            !parse_link(plan, node_item(list, i), &link, error)) {
            return false;
        }
        set_links(&link, conditions);
    }
    return true;
}

static bool run_link(Session *session, const Step *step)
{
    set_links(step->arguments, &member_of(session)->medium->conditions);
    return true;
}

static bool parse_drop(Plan *plan, const Node *value, void *arguments, GError **error)
{
    DropArguments *step = arguments;
    DropRule *rule = &step->rule;

    if (step->contained && g_bytes_get_size(step->contained) > MOST_DROP_BYTES) {
        return node_error(node_find(value, "contains"), error, "more than the limit of %d bytes",
                          MOST_DROP_BYTES);
    }
    if (step->contained) {
        rule->size = (uint32_t)g_bytes_get_size(step->contained);
        memcpy(rule->contained, g_bytes_get_data(step->contained, NULL), rule->size);
    }
    rule->line = value->line;
    plan_medium(plan)->has_script_node |= !plan->boards;
    return argument_nodes(plan, step->sender, rule->senders, error) &&
           argument_nodes(plan, step->receiver, rule->receivers, error);
}

static bool run_drop(Session *session, const Step *step)
{
    DropRule *rules = member_of(session)->medium->conditions.drops;

    for (DropRule *rule = rules; rule < rules + MOST_DROP_RULES; rule++) {
        if (!rule->left) {
            *rule = ((const DropArguments *)step->arguments)->rule;
            return true;
        }
    }
    return script_error(session, "%d of these steps are still waiting for their frames",
                        MOST_DROP_RULES);
}

const StepType link_steps[] = {
    {STEP("link", field_map, LinkArguments, "Sets the level and the loss between radios",
          .fields = link_keys),
     .parse = parse_link, .run = run_link, .is_of_script = true},
    {STEP("drop_frames", field_map, DropArguments, "Keeps the next frames from arriving",
          .fields = drop_keys),
     .parse = parse_drop, .run = run_drop, .is_of_script = true},
    {.run = NULL},
};
