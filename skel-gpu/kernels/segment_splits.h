// Finds how many segments end before each tile, and before the end.
#include "segment_path.h"

// Segments of like lengths end at nearly even steps, so the search guesses from that. It bisects instead of
// a guess that would leap over half of what is left, and after so many probes.
#define GUESSES 16

typedef Unit Shared;

DEVICE void run_block(ENV_PARAMS, SHARED Shared* shared) {
    index_t tile = (index_t)BLOCK * THREADS + THREAD, step = tile * TILE_LEN;
    if (tile > u->tiles) return;
    index_t high = MIN(step, (index_t)u->segments), low = MIN(step - MIN(step, (index_t)u->len), high);
    float ends_in_step = (float)u->segments / (float)(u->segments + u->len);
    i64 guess = (float)step * ends_in_step;
    for (u32 probes = 0; low < high; ++probes) {
        index_t probe = probes < GUESSES ? (index_t)MIN(MAX(guess, (i64)low), (i64)high - 1) : (low + high) / 2;
        i64 early = (i64)step - (i64)probe - (i64)bounded_offset(ENV, probe + 1);
        if (early > 0) low = probe + 1;
        else high = probe;
        float leap = (float)early * ends_in_step;
        guess = 2 * fabs(leap) < (float)(high - low) ? (i64)probe + (i64)leap : (i64)((low + high) / 2);
    }
    splits[tile] = low;
}
