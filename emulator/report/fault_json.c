#include "emulator/report/faults.h"

json_t *json_fault(const FaultResult *fault)
{
    const FaultPlace *place = &fault->place;
    json_t *object = json_pack("{s:s, s:s, s:I, s:s, s:s, s:I}", "class",
                               fault_class_names[fault->class], "what", fault->what, "address",
                               (json_int_t)place->address, "function", place->function, "source",
                               place->source, "stands_for", (json_int_t)fault->stands_for);

    if (fault->sampled_from) {
        json_object_set_new(object, "sampled_from", json_integer((json_int_t)fault->sampled_from));
    }
    return object;
}
