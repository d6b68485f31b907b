// Warps from sub-groups, whose threads must be neighbours: `warp_test.h` checks that. A sub-group of 64
// is two warps, each of which takes its own half of a vote and shuffles within that half.
#ifdef __AMDGCN__
#define WARP_START (__builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)) & 32)
#define sync_warp() (__builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront"), __builtin_amdgcn_wave_barrier())
#define shuffle_word(word, lane) ((u32)__builtin_amdgcn_ds_bpermute(4 * (WARP_START + (lane) % WARP), word))
#define ballot(vote) ((u32)(__builtin_amdgcn_ballot_w64((vote) != 0) >> WARP_START))
#else
#define WARP_ATTRIBUTE __attribute__((intel_reqd_sub_group_size(SUB_GROUP)))
#define WARP_START (SUB_GROUP > WARP ? THREAD & WARP : 0)
#define sync_warp() sub_group_barrier(CLK_LOCAL_MEM_FENCE)
#define shuffle_word(word, lane) sub_group_shuffle((u32)(word), WARP_START + (u32)(lane) % WARP)

DEVICE u32 ballot(u32 vote) {
    uint4 votes = sub_group_ballot(vote != 0);
    return (WARP_START ? votes.y : votes.x) & ~0u >> (32 - WARP);
}
#endif

#define shuffle_word_up(word, by) shuffle_word(word, THREAD - (by))
#define shuffle_word_down(word, by) shuffle_word(word, THREAD + (by))
