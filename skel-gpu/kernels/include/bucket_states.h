// Finds where a block's items of each bucket go, within one launch. Blocks must start in order.
//
// A block has a word of `states` for each bucket. It first publishes its count there, and then where its items
// end. The top two bits tell which: 1 and 2 in the word's first use, 3 and 0 in its second, and so on. So what
// the last pass left is neither, and only the first pass needs the word cleared.
#include "digits.h"

#define STATE(block, bucket) states[(u32)u->first_state + (block) * BUCKETS + (bucket)]
#define HAS_COUNT ((2 * (u32)u->earlier_uses + 1) << 30)
#define HAS_END (HAS_COUNT + (1u << 30))
// The nearest end is usually some way back, so this many states are loaded at once.
#define LOOK_AHEAD 3

// The first block counts from the start of the bucket, and the others from 0. The table's sums run on from one
// digit to the next.
DEVICE index_t start_of(ENV_PARAMS, u32 bucket) {
    index_t pass = u->pass;
    return BLOCK > 0 ? 0 : (Count)(table[pass * BUCKETS + bucket] - pass * u->len);
}

DEVICE void publish_count(ENV_PARAMS, u32 bucket, u32 count) { STATE(BLOCK, bucket) = HAS_COUNT + count; }

// Gives where the earlier blocks' items end: the nearest end that is known, and the counts since.
DEVICE u32 look_back(ENV_PARAMS, u32 bucket, u32 count) {
    u32 before = 0;
    for (u32 block = BLOCK; block > 0;) {
        u32 words[LOOK_AHEAD];
        UNROLL for (u32 n = 0; n < LOOK_AHEAD; ++n) words[n] = STATE(MAX(block, n + 1) - (n + 1), bucket);
        bool goes_on = true;
        UNROLL for (u32 n = 0; n < LOOK_AHEAD; ++n) {
            u32 word = words[n] - HAS_COUNT, is_there = word >> 31 == 0, is_end = word >> 30;
            goes_on &= (block > 0) & is_there;
            if (goes_on) before += word % (1u << 30), block = is_end ? 0 : block - 1;
        }
    }
    STATE(BLOCK, bucket) = HAS_END + before + count;
    return before;
}
