// Finds stray accesses to device memory, and races in shared memory.
#include <sys/mman.h>

#include <cstring>
#include <mutex>

#include "emulator.h"

namespace {

constexpr int GARBAGE = 0xcd;
constexpr Visitor NOBODY = {0, ~0u, 0};

// Each allocation lies in the middle of a slot, so an address tells which one it is near.
constexpr size_t SLOT = size_t(1) << 32, SLOTS = 4096, GAP = SLOT / 4;
char* const arena = (char*)mmap(0, SLOT * SLOTS, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
size_t sizes[SLOTS];
std::mutex sizes_lock;

bool is_unordered(Visitor earlier, Visitor now) {
    if (earlier.block_barriers != now.block_barriers || earlier.thread == now.thread) return false;
    return earlier.thread / WARP != now.thread / WARP || earlier.warp_barriers == now.warp_barriers;
}

} // namespace

void* allocate(size_t bytes) {
    std::lock_guard guard(sizes_lock);
    if (arena == MAP_FAILED || bytes > SLOT - 2 * GAP) return nullptr;
    for (size_t slot = 0; slot < SLOTS; ++slot) {
        if (sizes[slot]) continue;
        char* memory = arena + slot * SLOT + GAP;
        if (mprotect(memory, bytes, PROT_READ | PROT_WRITE)) return nullptr;
        return memset(memory, GARBAGE, sizes[slot] = bytes);
    }
    return nullptr;
}

void release(void* memory) {
    std::lock_guard guard(sizes_lock);
    size_t& size = sizes[((char*)memory - arena) / SLOT];
    mmap(memory, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    size = 0;
}

void check_global(const void* address, size_t len) {
    size_t place = (uintptr_t)address - (uintptr_t)arena, at = place % SLOT;
    if (place < SLOT * SLOTS && (at < GAP || at - GAP + len > sizes[place / SLOT]))
        fail("an access outside a buffer");
}

void SharedMemory::reset(size_t size) {
    if (size > SHARED_BYTES) fail("too much shared memory");
    memset(bytes, GARBAGE, size);
    histories.assign(size, {NOBODY, NOBODY, false, false});
}

void SharedMemory::check(const void* address, size_t len, bool writes, Visitor now) {
    size_t start = (uintptr_t)address - (uintptr_t)bytes;
    if (start >= SHARED_BYTES) return;
    if (start + len > histories.size()) fail("an access past the end of shared memory");
    for (size_t at = start; at < start + len; ++at) {
        auto& [writer, reader, other_warps_read, other_lanes_read] = histories[at];
        if (is_unordered(writer, now)) {
            if (!writes) fail("a race with a write to shared memory");
            repeats.push_back({at, bytes[at]});
        }
        other_warps_read &= reader.block_barriers == now.block_barriers;
        other_lanes_read &= reader.block_barriers == now.block_barriers && reader.warp_barriers == now.warp_barriers;
        if (is_unordered(reader, now))
            (reader.thread / WARP == now.thread / WARP ? other_lanes_read : other_warps_read) = true;
        if (writes && (other_warps_read || other_lanes_read)) fail("a race with a read of shared memory");
        (writes ? writer : reader) = now;
    }
}

void SharedMemory::check_repeats() {
    for (auto [at, held] : repeats) {
        if (bytes[at] != held) fail("a race between writes to shared memory");
    }
    repeats.clear();
}
