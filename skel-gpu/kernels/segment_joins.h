// Finishes the segments that span tiles. A thread takes the one that ends first in its tile.
#define FEW_TILES 4

struct Shared { Unit nothing; };

DEVICE Value nth_value(ENV_PARAMS, SHARED Shared* shared, u32 n) { return tails[n]; }

DEVICE void run_block(ENV_PARAMS, SHARED Shared* shared) {
    u32 tiles = u->tiles, own = BLOCK * THREADS + THREAD, tile = MIN(own, tiles - 1);
    index_t segment = splits[tile], ends = splits[tile + 1] - segment, begin = bounded_offset(ENV, segment);
    index_t start = MIN((index_t)tile * TILE_LEN - segment, (index_t)u->len);
    bool spans = own == tile && ends > 0 && ends <= TILE_LEN && begin < start;

    Value total = fold_stretches(ENV, shared, spans ? (segment + begin) / TILE_LEN : tile, tile, FEW_TILES);
    if (spans) store(ENV, store_position(ENV, segment), combine(ENV, total, heads[tile]));
}
