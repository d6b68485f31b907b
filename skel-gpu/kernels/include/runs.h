// A tile of whole runs in registers: each warp has a stretch of it, and its lanes take turns run by
// run. Tiles and runs count in the order of the scan. The input holds at least one whole run.
#include "direction.h"

#define ALL_RUNS ((index_t)u->len / load_RUN)

// The number of the run `r` of a thread.
DEVICE index_t nth_run(u32 thread, int r) {
    return (index_t)BLOCK * (THREADS * RUNS) + (thread / WARP * RUNS + r) * WARP + thread % WARP;
}

// If it is SEGMENTED, an item is a mark and a value. A mark would take a register, so they are taken out as
// they are loaded, and kept as bits.
typedef struct { Loaded items[RUNS][load_RUN]; u32 marks[DIV_CEIL(RUNS * load_RUN, 32)]; } Runs;

// The marks of this thread's run `r`, from the lowest bit on.
#define MARKS(runs, r) ((runs).marks[(r) * load_RUN / 32] >> (r) * load_RUN % 32 & ~0u >> (32 - load_RUN))

// Loads the run `n` of all as this thread's run `r`.
DEVICE void load_one(ENV_PARAMS, Runs* runs, int r, index_t n) {
    load_run(ENV, load_position(ENV, IN_ORDER(n, ALL_RUNS) * load_RUN), runs->items[r]);
#if SEGMENTED
    UNROLL for (int k = 0; k < load_RUN; ++k) {
        runs->marks[r * load_RUN / 32] |= runs->items[r][k].f0 << (r * load_RUN + k) % 32;
        runs->items[r][k].f0 = 0;
    }
#endif
}

// A run past the end repeats the last, so that no branch comes between the loads. The assembler may put some off
// until their use, unless they must be `all_at_once`: it moves none out of a branch.
DEVICE void load_runs(ENV_PARAMS, Runs* runs, bool all_at_once) {
    UNROLL for (int word = 0; word < DIV_CEIL(RUNS * load_RUN, 32); ++word) runs->marks[word] = 0;
    if (all_at_once && nth_run(THREADS - 1, RUNS - 1) < ALL_RUNS) {
        UNROLL for (int r = 0; r < RUNS; ++r) load_one(ENV, runs, r, nth_run(THREAD, r));
    } else {
        UNROLL for (int r = 0; r < RUNS; ++r) load_one(ENV, runs, r, MIN(nth_run(THREAD, r), ALL_RUNS - 1));
    }
}
