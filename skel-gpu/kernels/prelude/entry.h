// The entry point. A template defines `Shared`, its block's shared memory, and `run_block`. That must
// not return before a barrier, since PoCL then miscompiles it. A launch that IS_NEEDLESS returns here.
#ifndef IS_NEEDLESS
#define IS_NEEDLESS false
#endif

// Whether an earlier launch that this one depends on has faulted. Their slots take 16 bits each.
DEVICE bool has_spoilt_input(GLOBAL u64* fault_table, UNIFORM const Uniforms* u) {
    bool is_spoilt = false;
    UNROLL for (int word = 0; word < 2; ++word) {
        DO_NOT_UNROLL for (u64 slots = u->input_slots[word]; slots; slots >>= 16) is_spoilt |= fault_table[3 * (u16)slots] != 0;
    }
    return is_spoilt;
}

#if defined(USES_WARPS) && defined(WARP_ATTRIBUTE)
WARP_ATTRIBUTE
#endif
KERNEL skel_main(KERNEL_POINTERS GLOBAL u64* fault_table,
#if SPILLS
                 GLOBAL const Uniforms* u, u64 unused) {
#else
                 KERNEL_CONSTANT Uniforms uniforms) {
    const Uniforms* u = &uniforms;
#endif
    DECLARE_SHARED Shared shared;
    if (!await_earlier_kernels()) return;
    Fault first_fault = {0, 0, 0, 0, fault_table + 3 * u->fault_slot};
    Fault* fault = &first_fault;
    bool is_spoilt = has_spoilt_input(fault_table, u);
    if (is_spoilt && u->fault_slot && BLOCK == 0 && THREAD == 0 && !*fault->slot) *fault->slot = INHERITED;
    if (is_spoilt || IS_NEEDLESS) return;
    // Unless its address is hidden, Intel's runtime for the CPU may give all blocks the same memory.
    run_block(ENV, &shared + (IS_GPU ? 0 : GRID_DEPTH - 1));
    // Where paths with and without barriers join, PoCL sends all threads the way that the first one took.
    // So they meet before this branch, and again before they reach the return above.
    bool must_meet = !IS_NVIDIA && sizeof(Shared) > 1;
    if (CAN_FAULT) {
        if (must_meet) sync_block();
        announce(fault);
    }
    if (must_meet) sync_block();
}
