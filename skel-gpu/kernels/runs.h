// A tile in registers: each warp has a stretch of it, and its lanes take turns run by run.
#define TILE_RUNS (THREADS * RUNS)

// The first item of this thread's run `r`, counting tiles and runs in the order of the scan.
DEVICE index_t run_start(ENV_PARAMS, int r) {
    u32 run = (THREAD / WARP * RUNS + r) * WARP + LANE;
    return (IN_ORDER((index_t)BLOCK, (index_t)u->tiles) * TILE_RUNS + IN_ORDER(run, TILE_RUNS)) * load_RUN;
}

DEVICE bool tile_is_full(ENV_PARAMS) {
    return (IN_ORDER((index_t)BLOCK, (index_t)u->tiles) + 1) * (TILE_RUNS * load_RUN) <= (index_t)u->len;
}

// Loads this thread's runs. One past the end repeats the last, so that no branch comes between the
// loads. The input holds at least one whole run.
DEVICE void load_whole_runs(ENV_PARAMS, Loaded items[RUNS][load_RUN]) {
    index_t len = u->len, runs_len = len - len % load_RUN;
    UNROLL for (int r = 0; r < RUNS; ++r)
        load_run(ENV, load_position(ENV, MIN(run_start(ENV, r), runs_len - load_RUN)), items[r]);
}

// The same, with the input's last few items, and `padding` past them.
DEVICE void load_runs(ENV_PARAMS, Loaded items[RUNS][load_RUN], Loaded padding) {
    index_t len = u->len, runs_len = len - len % load_RUN;
    load_whole_runs(ENV, items);
    if (tile_is_full(ENV)) return;

    bool has_rest = false;
    UNROLL for (int r = 0; r < RUNS; ++r) has_rest |= run_start(ENV, r) == runs_len;
    UNROLL for (int k = 0; k < load_RUN; ++k) {
        Loaded rest = padding;
        if (has_rest && runs_len + k < len) rest = load(ENV, load_position(ENV, runs_len + k));
        UNROLL for (int r = 0; r < RUNS; ++r) {
            if (run_start(ENV, r) >= runs_len) items[r][k] = run_start(ENV, r) == runs_len ? rest : padding;
        }
    }
}
