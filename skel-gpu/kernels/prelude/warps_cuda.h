// CUDA's warps.
#define sync_warp() __syncwarp()
#define shuffle_word(word, lane) __shfl_sync(~0u, word, lane)
#define shuffle_word_up(word, by) __shfl_up_sync(~0u, word, by)
#define shuffle_word_down(word, by) __shfl_down_sync(~0u, word, by)
#define ballot(vote) __ballot_sync(~0u, vote)
