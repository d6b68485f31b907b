// Folds a stretch of values for each lane, however uneven their lengths are.
typedef struct Shared Shared;

// The template says what is folded.
DEVICE Value nth_value(ENV_PARAMS, SHARED Shared* shared, u32 n);

DEVICE Value fold_values(ENV_PARAMS, SHARED Shared* shared, u32 begin, u32 end) {
    Value total = identity(ENV);
    for (u32 n = begin; n < end; ++n) total = combine(ENV, total, nth_value(ENV, shared, n));
    return total;
}

// A stretch of more than `short_len` is worth the whole warp. Every lane must take part.
DEVICE Value fold_stretches(ENV_PARAMS, SHARED Shared* shared, u32 begin, u32 end, u32 short_len) {
    bool is_long = WARP > 1 && end - begin > short_len;
    Value total = fold_values(ENV, shared, begin, is_long ? begin : end);
    for (u32 waiting = ballot(is_long); waiting; waiting &= waiting - 1) {
        u32 owner = ones_of_word(~waiting & (waiting - 1));
        u32 first = shuffle_word(begin, owner), last = shuffle_word(end, owner), share = DIV_CEIL(last - first, WARP);
        first += LANE * share;
        Value whole = from_lane(fold_lanes(ENV, fold_values(ENV, shared, first, MIN(first + share, last)), WARP), 0);
        if (LANE == owner) total = whole;
    }
    return total;
}
