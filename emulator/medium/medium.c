#include "emulator/medium/medium.h"

#include <errno.h>
#include <string.h>
#include <time.h>

#include "emulator/hw/can_bus.h"
#include "emulator/hw/ports.h"
#include "emulator/hw/power.h"
#include "emulator/medium/station.h"
#include "emulator/sim/advance.h"
#include "sram_model/keyed_random.h"

enum { LONG_WAIT_NS = 20000000, NS_IN_A_SECOND = 1000000000 };

void conditions_init(Conditions *conditions)
{
    *conditions = (Conditions){0};
    for (uint32_t from = 0; from < NODES; from++) {
        for (uint32_t to = 0; to < NODES; to++) {
            conditions->links[from][to].dbm = USUAL_LEVEL_DBM;
        }
    }
}

void medium_init(Medium *medium, uint32_t count, uint32_t focus)
{
    medium->count = count;
    medium->focus = medium->active = focus;
    for (uint32_t i = 0; i < count; i++) {
        sem_init(&medium->seats[i].turn, true, 0);
        medium->seats[i].notice = VTIME_NEVER;
    }
}

static Seat *seat_of(const Member *member)
{
    return &member->medium->seats[member->index];
}

static void await_post(Member *member)
{
    struct timespec until;

    for (;;) {
        if (member->on_long_wait) {
            clock_gettime(CLOCK_MONOTONIC, &until);
            until.tv_sec += (until.tv_nsec + LONG_WAIT_NS) / NS_IN_A_SECOND;
            until.tv_nsec = (until.tv_nsec + LONG_WAIT_NS) % NS_IN_A_SECOND;
        }
        if ((member->on_long_wait ? sem_clockwait(&seat_of(member)->turn, CLOCK_MONOTONIC, &until)
                                  : sem_wait(&seat_of(member)->turn)) == 0) {
            return;
        }
        if (errno == ETIMEDOUT && member->on_long_wait) {
            member->on_long_wait(member);
        }
    }
}

G_STATIC_ASSERT((int)MOST_BOARDS <= CAN_MOST_BOARDS);

/* What comes by wire waits among the frames until its time has come. Gives the next such time. */
static VTime feed_wires(Member *member)
{
    Board *board = member->session->board;
    VTime next = VTIME_NEVER;

    for (guint i = 0; (board->wired_ports || board->has_wired_can) && i < board->air_received->len;
         i++) {
        const AirFrame *news = &g_array_index(board->air_received, AirFrame, i);

        if (news->phy < PHY_WIRE || news->end > board->state.now) {
            next = news->phy < PHY_WIRE ? next : MIN(next, news->end);
            continue;
        }
        if (news->phy == PHY_CAN) {
            can_bus_deliver(&board->devices[machine_can_bus(board->machine)], news,
                            news->sender == member->index);
        } else if (board->state.mode == POWER_ON) {
            board->state.wire_byte_times[news->address] = news->bit_time;
            board_port_send(board, (uint32_t)news->address, news->bytes, 1);
        }
        g_array_remove_index(board->air_received, i--);
    }
    return next;
}

static void take_posted(Member *member)
{
    const Medium *medium = member->medium;
    Seat *seat = seat_of(member);

    for (; seat->taken < medium->posted_count; seat->taken++) {
        const Posted *posted = &medium->posted[seat->taken % POSTED_FRAMES];

        if (posted->dbm[member->index] > AIR_SILENCE_DBM) {
            AirFrame frame = posted->frame;

            frame.dbm = (int32_t)posted->dbm[member->index];
            air_deliver(member->session->board, &frame);
        }
        if (member->station && posted->frame.phy < PHY_WIRE) {
            station_deliver(member->station, member->session->board, &posted->frame,
                            posted->dbm[SCRIPT_NODE]);
        }
    }
}

void member_wait(Member *member)
{
    Medium *medium = member->medium;

    for (await_post(member); seat_of(member)->must_take; await_post(member)) {
        seat_of(member)->must_take = false;
        take_posted(member);
        sem_post(&medium->seats[medium->asker].turn);
    }
    if (member->on_turn) {
        member->on_turn();
    }
    if (member->index != medium->focus) {
        member->session->board->state.noise.trial = medium->trial;
    }
}

static void give_turn(Member *member, uint32_t to)
{
    if (member->index == member->medium->focus) {
        member->medium->trial = member->session->board->state.noise.trial;
    }
    sem_post(&member->medium->seats[to].turn);
}

void member_pass_turn(Member *member, uint32_t to)
{
    give_turn(member, to);
    member_wait(member);
}

static void make_room(Member *member)
{
    Medium *medium = member->medium;

    take_posted(member);
    for (uint32_t i = 0; i < medium->count; i++) {
        if (medium->posted_count - medium->seats[i].taken == POSTED_FRAMES) {
            medium->seats[i].must_take = true;
            medium->asker = member->index;
            give_turn(member, i);
            await_post(member);
        }
    }
}

