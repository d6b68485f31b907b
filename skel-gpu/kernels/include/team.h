// Folds the totals of a team's warps through shared memory.
#include "reducer.h"

// Given the first `count` of `len` totals, finds their fold in `totals[0]`, which the first `member` may then read.
// Every thread of the block must take part.
DEVICE void fold_totals(ENV_PARAMS, SHARED Value* totals, u32 len, u32 count, u32 member) {
    u32 radix = len <= CHAIN ? len : 16;
    DO_NOT_UNROLL for (u32 gap = 1; gap < len; gap *= radix) {
        sync_shared();
        u32 first = member * gap * radix, end = MIN(first + gap * radix, count);
        if (first < end) {
            Value total = totals[first];
            for (u32 n = first + gap; n < end; n += gap) total = combine(ENV, total, totals[n]);
            totals[first] = total;
        }
    }
}
