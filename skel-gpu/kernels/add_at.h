// Adds (index, value) pairs to a contiguous target of integers, where order cannot matter. A
// target that fits is first summed in shared memory, which bears contention far better.
#define SUMS (BINS * WORDS_IN_VALUE)
// A block's small values cannot overflow a word. Where there is room to sum them apart, they need
// not wait for a carry.
#define SMALL_SUMS (WORDS_IN_VALUE == 2 && BINS <= 256 ? BINS : 0)

typedef struct { u32 sums[BINS ? SUMS + SMALL_SUMS : 1]; } Shared;

// Only 32-bit atomics are everywhere. Whoever makes the low word wrap carries into the high one.
#define ADD(words, value) {                                                          \
    u32 low = (u32)(value), high = (u64)(value) >> 32;                               \
    high += add_atomically(words, low) > ~low;                                       \
    if (WORDS_IN_VALUE == 2 && high) add_atomically(words + 1, high);                \
}

DEVICE void add(ENV_PARAMS, SHARED Shared* shared, Pair pair) {
    if (SMALL_SUMS && (u64)pair.f1 <= MOST_SMALL) add_atomically(shared->sums + SUMS + pair.f0, (u32)pair.f1);
    else if (BINS) ADD(shared->sums + pair.f0 * WORDS_IN_VALUE, pair.f1)
    else ADD(target + (u->offset + pair.f0) * WORDS_IN_VALUE, pair.f1)
}

DEVICE void run_block(ENV_PARAMS, SHARED Shared* shared) {
    for (u32 word = THREAD; word < SUMS + SMALL_SUMS; word += THREADS) shared->sums[word] = 0;
    sync_block();

    index_t at = (index_t)BLOCK * (index_t)u->part_len, end = MIN(at + (index_t)u->part_len, (index_t)u->len);
    for (; at + THREADS * load_RUN <= end; at += THREADS * load_RUN) {
        Pair pairs[load_RUN];
        load_run(ENV, load_position(ENV, at + THREAD * load_RUN), pairs);
        UNROLL for (int k = 0; k < load_RUN; ++k) add(ENV, shared, pairs[k]);
    }
    DO_NOT_UNROLL for (at += THREAD; at < end; at += THREADS) add(ENV, shared, load(ENV, load_position(ENV, at)));
    sync_block();

    for (u32 bin = THREAD; bin < BINS; bin += THREADS) {
        u64 sum = shared->sums[bin * WORDS_IN_VALUE];
        if (WORDS_IN_VALUE == 2) sum |= (u64)shared->sums[2 * bin + 1] << 32;
        if (SMALL_SUMS) sum += shared->sums[SUMS + bin];
        if (sum) ADD(target + (u->offset + bin) * WORDS_IN_VALUE, sum)
    }
}