static void post(Member *member, const Posted *posted)
{
    Medium *medium = member->medium;

    make_room(member);
    medium->posted[medium->posted_count++ % POSTED_FRAMES] = *posted;
    for (uint32_t i = 0; i < medium->count; i++) {
        Seat *seat = &medium->seats[i];

        if (posted->dbm[i] > AIR_SILENCE_DBM ||
            (i == medium->focus && posted->dbm[SCRIPT_NODE] > AIR_SILENCE_DBM)) {
            seat->wakes_at = MIN(seat->wakes_at, vtime_add(posted->frame.start, seat->notice));
        }
    }
}

static const DropRule *rule_that_drops(Conditions *conditions, const AirFrame *frame)
{
    const AirContent content = air_frame_content(frame);

    for (DropRule *rule = conditions->drops; rule < conditions->drops + MOST_DROP_RULES; rule++) {
        if (rule->left && rule->senders[frame->sender] && frame->cut_at == VTIME_NEVER &&
            memmem(content.bytes, content.size, rule->contained, rule->size)) {
            rule->left--;
            rule->line = 0;
            return rule;
        }
    }
    return NULL;
}

void member_post(Member *member, const AirFrame *frame)
{
    Medium *medium = member->medium;
    const DropRule *rule = rule_that_drops(&medium->conditions, frame);
    const uint64_t trial =
        member->index == medium->focus ? member->session->board->state.noise.trial : medium->trial;
    const uint64_t dice = random_subkey(
        random_subkey(random_subkey(RANDOM_FRAME_LOSS, medium->seed), trial), frame->start);
    Posted posted = {.frame = *frame};

    for (uint32_t to = 0; to < NODES; to++) {
        const RadioLink link = medium->conditions.links[frame->sender][to];
        const bool is_lost =
            to == frame->sender || link.dbm == AIR_SILENCE_DBM || (rule && rule->receivers[to]) ||
            (link.loss && random_at(dice, frame->sender * NODES + to) % LOSS_SCALE < link.loss);

        posted.dbm[to] =
            (int8_t)(is_lost ? AIR_SILENCE_DBM : CLAMP(link.dbm + frame->dbm, AIR_SILENCE_DBM, 0));
    }
    post(member, &posted);
}

static const WireEnd *other_end(const Member *member, uint32_t port)
{
    const Medium *medium = member->medium;

    for (uint32_t i = 0; i < medium->wiring.end_count; i++) {
        if (medium->wiring.ends[i].board == member->index && medium->wiring.ends[i].port == port) {
            return &medium->wiring.ends[i ^ 1];
        }
    }
    return NULL;
}

void member_put(Member *member, uint32_t port, uint8_t byte, VTime sent_at)
{
    Board *board = member->session->board;
    const VTime now = board->state.now;

    if (board->wired_ports & BIT(port)) {
        air_send(board->devices,
                 &(AirFrame){.phy = PHY_WIRE,
                             .start = now,
                             .end = now + WIRE_DELAY,
                             .bit_time = sent_at - MIN(sent_at, now), /* of the whole byte */
                             .cut_at = VTIME_NEVER,
                             .address = port,
                             .bytes = {byte}});
    }
}

static void post_sent(Member *member)
{
    GArray *sent = member->session->board->air_sent;

    for (guint i = 0; i < sent->len; i++) {
        Posted posted = {.frame = g_array_index(sent, AirFrame, i)};
        const WireEnd *end =
            posted.frame.phy == PHY_WIRE ? other_end(member, (uint32_t)posted.frame.address) : NULL;

        posted.frame.sender = member->index;
        if (end) {
            memset(posted.dbm, AIR_SILENCE_DBM, sizeof posted.dbm);
            posted.dbm[end->board] = 0;
            posted.frame.address = end->port;
            post(member, &posted);
        } else if (posted.frame.phy == PHY_CAN) {
            const uint8_t *buses = member->medium->wiring.can_buses;

            for (uint32_t to = 0; to < NODES; to++) {
                posted.dbm[to] =
                    to < MOST_BOARDS && buses[to] == buses[member->index] ? 0 : AIR_SILENCE_DBM;
            }
            post(member, &posted);
        } else {
            member_post(member, &posted.frame);
        }
    }
    g_array_set_size(sent, 0);
}

/* When the board, its wires or the script next need it to stop. */
static VTime next_duty(Member *member)
{
    return MIN(feed_wires(member), member->station ? station_due(member->station) : VTIME_NEVER);
}

