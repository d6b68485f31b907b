// The entry point. A template defines `Shared`, its block's shared memory, and `run_block`.
KERNEL skel_main(KERNEL_POINTERS GLOBAL u64* fault_table,
#if SPILLS
                 GLOBAL const Uniforms* u, u64 unused) {
#else
                 KERNEL_CONSTANT Uniforms uniforms) {
    const Uniforms* u = &uniforms;
#endif
    DECLARE_SHARED Shared shared;
    if (!await_earlier_kernels()) return;
    Fault first_fault = {0, 0, 0};
    Fault* fault = &first_fault;
    run_block(ENV, &shared);

    // Of all the threads that faulted, one gets to tell.
    GLOBAL u64* slot = fault_table + 3 * u->fault_slot;
    if (CAN_FAULT && fault->cause && compare_and_swap((GLOBAL u32*)slot, 0u, fault->cause) == 0) {
        slot[1] = fault->value;
        slot[2] = fault->bound;
    }
}
