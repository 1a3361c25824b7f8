#include "emulator/medium/party.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emulator/hw/can_bus.h"
#include "emulator/medium/station.h"
#include "emulator/scenario/steps.h"

typedef enum {
    NO_ORDER,
    ORDER_STEP,
    ORDER_FINISH,
    ORDER_SAVE,
    ORDER_RESTORE,
    ORDER_COMPILE,
    ORDER_CALL,
    ORDER_REPORT,
    ORDER_ANSWER, /* to the board in focus */
} Order;

typedef struct {
    Party *party;
    uint64_t number;
    VTime time;
    Conditions conditions;
    Station *station;
    VTime wakes_at[MOST_BOARDS], notices[MOST_BOARDS];
} SavedParty;

static void write_message(const Party *party, const GByteArray *message)
{
    g_autoptr(GByteArray) framed = g_byte_array_new();

    put_number(framed, message->len);
    g_byte_array_append(framed, message->data, message->len);
    if (pwrite(party->file, framed->data, framed->len, sizeof(Medium)) != (ssize_t)framed->len) {
        _exit(ERROR_CANNOT_RUN);
    }
}

/* The reader points into the result. */
static void *read_message(const Party *party, Reader *reader)
{
    uint64_t size = 0;
    void *bytes = NULL;

    if (pread(party->file, &size, sizeof size, sizeof(Medium)) == (ssize_t)sizeof size) {
        bytes = g_malloc(size + 1);
    }
    if (!bytes || pread(party->file, bytes, size, sizeof(Medium) + sizeof size) != (ssize_t)size) {
        _exit(ERROR_CANNOT_RUN);
    }
    *reader = (Reader){bytes, size, false};
    return bytes;
}

static void put_variables(GByteArray *message, const GArray *variables)
{
    put_number(message, variables->len);
    for (guint i = 0; i < variables->len; i++) {
        const Value *value = &g_array_index(variables, Value, i);

        put_number(message, value->type);
        put_number(message, (uint64_t)value->is_real | (uint64_t)(value->data != NULL) << 1);
        put_bytes(message, &value->integer, sizeof value->integer);
        put_bytes(message, &value->real, sizeof value->real);
        put_blob(message, value->data);
    }
}

static void take_variables(Reader *reader, GArray *variables)
{
    const uint64_t count = take_number(reader);

    for (uint32_t i = 0; i < count; i++) {
        Value value = {.type = (ValueType)take_number(reader)};
        const uint64_t flags = take_number(reader);
        size_t size = 0;

        value.is_real = flags & 1;
        memcpy(&value.integer, take_bytes(reader, &size), sizeof value.integer);
        memcpy(&value.real, take_bytes(reader, &size), sizeof value.real);
        value.data = take_blob(reader);
        value.data = !value.data && flags & 2 ? g_bytes_new_static("", 0) : value.data;
        values_set(variables, i, value);
    }
}

static SystemStop run(Group *group, VTime deadline, uint32_t stop_at)
{
    return member_run(&((Party *)group)->member, deadline, stop_at);
}

static void put(Group *group, uint32_t port, uint8_t byte, VTime sent_at)
{
    member_put(&((Party *)group)->member, port, byte, sent_at);
}

/* While it is not this board's step. True once it has an order; false if the trial has ended. */
static bool follow(Party *party)
{
    Session *session = party->member.session;
    Outcome outcome = OUTCOME_EXITED;

    session_power_up(session);
    while (outcome == OUTCOME_EXITED || outcome == OUTCOME_MATCHED) {
        if (outcome == OUTCOME_MATCHED) {
            transcript_expect(&session->state.transcript, NULL); /* that of a run which is over */
        }
        outcome = session_await(session, VTIME_END, HAPPENED_TURN, AWAITS_NOTHING);
    }
    if (outcome != OUTCOME_HAPPENED && !party->member.medium->failed) {
        session_fail_with(session, g_strdup("to keep running"), outcome, 0);
        party->member.medium->failed = party->member.index + 1;
    }
    return outcome == OUTCOME_HAPPENED;
}

