#include "emulator/client/fault_count.h"

static bool ask(Link *link, GByteArray *request, Reader *reply, GError **error)
{
    ReplyKind kind = REPLY_OUTPUT;
    bool sound = true;

    link_send(link, request);
    while (sound && kind != REPLY_DONE) {
        sound = link_receive(link, &kind, reply, error);
    }
    return sound;
}

static uint64_t ask_for_count(Link *link, const Campaign *campaign, const Scenario *scenario,
                              uint64_t point, GError **error)
{
    GByteArray *request = request_new(REQUEST_SCENARIO);
    Reader reply;

    put_text(request, scenario->document->path);
    put_text(request, scenario->text);
    overrides_put(request, scenario->overrides);
    put_blob(request, campaign->state ? campaign->state->bytes : NULL);
    if (!ask(link, request, &reply, error)) {
        return 0;
    }
    request = request_new(REQUEST_COUNT_FAULTS);
    put_number(request, point);
    return ask(link, request, &reply, error) ? take_number(&reply) : 0;
}

bool count_fault_trials(const Campaign *campaign, Scenario *scenario, uint64_t point, Plan *plan,
                        GError **error)
{
    Link *link = NULL;

    if (!scenario->fault_trials) {
        scenario->fault_trials = g_new0(uint64_t, scenario->points);
    }
    link = scenario->fault_trials[point] ? NULL : link_start(&plan->config, error);
    if (link) {
        scenario->fault_trials[point] = ask_for_count(link, campaign, scenario, point, error);
        link_free(link);
    }
    plan->trials = scenario->fault_trials[point];
    return plan->trials > 0;
}
