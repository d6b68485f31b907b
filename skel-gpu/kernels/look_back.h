// Finds the total of all tiles before this block's, within one launch.
//
// Tiles come in groups of 32. A tile folds its earlier siblings' totals in a fixed tree. Groups
// are folded one after another, so it makes no difference from which group's prefix that fold
// resumes. Timing therefore never changes a bit of the result.
#define WARPS (THREADS / WARP)

typedef struct { Value warps[WARPS], earlier_groups, earlier_siblings; } LookBack;

#define GROUP_TOTAL(group) TILE_TOTAL(u->tiles + (group))
#define GROUP_PREFIX(group) (GROUP_TOTAL(group) + VALUE_WORDS)

// The total of the earlier tiles of this group, in lane 0. The last tile completes its group.
DEVICE Value fold_siblings(ENV_PARAMS, Value own) {
    u32 group = BLOCK / WARP, rank = BLOCK % WARP;
    if (LANE == 0) publish(ENV, TILE_TOTAL(BLOCK), own);
    Value total = identity(ENV);
    bool is_there = LANE >= rank;
    do {
        if (!is_there) is_there = peek(ENV, TILE_TOTAL(group * WARP + LANE), &total);
    } while (ballot(!is_there));
    UNROLL for (u32 by = 1; by < WARP; by *= 2) {
        Value above = from_above(total, by);
        if (LANE % (2 * by) == 0) total = extend(ENV, total, above);
    }
    if (LANE == 0 && rank == WARP - 1) publish(ENV, GROUP_TOTAL(group), extend(ENV, total, own));
    return total;
}

// The total of the earlier groups. Lane n watches the group n + 1 before this one.
DEVICE Value fold_groups(ENV_PARAMS) {
    i32 watched = (i32)(BLOCK / WARP) - 1 - (i32)LANE;
    Value prefix = identity(ENV), total = identity(ENV);
    bool has_prefix = watched < 0, has_total = false;
    u32 nearest;
    for (;;) {
        if (!has_prefix) {
            has_total = peek(ENV, GROUP_TOTAL(watched), &total);
            has_prefix = peek(ENV, GROUP_PREFIX(watched), &prefix);
        }
        u32 prefixes = ballot(has_prefix), nearer = ~prefixes & (prefixes - 1);
        nearest = ones_of_word(nearer);
        if ((ballot(!has_total) & nearer) == 0 && prefixes != 0) break;
    }
    Value seen = from_lane(prefix, nearest);
    while (nearest > 0) seen = extend(ENV, seen, from_lane(total, --nearest));
    return seen;
}

// Given each warp's total, in all its lanes, finds the total of all that comes before the warp.
// `shared->warps` keeps the warps' totals.
DEVICE Value look_back(ENV_PARAMS, SHARED LookBack* shared, Value warp_total) {
    u32 warp = THREAD / WARP;
    if (LANE == 0) shared->warps[warp] = warp_total;
    sync_block();

    Value earlier_warps = identity(ENV), own = identity(ENV);
    UNROLL for (u32 other = 0; other < WARPS; ++other) {
        if (other == warp) earlier_warps = own;
        own = extend(ENV, own, shared->warps[other]);
    }
    // Two warps wait side by side.
    if (warp == 0) {
        Value siblings = fold_siblings(ENV, own);
        if (LANE == 0) shared->earlier_siblings = siblings;
    } else if (warp == 1) {
        Value groups = fold_groups(ENV);
        if (LANE == 0) shared->earlier_groups = groups;
    }
    sync_block();

    Value groups = shared->earlier_groups, siblings = shared->earlier_siblings;
    if (THREAD == 0 && BLOCK % WARP == WARP - 1)
        publish(ENV, GROUP_PREFIX(BLOCK / WARP), extend(ENV, groups, extend(ENV, siblings, own)));
    return extend(ENV, extend(ENV, groups, siblings), earlier_warps);
}
