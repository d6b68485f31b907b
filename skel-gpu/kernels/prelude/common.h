// What every kernel has, in either dialect.
typedef u8 boolean;
typedef struct { u8 nothing; } Unit;

#if WIDE_INDICES
typedef u64 index_t;
typedef i64 offset_t;
#else
typedef u32 index_t;
typedef i32 offset_t;
#endif

#ifdef TILE_IS_GLOBAL
#define TILE GLOBAL
#elif defined(TILE_IS_PRIVATE)
#define TILE
#else
#define TILE SHARED
#endif

// NVIDIA's assembler narrows these itself, and a cast leads it astray: see `assembler.rs`.
#if IS_NVIDIA && !defined(TILE_IS_GLOBAL)
typedef i64 tile_offset_t;
#else
typedef offset_t tile_offset_t;
#endif

#if SPILLS
#define UNIFORM GLOBAL
#else
#define UNIFORM
#endif

// What every function that reaches a chain takes, and passes on.
#define ENV_PARAMS POINTERS UNIFORM const Uniforms* u, Fault* fault
#define ENV POINTER_NAMES u, fault

#define PER_AXIS(axis, a, b, c, d) ((axis) == 0 ? (a) : (axis) == 1 ? (b) : (axis) == 2 ? (c) : (d))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define DIV_CEIL(a, b) (((a) + (b) - 1) / (b))

// This hides a negation, so that NVIDIA's compiler finds no absolute value for its assembler to get wrong.
// A kernel that still has one of the pitfalls in `assembler.rs` is compiled again, with all its integer
// arithmetic hidden, and the integers that become floats.
// It is no `- 1`, which NVIDIA's OpenCL would merge wrongly with the least integer. It is signed, so that
// `x | OPAQUE_ZERO` has the type of `x`, and keeps its sign when it is widened.
#define OPAQUE_ZERO (IS_NVIDIA ? (i32)(GRID_DEPTH / 2) : 0)
#ifdef HIDES_ARITHMETIC
#define HIDDEN(x) ((x) | OPAQUE_ZERO)
#define ABSOLUTE(T, x) T##_from_bits(T##_to_bits(x) << 1 >> (1 | OPAQUE_ZERO))
#else
#define HIDDEN(x) (x)
#define ABSOLUTE(T, x) fabs(x)
#endif

// An integer of which NVIDIA's compiler knows nothing. With only the `|`, two of them could be merged.
DEVICE u64 opaque(u64 x) {
#if IS_NVIDIA
    asm("" : "+l"(x));
#endif
    return x | OPAQUE_ZERO;
}

#ifndef unfused_float
#define unfused_float(x) (x)
#define unfused_double(x) (x)
#endif

// A compiler multiplies where the divisor is a power of two.
#ifndef quotient_float
#define quotient_float unfused_float
#define quotient_double unfused_double
#endif

// PoCL's functions make an integer of their argument, even if it does not fit. Where its optimiser
// knows such an argument, it drops the code that follows. Floats this large are whole already.
#define ROUNDED(f, x) (IS_NVIDIA || fabs(x) < (sizeof(x) == 4 ? 0x1p23f : 0x1p52f) ? f(x) : (x))
#define IS_FINITE(x) ((x) - (x) == 0)
#define REMAINDER(a, b) (IS_NVIDIA || (IS_FINITE(a) && IS_FINITE(b) && b != 0) ? fmod(a, b) : IS_FINITE(a) && fabs(b) > 1 ? a : a * b / (a * b))
#define UNLESS_NAN(f, x) (IS_NVIDIA || (x) == (x) ? f(x) : (x))

// A thread's first fault. It goes on with dummy values, which lead nowhere outside an array, and
// announces the fault in the launch's `slot` when it ends.
typedef struct { u32 cause, trips; u64 value, bound; GLOBAL u64* slot; } Fault;

// The cause for a fault that happened elsewhere.
#define INHERITED 0xffffffffu

DEVICE void require(Fault* fault, bool ok, u32 cause, u64 value, u64 bound) {
    bool is_first = !ok & (fault->cause == 0);
    fault->value = is_first ? value : fault->value;
    fault->bound = is_first ? bound : fault->bound;
    fault->cause = is_first ? cause : fault->cause;
}

// Of all the threads that fault, one gets to tell.
DEVICE void announce(Fault* fault) {
    if (fault->cause && compare_and_swap((GLOBAL u32*)fault->slot, 0u, fault->cause) == 0) {
        fault->slot[1] = fault->value;
        fault->slot[2] = fault->bound;
    }
}

// Whether a user's loop goes on. With a dummy value it might never end. If it could be handed one by
// another thread, the kernel POLLS: faults are announced at once, and loops look for them now and then.
DEVICE bool keeps_going(Fault* fault) {
    if (POLLS && ++fault->trips % 4096 == 0 && add_atomically((GLOBAL u32*)fault->slot, 0u)) fault->cause = INHERITED;
    return !(CAN_FAULT && fault->cause);
}

// An item's number and its coordinates. The compiler drops whichever a chain does not use.
typedef struct { index_t flat, at[4]; } Position;

DEVICE Position along_row(Position position, index_t by) {
    position.flat += by;
    position.at[3] += by;
    return position;
}

// The positions of a chain whose axes before `first_axis` have length 1.
#define POSITIONS(chain, first_axis)                                                   \
    DEVICE Position chain##_position(ENV_PARAMS, index_t flat) {                       \
        Position position = {flat, {0, 0, 0, 0}};                                      \
        UNROLL for (int axis = 3; axis > first_axis; --axis) {                         \
            position.at[axis] = flat % (index_t)u->chain##_shape[axis];                \
            flat /= (index_t)u->chain##_shape[axis];                                   \
        }                                                                              \
        position.at[first_axis] = flat;                                                \
        return position;                                                               \
    }                                                                                  \
    DEVICE Position chain##_position_at(ENV_PARAMS, const index_t* at) {               \
        Position position = {0, {0, 0, 0, 0}};                                         \
        UNROLL for (int axis = first_axis; axis < 4; ++axis) {                         \
            position.at[axis] = at[axis];                                              \
            position.flat = position.flat * (index_t)u->chain##_shape[axis] + at[axis]; \
        }                                                                              \
        return position;                                                               \
    }

// Moves `count` items between registers and `memory`, which is aligned for words of `bytes`.
typedef u8 Word1;
typedef u16 Word2;
typedef u32 Word4;
typedef uint2 Word8;
typedef uint4 Word16;
#define WORD(bytes) Word##bytes
#define WORDS(T, count, bytes) \
    union { T item[count]; WORD(bytes) word[sizeof(T) * (count) / (bytes)]; } words
#define LOAD_WORDS(space, T, count, bytes, memory, items) {                    \
    WORDS(T, count, bytes);                                                    \
    UNROLL for (u32 w_ = 0; w_ < sizeof(T) * (count) / (bytes); ++w_)          \
        words.word[w_] = ((space const WORD(bytes)*)(memory))[w_];             \
    UNROLL for (u32 k_ = 0; k_ < (count); ++k_) (items)[k_] = words.item[k_];  \
}
#define STORE_WORDS(space, T, count, bytes, memory, items) {                   \
    WORDS(T, count, bytes);                                                    \
    UNROLL for (u32 k_ = 0; k_ < (count); ++k_) words.item[k_] = (items)[k_];  \
    UNROLL for (u32 w_ = 0; w_ < sizeof(T) * (count) / (bytes); ++w_)          \
        ((space WORD(bytes)*)(memory))[w_] = words.word[w_];                   \
}
