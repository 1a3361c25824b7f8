/* The functions of expressions that attacks use; functions.c lists them. */
#ifndef FEATURES_ATTACK_FUNCTIONS_H
#define FEATURES_ATTACK_FUNCTIONS_H

#include "emulator/util/value.h"

typedef bool FunctionBody(const Value *arguments, Value *result, GError **error);

FunctionBody call_fill, call_noise, call_found, call_surprise;
FunctionBody call_generator, call_next, call_previous, call_rewinds;
FunctionBody call_base64url, call_from_base64url, call_field, call_replace;
FunctionBody call_public_key, call_recover_key;

#endif