void member_exchange(Member *member, VTime deadline)
{
    const System *system = &member->session->system;
    const Board *board = system->board;
    Seat *seat = seat_of(member);

    post_sent(member);
    take_posted(member);
    deadline = MIN(deadline, next_duty(member));
    seat->notice = MIN(air_notice_time(board), board->has_wired_can ? CAN_NEWS_DELAY - VTIME_US
                                               : board->wired_ports ? WIRE_DELAY - VTIME_US
                                                                    : VTIME_NEVER);
    if (member->station) {
        seat->notice = MIN(seat->notice, station_notice(member->station));
    }
    seat->wakes_at = MIN(MIN(deadline, board->state.next_timer),
                         MIN(system->rtt.due, system->health.fault.overdue_at));
    if (seat->wakes_at < board->state.now || board_is_unsettled(board) ||
        (system_activity(system) == CPU_RUNNING && board->state.instruction_time)) {
        seat->wakes_at = board->state.now;
    }
}

/* Of the others; the active board wins a tie, and then the first. It is its own if it is alone. */
static uint32_t furthest_behind(const Member *member, VTime *wakes_at)
{
    const Medium *medium = member->medium;
    uint32_t found = member->index;

    *wakes_at = VTIME_NEVER;
    for (uint32_t i = 0; i < medium->count; i++) {
        const VTime time = medium->seats[i].wakes_at;

        if (i != member->index &&
            (time < *wakes_at || (time == *wakes_at && i == medium->active))) {
            *wakes_at = time;
            found = i;
        }
    }
    return found;
}

/* How far it may run, given that no other sends anything before `known`. */
static VTime limit_of(const Member *member, VTime known)
{
    const Medium *medium = member->medium;
    const Seat *active = &medium->seats[medium->active];
    const VTime question = MIN(air_next_question(member->session->board),
                               member->station ? station_due(member->station) : VTIME_NEVER);
    VTime limit = vtime_add(known, MIN(seat_of(member)->notice, LONGEST_LEAD));

    if (question > vtime_add(known, AIR_LAG)) {
        limit = MIN(limit, question - VTIME_US);
    }
    if (member->index != medium->active) {
        limit = MIN(limit, MIN(active->wakes_at, vtime_add(known, active->notice)));
    }
    return limit;
}

static SystemStop happened(Member *member, uint32_t events)
{
    member->session->board->state.happened = events;
    return SYSTEM_HAPPENED;
}

SystemStop member_run(Member *member, VTime deadline, uint32_t stop_at)
{
    Medium *medium = member->medium;
    BoardState *state = &member->session->board->state;
    const Seat *seat = seat_of(member);
    VTime limit = state->now; /* the first run only settles it */
    uint32_t events = 0;
    const bool may_go_idle = deadline == VTIME_NEVER;

    deadline = MIN(deadline, VTIME_END);
    for (;;) {
        const VTime until = MIN(MIN(limit, deadline), next_duty(member));
        const SystemStop stop = session_run_alone(
            member->session, may_go_idle && until == VTIME_END ? VTIME_NEVER : until,
            stop_at | HAPPENED_AIR);
        VTime known = 0;

        events |= state->happened;
        member_exchange(member, deadline);
        if (member->station && station_act(member->station, member)) {
            events |= HAPPENED_SCRIPT_NODE;
            member_exchange(member, deadline);
        }
        state->happened = events;
        if (stop == SYSTEM_PAUSED && medium->is_opened && member->index != medium->active) {
            Seat *active = &medium->seats[medium->active];

            medium->wants_pause = true;
            active->wakes_at = MIN(active->wakes_at, state->now);
        }
        if (stop != SYSTEM_DEADLINE && stop != SYSTEM_HAPPENED) {
            return stop;
        }
        if (events & (stop_at | HAPPENED_TROUBLE)) {
            return SYSTEM_HAPPENED;
        }
        if (state->now >= deadline) {
            return SYSTEM_DEADLINE;
        }
        for (;;) {
            const uint32_t next = furthest_behind(member, &known);

            if (medium->failed) {
                return SYSTEM_ABANDONED;
            }
            if (seat->order) {
                return happened(member, events | HAPPENED_TURN);
            }
            if (medium->wants_pause && member->index == medium->active) {
                medium->wants_pause = false;
                return SYSTEM_PAUSED;
            }
            if (member->station) {
                station_capture(member->station, member->session->board, MIN(known, state->now));
            }
            limit = limit_of(member, known);
            if (limit > seat->wakes_at || next == member->index) {
                break;
            }
            member_pass_turn(member, next);
            member_exchange(member, deadline);
        }
    }
}

bool member_gather(Member *member)
{
    const VTime now = member->session->board->state.now;
    VTime known = 0;

    for (;;) {
        uint32_t next = 0;

        member_exchange(member, now);
        next = furthest_behind(member, &known);
        if (known >= now || member->medium->failed) {
            return !member->medium->failed;
        }
        member_pass_turn(member, next);
    }
}
