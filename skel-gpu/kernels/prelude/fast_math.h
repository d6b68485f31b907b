// What user functions call under fast math. The approximations are for `float` alone.
#define product_minus(a, b, c) fma(a, b, -(c))
#define product_from(a, b, c) fma(-(a), b, c)

#ifdef __CUDACC_RTC__
#define fast_divide __fdividef
#define fast_exp __expf
#define fast_exp2 exp2f
#define fast_ln __logf
#define fast_log2 __log2f
#define fast_log10 __log10f
#define fast_sin __sinf
#define fast_cos __cosf
#define fast_tan __tanf

DEVICE float fast_sqrt(float x) {
    float root;
    asm("sqrt.approx.f32 %0, %1;" : "=f"(root) : "f"(x));
    return root;
}
#elif !IS_GPU
// The `native_` functions of a driver on the CPU may keep only 12 bits.
#define fast_divide(a, b) ((a) / (b))
#define fast_exp exp
#define fast_exp2 exp2
#define fast_ln log
#define fast_log2 log2
#define fast_log10 log10
#define fast_sin sin
#define fast_cos cos
#define fast_tan tan
#define fast_sqrt sqrt
#else
#define fast_divide native_divide
#define fast_exp native_exp
#define fast_exp2 native_exp2
#define fast_ln native_log
#define fast_log2 native_log2
#define fast_log10 native_log10
#define fast_sin native_sin
#define fast_cos native_cos
#define fast_tan native_tan
#define fast_sqrt native_sqrt
#endif