/* A board that sleeps is left behind, until it is needed. */
static bool come_to(Party *party, VTime time)
{
    Session *session = party->member.session;
    const VTime now = session->board->state.now;

    if (now >= time) {
        return true;
    }
    session_power_up(session);
    return session_pass_time(session, time - now);
}

static bool end_step(Party *party, bool has_passed)
{
    Medium *medium = party->member.medium;

    if (!has_passed && !medium->failed && !party->has_concluded) {
        medium->failed = party->member.index + 1;
    }
    return member_gather(&party->member) && has_passed;
}

/* The other boards. */

/* An opened board sends its log to the client itself. */
static void put_report(Party *party, GByteArray *answer)
{
    Session *session = party->member.session;
    const bool has_failed = party->member.medium->failed == party->member.index + 1;
    g_autoptr(GPtrArray) no_lines = g_ptr_array_new();

    session_collect_log(session);
    put_texts(answer, session->output ? no_lines : session->state.log);
    if (!session->output) {
        g_ptr_array_set_size(session->state.log, 0);
    }
    put_number(answer, session->board->state.now);
    put_number(answer, session->board->state.has_drawn_noise);
    put_number(answer, has_failed ? session->status : TRIAL_PASSED);
    if (has_failed && session->status != TRIAL_PASSED) {
        fields_put(answer, failure_fields, &session->failure);
    }
    session->status = TRIAL_PASSED;
    put_variables(answer, session->state.variables);
}

static void forget_snapshots(Party *party, Reader *request)
{
    for (uint64_t count = take_number(request); count; count--) {
        g_clear_pointer(&party->snapshots->pdata[take_number(request)], session_snapshot_free);
    }
}

static bool finish_here(const Party *party)
{
    Session *session = party->member.session;

    session_finish_alone(session);
    for (const Feature *const *feature = features; *feature; feature++) {
        if ((*feature)->judge) {
            (*feature)->judge(session, party->plan);
        }
    }
    return session->status == TRIAL_PASSED;
}

static bool act(Party *party, Order order, uint64_t number, Reader *request)
{
    Session *session = party->member.session;
    const VTime time = take_number(request);

    take_variables(request, session->state.variables);
    if (!come_to(party, time)) {
        return false;
    }
    if (order == ORDER_CALL) {
        party->host.serve(party->host.context, *request);
        return true;
    }
    return order == ORDER_FINISH
               ? finish_here(party)
               : step_run_here(session, &g_array_index(party->plan->boards->steps, Step, number));
}

static void serve_order(Party *party, Order order, GByteArray *answer)
{
    Session *session = party->member.session;
    Reader request;
    G_GNUC_UNUSED g_autofree void *bytes = read_message(party, &request);
    const uint64_t number = take_number(&request);

    if (order == ORDER_SAVE) {
        forget_snapshots(party, &request);
        member_exchange(&party->member, VTIME_NEVER);
        g_ptr_array_add(party->snapshots, session_save(session));
    } else if (order == ORDER_RESTORE) {
        session_restore(session, party->snapshots->pdata[number]);
        session->board->state.has_drawn_noise = false;
    } else if (order == ORDER_COMPILE) {
        g_autofree char *text = take_text(&request);

        party->plan->boards->usual = (uint32_t)take_number(&request);
        g_array_set_size(party->plan->boards->steps, (guint)number);
        party->host.compile(party->host.context, text);
    } else if (order == ORDER_REPORT) {
        party->host.flush(party->host.context);
        put_report(party, answer);
    } else {
        end_step(party, act(party, order, number, &request));
        put_report(party, answer);
    }
}

