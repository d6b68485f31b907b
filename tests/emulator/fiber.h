// A stack of its own, on which one function runs for ever, in turns with others.
#pragma once
#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <cstddef>

class Fiber {
public:
    // Runs until the fiber calls `pause`. The first time, it starts at `main`.
    void resume(void (*main)()) {
        if (_setjmp(caller)) return;
        // Unlike a context switch, a jump makes no system call.
        if (stack) _longjmp(own, 1);
        stack = mmap(0, STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        ucontext_t start;
        getcontext(&start);
        start.uc_stack = {.ss_sp = stack, .ss_flags = 0, .ss_size = STACK};
        makecontext(&start, main, 0);
        setcontext(&start);
    }

    void pause() {
        if (!_setjmp(own)) _longjmp(caller, 1);
    }

private:
    // Not a power of two, or all stacks would compete for one set of the cache.
    static constexpr size_t STACK = 67 << 12;
    static inline jmp_buf caller;
    jmp_buf own;
    void* stack = nullptr;
};
