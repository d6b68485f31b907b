// Moves a block's part to its buckets, given where each bucket's share of it starts. A tile is
// first sorted by bucket in shared memory, so that neighbouring threads write neighbouring items.
// Short writes are slow, so a tile may be larger than shared memory, and pass through in ROUNDS.
#define BUCKETS (1 << BITS)
#define WARPS (THREADS / WARP)
#define TILE_LEN (THREADS * ITEMS)
#define ROUND_LEN (TILE_LEN / ROUNDS)
// The adjacent buckets that a thread keeps the books of.
#define SHARE DIV_CEIL(BUCKETS, THREADS)

// If it COUNTS_FIRST, an item goes to its place as soon as it is ranked, and no rank is kept.
#if COUNTS_FIRST
typedef u32 Place;
#else
typedef u16 Place;
// To make room for the ranks, a compiler would put off any load of read-only memory.
#undef RESTRICT
#define RESTRICT
#endif

typedef struct {
    Item sorted[ROUND_LEN];
    Place places[WARPS][BUCKETS];  // a warp's count, and then where its items go in the tile
    u32 totals[WARPS];             // of the buckets that a warp keeps
    index_t shifts[BUCKETS];       // from a place in the tile to one in the result
} Shared;

// The lanes whose bucket is the same as this lane's.
DEVICE u32 find_peers(u32 own) {
    u32 peers = ballot(true);
    UNROLL for (u32 bit = 1; bit < BUCKETS; bit *= 2) peers &= lanes_alike(own & bit);
    return peers;
}

// Takes the next of the numbers that a warp hands out for each bucket, in the order of its lanes.
DEVICE u32 take_number(SHARED Place* numbers, u32 own) {
    u32 peers = find_peers(own), number = numbers[own] + ones_of_word(peers & ((1u << LANE) - 1));
    sync_warp();
    if (peers >> LANE == 1) numbers[own] = number + 1;
    sync_warp();
    return number;
}

// Turns the warps' counts into places, and moves on where this thread's buckets go `next`.
DEVICE void find_places(SHARED Shared* shared, index_t next[SHARE]) {
    u32 first = THREAD * SHARE, own = 0;
    UNROLL for (u32 n = 0; n < SHARE; ++n) {
        if (first + n >= BUCKETS) break;
        UNROLL for (u32 warp = 0; warp < WARPS; ++warp) own += shared->places[warp][first + n];
    }
    u32 place = sum_lanes_upto(own) - own;
    if (LANE == WARP - 1) shared->totals[THREAD / WARP] = place + own;
    sync_block();
    UNROLL for (u32 warp = 0; warp < MIN(WARPS, BUCKETS / (WARP * SHARE)); ++warp) {
        if (warp < THREAD / WARP) place += shared->totals[warp];
    }
    UNROLL for (u32 n = 0; n < SHARE; ++n) {
        if (first + n >= BUCKETS) break;
        index_t shift = shared->shifts[first + n] = next[n] - place;
        UNROLL for (u32 warp = 0; warp < WARPS; ++warp) {
            u32 count = shared->places[warp][first + n];
            shared->places[warp][first + n] = place;
            place += count;
        }
        next[n] = shift + place;
    }
    sync_block();
}

// Only the last tile of all can be short. It is filled up with items of the last bucket.
DEVICE u32 bucket_at(ENV_PARAMS, Item item, u32 at, u32 len) {
    u32 own = bucket(ENV, item) % BUCKETS;
    return at < len ? own : BUCKETS - 1;
}

DEVICE void move_tile(ENV_PARAMS, SHARED Shared* shared, index_t next[SHARE], index_t start, u32 len) {
    u32 warp = THREAD / WARP, first = warp * WARP * ITEMS + LANE;
    Item items[ITEMS];
    UNROLL for (u32 n = 0; n < ITEMS; ++n) items[n] = load(ENV, load_position(ENV, start + MIN(first + n * WARP, len - 1)));
    SHARED Place* numbers = shared->places[warp];
    UNROLL for (u32 b = 0; b < BUCKETS; b += WARP) {
        if (b + LANE < BUCKETS) numbers[b + LANE] = 0;
    }
    sync_warp();

    u32 ranks[ITEMS];  // with the bucket in the low bits
    UNROLL for (u32 n = 0; n < ITEMS; ++n) {
        u32 own = bucket_at(ENV, items[n], first + n * WARP, len);
#if COUNTS_FIRST
        add_atomically(numbers + own, 1u);
#else
        ranks[n] = take_number(numbers, own) * BUCKETS + own;
#endif
    }
    sync_block();
    find_places(shared, next);
    u32 places[ITEMS];
    UNROLL for (u32 n = 0; n < ITEMS; ++n) {
        if (COUNTS_FIRST) places[n] = take_number(numbers, bucket_at(ENV, items[n], first + n * WARP, len));
        else places[n] = numbers[ranks[n] % BUCKETS] + ranks[n] / BUCKETS;
        if (ROUNDS == 1) shared->sorted[places[n]] = items[n];
    }

    index_t last = u->len - 1;
    DO_NOT_UNROLL for (u32 begin = 0; begin < TILE_LEN; begin += ROUND_LEN) {
        if (begin > 0) sync_block();
        UNROLL for (u32 n = 0; n < ITEMS; ++n) {
            if (ROUNDS > 1 && places[n] - begin < ROUND_LEN) shared->sorted[places[n] - begin] = items[n];
        }
        sync_block();
        UNROLL for (u32 n = THREAD, step = 0; step < ITEMS / ROUNDS; n += THREADS, ++step) {
            Item item = shared->sorted[n];
            index_t to = shared->shifts[bucket(ENV, item) % BUCKETS] + begin + n;
            if (begin + n < len) store(ENV, store_position(ENV, MIN(to, last)), item);
        }
    }
}

DEVICE void run_block(ENV_PARAMS, SHARED Shared* shared) {
    index_t next[SHARE];
    UNROLL for (u32 n = 0; n < SHARE; ++n) next[n] = table[MIN(THREAD * SHARE + n, BUCKETS - 1) * (index_t)u->parts + BLOCK];
    index_t start = (index_t)BLOCK * TILES * TILE_LEN, len = u->len;
    DO_NOT_UNROLL for (u32 tile = 0; tile < TILES && start < len; ++tile, start += TILE_LEN) {
        if (WARP > 1 && len - start >= TILE_LEN) move_tile(ENV, shared, next, start, TILE_LEN);
        else move_tile(ENV, shared, next, start, MIN(len - start, TILE_LEN));
    }
}