static Party *join(Session *session, const Plan *plan, int32_t file, GError **error)
{
    void *medium = mmap(NULL, sizeof(Medium), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    Party *party = NULL;

    if (medium == MAP_FAILED) {
        error_raise(error, ERROR_CANNOT_RUN, "the boards cannot share memory: %s",
                    g_strerror(errno));
        return NULL;
    }
    party = g_new(Party, 1);
    *party = (Party){.group = {.run = run, .put = put},
                     .member = {.medium = medium, .index = plan->board, .session = session},
                     .plan = plan,
                     .file = file,
                     .snapshots = g_ptr_array_new(),
                     .forgotten = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                     .references = 1};
    session->group = &party->group;
    session->board->air_received = g_array_new(FALSE, FALSE, sizeof(AirFrame));
    return party;
}

static void connect_wires(const Member *member)
{
    const Wiring *wiring = &member->medium->wiring;
    Board *board = member->session->board;

    for (const WireEnd *end = wiring->ends; end < wiring->ends + wiring->end_count; end++) {
        board->wired_ports |= end->board == member->index ? BIT(end->port) : 0;
    }
    if (wiring->can_buses[member->index]) {
        can_bus_wire(&board->devices[machine_can_bus(board->machine)]);
    }
}

bool party_serve(Session *session, const Plan *plan, int32_t file, PartyHost host, GError **error)
{
    Party *party = join(session, plan, file, error);
    Member *member = party ? &party->member : NULL;

    if (!member) {
        return false;
    }
    party->host = host;
    connect_wires(&party->member);
    host.has_joined(host.context);
    for (member_wait(member);;) {
        Medium *medium = member->medium;
        const Order order = medium->seats[member->index].order;
        g_autoptr(GByteArray) answer = NULL;

        if (!order) {
            if (medium->failed || !follow(party)) {
                if (!medium->seats[member->index].order) {
                    member_pass_turn(member, medium->active);
                }
            }
            continue;
        }
        medium->seats[member->index].order = NO_ORDER;
        answer = g_byte_array_new();
        serve_order(party, order, answer);
        write_message(party, answer);
        medium->seats[medium->focus].order = ORDER_ANSWER;
        member_pass_turn(member, medium->focus);
    }
}

/* The board in focus. */

static void name_board(const Party *party, uint32_t index, char **text)
{
    g_autofree char *name = text_shown(plan_board_name(party->plan, index));
    g_autofree char *old = *text;

    *text = g_strdup_printf("board %s: %s", name, old ? old : "");
}

static void take_report(Party *party, uint32_t index, bool takes_variables)
{
    Session *session = party->member.session;
    g_autoptr(GPtrArray) log = g_ptr_array_new();
    Reader answer;
    G_GNUC_UNUSED g_autofree void *bytes = read_message(party, &answer);
    TrialStatus status = TRIAL_PASSED;
    VTime time = 0;

    take_texts(&answer, log);
    session_collect_log(session);
    for (guint i = 0; i < log->len; i++) {
        name_board(party, index, (char **)&log->pdata[i]);
        g_ptr_array_add(session->state.log, log->pdata[i]);
    }
    time = take_number(&answer);
    session->board->state.has_drawn_noise |= take_number(&answer) != 0;
    status = (TrialStatus)take_number(&answer);
    if (status != TRIAL_PASSED) {
        failure_clear(&session->failure);
        fields_take(&answer, failure_fields, &session->failure);
        if (session->failure.step && !*session->failure.step) {
            g_clear_pointer(&session->failure.step, g_free);
        }
        name_board(party, index, &session->failure.seen);
        session->status = status;
        session->failed_on = 0;
        party->failed_at = time;
    } else if (takes_variables) {
        take_variables(&answer, session->state.variables);
        party->time = MAX(party->time, time);
    }
}

/* Returns once that board has answered. This one keeps running if time passes meanwhile. */
static void give_order(Party *party, uint32_t index, Order order, const GByteArray *request)
{
    Member *member = &party->member;
    Medium *medium = member->medium;
    Seat *own = &medium->seats[member->index];

    write_message(party, request);
    medium->seats[index].order = order;
    medium->active = index;
    for (member_pass_turn(member, index); !own->order;) {
        if ((medium->failed || !follow(party)) && !own->order) {
            member_pass_turn(member, index);
        }
    }
    own->order = NO_ORDER;
    medium->active = member->index;
}

static void order_all(Party *party, Order order, const GByteArray *request)
{
    for (uint32_t i = 0; i < party->member.medium->count; i++) {
        if (i != party->member.index) {
            give_order(party, i, order, request);
            if (order == ORDER_REPORT) {
                take_report(party, i, false);
            }
        }
    }
}

void party_share_steps(Party *party, const char *text)
{
    g_autoptr(GByteArray) request = g_byte_array_new();

    put_number(request, party->plan->boards->steps->len);
    put_text(request, text);
    put_number(request, party->plan->boards->usual);
    order_all(party, ORDER_COMPILE, request);
}

/* Gathers the logs, and the failure from whichever board has it. A caller may then go on. */
static bool conclude(Party *party, bool is_of_script)
{
    Member *member = &party->member;
    Session *session = member->session;
    const uint32_t failed = member->medium->failed;
    g_autoptr(GByteArray) request = g_byte_array_new();

    order_all(party, ORDER_REPORT, request);
    if (party->plan->boards && failed == member->index + 1 && !is_of_script &&
        session->status != TRIAL_PASSED) {
        name_board(party, member->index, &session->failure.seen);
    }
    member_exchange(member, session->board->state.now);
    station_capture(member->station, session->board, VTIME_NEVER);
    member->medium->failed = 0;
    party->has_concluded = failed;
    return !failed;
}

static bool catch_up(Party *party)
{
    return end_step(party, come_to(party, party->time));
}

/* `more` may be NULL. */
static bool delegate(Party *party, uint32_t index, Order order, uint32_t step,
                     const GByteArray *more)
{
    g_autoptr(GByteArray) request = g_byte_array_new();

    put_number(request, step);
    put_number(request, party->member.session->board->state.now);
    put_variables(request, party->member.session->state.variables);
    if (more) {
        g_byte_array_append(request, more->data, more->len);
    }
    give_order(party, index, order, request);
    take_report(party, index, true);
    return !party->member.medium->failed && catch_up(party);
}

bool party_call(Party *party, uint32_t index, const GByteArray *request)
{
    party->has_concluded = false;
    delegate(party, index, ORDER_CALL, 0, request);
    return conclude(party, false);
}

bool party_settle(Party *party)
{
    member_gather(&party->member);
    return conclude(party, false);
}

static bool carry_out(Group *group, const Step *step)
{
    Party *party = (Party *)group;
    Member *member = &party->member;
    Session *session = member->session;
    bool has_passed = false;

    party->has_concluded = false;
    session->state.marks.line = step->line;
    has_passed = step->type->is_of_script || step->board == member->index
                     ? end_step(party, step_run_here(session, step))
                     : delegate(party, step->board, ORDER_STEP, step->number, NULL);
    if (member->medium->failed) {
        conclude(party, step->type->is_of_script && session->failed_on <= OUTCOME_TIME_UP);
    }
    return has_passed;
}

/* Firmware has not withstood a loss that never took place. */
static bool check_each_rule_has_dropped(const Party *party)
{
    Session *session = party->member.session;
    const DropRule *rules = party->member.medium->conditions.drops;

    for (uint32_t i = 0; i < MOST_DROP_RULES && !session->has_injected_fault; i++) {
        if (rules[i].line) {
            session_fail(session, g_strdup("a frame to drop"), g_strdup("no such frame was sent"));
            session->failure.line = rules[i].line;
            session->failure.step = g_strdup("drop_frames");
            return false;
        }
    }
    return true;
}

static bool finish(Group *group)
{
    Party *party = (Party *)group;
    Member *member = &party->member;
    bool has_passed = true;

    party->has_concluded = false;
    for (uint32_t i = 0; has_passed && i < member->medium->count; i++) {
        has_passed = i == member->index ? end_step(party, session_finish_alone(member->session))
                                        : delegate(party, i, ORDER_FINISH, 0, NULL);
    }
    return conclude(party, false) && check_each_rule_has_dropped(party);
}

static void *save(Group *group)
{
    Party *party = (Party *)group;
    const Medium *medium = party->member.medium;
    g_autoptr(GByteArray) request = g_byte_array_new();
    SavedParty *saved = g_new0(SavedParty, 1);

    member_exchange(&party->member, party->member.session->board->state.now);
    for (uint32_t i = 0; i < medium->count; i++) {
        saved->wakes_at[i] = medium->seats[i].wakes_at;
        saved->notices[i] = medium->seats[i].notice;
    }
    put_number(request, 0);
    put_number(request, party->forgotten->len);
    for (guint i = 0; i < party->forgotten->len; i++) {
        put_number(request, g_array_index(party->forgotten, uint64_t, i));
    }
    g_array_set_size(party->forgotten, 0);
    order_all(party, ORDER_SAVE, request);
    for (uint32_t i = 0; i < medium->count; i++) {
        party->member.medium->seats[i].wakes_at = saved->wakes_at[i];
    }
    party->references++;
    saved->party = party;
    saved->number = party->snapshot_count++;
    saved->time = party->time;
    saved->conditions = medium->conditions;
    saved->station = station_copy(party->member.station);
    return saved;
}

static void restore(Group *group, const void *state)
{
    Party *party = (Party *)group;
    Medium *medium = party->member.medium;
    const SavedParty *saved = state;
    g_autoptr(GByteArray) request = g_byte_array_new();

    if (!saved) {
        station_free(party->member.station);
        party->member.station = station_new(true);
        conditions_init(&medium->conditions);
        return;
    }
    put_number(request, saved->number);
    order_all(party, ORDER_RESTORE, request);
    for (uint32_t i = 0; i < medium->count; i++) {
        medium->seats[i].wakes_at = saved->wakes_at[i];
        medium->seats[i].notice = saved->notices[i];
        medium->seats[i].taken = medium->posted_count;
    }
    party->time = saved->time;
    party->failed_at = medium->failed = 0;
    medium->conditions = saved->conditions;
    station_free(party->member.station);
    party->member.station = station_copy(saved->station);
}

static void unref(Party *party)
{
    if (--party->references == 0) {
        munmap(party->member.medium, sizeof(Medium));
        close(party->file);
        station_free(party->member.station);
        g_ptr_array_unref(party->snapshots);
        g_array_unref(party->forgotten);
        g_free(party);
    }
}

static void forget(void *state)
{
    SavedParty *saved = state;

    g_array_append_val(saved->party->forgotten, saved->number);
    unref(saved->party);
    station_free(saved->station);
    g_free(saved);
}

Party *party_new(Session *session, const Plan *plan, const MediumPlan *planned, GError **error)
{
    const int32_t file = memfd_create("medium", MFD_CLOEXEC);
    Party *party = join(session, plan, ftruncate(file, sizeof(Medium)) == 0 ? file : -1, error);
    Medium *medium = party ? party->member.medium : NULL;

    if (!medium) {
        close(file);
        return NULL;
    }
    party->group = (Group){run, put, carry_out, finish, save, restore, forget};
    medium->is_opened = !plan->steps;
    party->member.station = station_new(planned->has_script_node || medium->is_opened);
    medium_init(medium, plan_board_count(plan), plan->board);
    medium->seed = plan->config.seed;
    conditions_init(&medium->conditions);
    if (planned->conditions) {
        medium->conditions = *planned->conditions;
    }
    medium->wiring = planned->wiring;
    connect_wires(&party->member);
    member_exchange(&party->member, session->board->state.now);
    g_array_set_size(party->member.station->uncaptured, 0); /* the board has captured those */
    return party;
}

void party_leave(Party *party)
{
    Session *session = party->member.session;

    session->board->wired_ports = 0;
    session->board->has_wired_can = false;
    g_clear_pointer(&session->board->air_received, g_array_unref);
    session->group = NULL;
    unref(party);
}
