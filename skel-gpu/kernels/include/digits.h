// A pass of a partition goes by BITS bits of an item's `bucket`. To the pass, each of their values is a bucket.
#define BUCKETS (1 << BITS)
#define SHIFT (SHIFTS ? (u32)u->shift % 64 : 0)

DEVICE u32 digit_of(ENV_PARAMS, Item item) { return (u32)(bucket(ENV, item) >> SHIFT) % BUCKETS; }
