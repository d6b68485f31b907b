// The OpenCL C 1.2 dialect.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef char i8;
typedef short i16;
typedef int i32;
typedef long i64;
#define U64(digits) digits##ul

#define KERNEL __kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void
#define KERNEL_CONSTANT const
#define DEVICE static inline __attribute__((always_inline))
#define GLOBAL __global
#define SHARED __local
// From OpenCL C 2 on, a plain pointer cannot be passed for an array parameter.
#define PRIVATE __private
#define DECLARE_SHARED __local
#define RESTRICT restrict
#define ALIGN(bytes) __attribute__((aligned(bytes)))
#define DO_NOT_UNROLL _Pragma("unroll 1")

#if IS_GPU
#define UNROLL _Pragma("unroll")
// The remainder changes nothing, but tells the compiler the range, which saves it many checks.
#define THREAD ((u32)get_local_id(0) % THREADS)
#else
// Drivers on the CPU compile far faster so.
#define UNROLL
#define THREAD ((u32)get_local_id(0))
#endif
#define BLOCK ((u32)get_group_id(0))
#define GRID_DEPTH ((u32)get_num_groups(2))
// As CUDA's, it orders global memory too: in place, one thread overwrites what another has loaded.
#define sync_block() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define sync_shared() barrier(CLK_LOCAL_MEM_FENCE)
#define compare_and_swap atomic_cmpxchg
#define add_atomically atomic_add
#define max_atomically atomic_max
#define or_atomically atomic_or
#define xor_atomically atomic_xor
#if HAS_LONG_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define add_long_atomically atom_add
#endif
#define await_earlier_kernels() true

#if IS_NVIDIA
// `FP_CONTRACT OFF` holds only the multiplications that the source spells out, and not those that
// the compiler makes or its library has. Nothing fuses across an addition with a rounding mode.
#define unfused_float(x) __nvvm_add_rn_f(x, -0.0f)
#define unfused_double(x) __nvvm_add_rn_d(x, -0.0)
#endif

#define float_to_bits as_uint
#define float_from_bits as_float
#define double_to_bits as_ulong
#define double_from_bits as_double
#define ones_of_word popcount
#define ones_of popcount
#define leading_zeros_of_word clz
#define leading_zeros_of clz
#define sin_cos_pi(x, sine, cosine) (sine = sinpi(x), cosine = cospi(x))

DEVICE u64 reversed(u64 bits) {
    u64 mask = ~U64(0);
    for (int width = 32; width > 0; width /= 2) {
        mask ^= mask << width;
        bits = (bits >> width & mask) | (bits & mask) << width;
    }
    return bits;
}
