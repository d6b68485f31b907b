// NVIDIA's OpenCL compiler takes inline PTX, which gives it CUDA's warps.
#define sync_warp() asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")

#define SHUFFLE(name, mode, clamp)                                         \
    DEVICE u32 name(u32 word, u32 lane) {                                  \
        u32 got;                                                           \
        asm volatile("shfl.sync." mode ".b32 %0, %1, %2, " clamp ", 0xffffffff;" \
                     : "=r"(got) : "r"(word), "r"(lane));                  \
        return got;                                                        \
    }
SHUFFLE(shuffle_word, "idx", "31")
SHUFFLE(shuffle_word_up, "up", "0")
SHUFFLE(shuffle_word_down, "down", "31")

DEVICE u32 ballot(u32 vote) {
    u32 votes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                 : "=r"(votes) : "r"(vote));
    return votes;
}
