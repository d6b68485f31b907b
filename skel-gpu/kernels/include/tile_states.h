// Passes a `Value` from one block to another, within one launch.
//
// Each 32-bit word of a value is stored beside the launch's epoch, which tells that it is there.
// Blocks must start in order, so that one may wait for an earlier one, which is already running.
#include "warp.h"

#define TILE_TOTAL(tile) (states + (u64)(tile) * SLOT_WORDS)

DEVICE void publish(ENV_PARAMS, GLOBAL volatile u64* slot, Value value) {
    ValueWords words = {{0}};
    words.value = value;
    UNROLL for (u32 w = 0; w < VALUE_WORDS; ++w) slot[w] = u->epoch << 32 | words.word[w];
}

DEVICE bool peek(ENV_PARAMS, GLOBAL volatile u64* slot, Value* value) {
    ValueWords words;
    bool is_there = true;
    UNROLL for (u32 w = 0; w < VALUE_WORDS; ++w) {
        u64 tagged = slot[w];
        words.word[w] = (u32)tagged;
        is_there &= (u32)(tagged >> 32) == (u32)u->epoch;
    }
    *value = words.value;
    return is_there;
}
