// The sorted runs, of `run_tiles` tiles each, whose merge a tile belongs to. They are `ways` of the WAYS that
// there could be, and the others are empty. Each row has `row_tiles` tiles.
typedef struct {
    index_t bounds[WAYS + 1];
    index_t place;  // where the tile starts
} RunGroup;

DEVICE RunGroup find_runs(ENV_PARAMS, u32 tile) {
    u32 row = tile / (u32)u->row_tiles, in_row = tile - row * (u32)u->row_tiles;
    u32 ways = u->ways, tiles = u->run_tiles, first = in_row & ~(ways * tiles - 1);
    index_t len = u->len, start = row * len;
    RunGroup runs;
    UNROLL for (u32 way = 0; way <= WAYS; ++way)
        runs.bounds[way] = start + MIN((index_t)MIN(first + MIN(way, ways) * tiles, (u32)u->row_tiles) * TILE_LEN, len);
    runs.place = start + (index_t)in_row * TILE_LEN;
    return runs;
}
