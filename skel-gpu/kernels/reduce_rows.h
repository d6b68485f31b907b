// Reduces contiguous lines. A team of TEAM threads folds one part of one line, or ROWS short lines.
// If the operands are ORDERED, each warp of a team has a stretch to itself and folds its lanes
// at every step. Otherwise the whole team strides, and lanes are folded once.
#define WARP_LANES MIN(TEAM, WARP)
#define TEAM_WARPS (TEAM / WARP_LANES)
#define LANES (ORDERED ? WARP_LANES : TEAM)
#define STEP (LANES * RUNS * load_RUN)

typedef struct { Value totals[TEAM_WARPS > 1 ? TEAM_WARPS : 1]; } Shared;

// Folds the whole runs from `begin` to `end`. The warp's total ends in its first lane.
DEVICE Value fold_stretch(ENV_PARAMS, index_t begin, index_t end) {
    u32 lane = THREAD % LANES;
    Value nothing = identity(ENV), total = nothing;
    DO_NOT_UNROLL for (index_t at = begin; SHORT_ROWS || at < end; at += STEP) {
        Value step = ORDERED ? nothing : total;
        UNROLL for (int r = 0; r < RUNS; ++r) {
            index_t first = at + (ORDERED ? lane * RUNS + r : r * LANES + lane) * load_RUN;
            // A run past the end repeats the last, so that no branch comes between the loads.
            Value items[load_RUN];
            load_run(ENV, load_position(ENV, MIN(first, end - load_RUN)), items);
            UNROLL for (int by = 1; by < load_RUN; by *= 2) {
                UNROLL for (int k = 0; k < load_RUN; k += 2 * by) items[k] = combine(ENV, items[k], items[k + by]);
            }
            step = combine(ENV, step, first < end ? items[0] : nothing);
        }
        if (ORDERED) {
            step = fold_lanes(ENV, step, WARP_LANES);
            if (lane == 0) total = combine(ENV, total, step);
        } else {
            total = step;
        }
        if (SHORT_ROWS) break;
    }
    return ORDERED ? total : fold_lanes(ENV, total, WARP_LANES);
}

// Given each warp's total in its first lane, finds the block's in its first thread.
DEVICE Value fold_warps(ENV_PARAMS, SHARED Shared* shared, Value total) {
    if (LANE == 0) shared->totals[THREAD / WARP] = total;
    sync_block();
    if (THREAD == 0)
        for (int warp = 1; warp < TEAM_WARPS; ++warp) total = combine(ENV, total, shared->totals[warp]);
    return total;
}

#if JOINS
// The last block waits for the others, a thread for each, and so saves a launch.
DEVICE Value join_parts(ENV_PARAMS, SHARED Shared* shared, Value own) {
    Value part = identity(ENV);
    for (bool is_there = THREAD >= BLOCK; !is_there;) is_there = peek(ENV, TILE_TOTAL(THREAD), &part);
    sync_block();
    Value earlier = fold_warps(ENV, shared, fold_lanes(ENV, part, WARP));
    return THREAD == 0 ? combine(ENV, earlier, own) : own;
}
#endif

DEVICE void run_block(ENV_PARAMS, SHARED Shared* shared) {
    index_t teams = u->teams, len = u->len, runs_len = len - len % load_RUN;
    index_t parts = TEAM == THREADS && !SHORT_ROWS ? u->parts : 1, part_len = u->part_len;
    index_t first_team = (index_t)BLOCK * ROWS * (THREADS / TEAM) + THREAD / TEAM;

    Value totals[ROWS];
    UNROLL for (int row = 0; row < ROWS; ++row) {
        // Teams past the last repeat its work, as their lanes must still shuffle.
        index_t team = MIN(first_team + row * (THREADS / TEAM), teams - 1);
        index_t begin = team % parts * part_len, end = MIN(begin + part_len, runs_len);
        if (ORDERED && TEAM_WARPS > 1) {
            begin += THREAD / WARP * (part_len / TEAM_WARPS);
            end = MIN(begin + part_len / TEAM_WARPS, end);
        }
        totals[row] = fold_stretch(ENV, team / parts * len + begin, team / parts * len + end);
    }

#if TEAM_WARPS > 1
    totals[0] = fold_warps(ENV, shared, totals[0]);
#endif
#if JOINS
    if (BLOCK < teams - 1) {
        if (THREAD == 0) publish(ENV, TILE_TOTAL(BLOCK), totals[0]);
        return;
    }
    totals[0] = join_parts(ENV, shared, totals[0]);
#endif

    UNROLL for (int row = 0; row < ROWS; ++row) {
        index_t team = first_team + row * (THREADS / TEAM);
        if (THREAD % TEAM != 0 || team >= teams) return;
        // Only a lone line can end in a part of a run.
        if (!SHORT_ROWS && team == teams - 1) {
            DO_NOT_UNROLL for (index_t i = runs_len; i < len; ++i)
                totals[row] = combine(ENV, totals[row], load(ENV, load_position(ENV, i)));
        }
        store(ENV, store_position(ENV, JOINS ? 0 : team), totals[row]);
    }
}
