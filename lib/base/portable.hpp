// These macros and helpers let code compile for both the host and a GPU.
#pragma once

#include <cassert>
#include <cmath>
#include <cstdint>

#if defined(__HIPCC__)
#include <hip/hip_runtime.h>
#endif

#if defined(__CUDACC__) || defined(__HIPCC__)
#define NBOR_HD __host__ __device__
#else
#define NBOR_HD
#endif

// Forces a function into its caller's loop, where it is vectorised with the caller's instructions.
#define NBOR_INLINE NBOR_HD inline __attribute__((always_inline))

// Forces a lambda inline, for the same reason.
#define NBOR_INLINE_LAMBDA __attribute__((always_inline))

// On a GPU, arrays stay in registers only if their loops are unrolled. Rare loops stay rolled,
// which takes fewer registers.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define NBOR_UNROLLED _Pragma("unroll")
#define NBOR_ROLLED _Pragma("unroll 1")
#else
#define NBOR_UNROLLED
#define NBOR_ROLLED
#endif

namespace nbor {

// Unlike std::min and std::max, these take values, so that device code can pass host constants.
template <class T>
NBOR_INLINE constexpr T smaller(T a, T b) {
    return b < a ? b : a;
}

template <class T>
NBOR_INLINE constexpr T larger(T a, T b) {
    return a < b ? b : a;
}

template <class T>
NBOR_INLINE constexpr T clamped(T value, T low, T high) {
    return smaller(larger(value, low), high);
}

template <class T>
NBOR_INLINE constexpr T squared(T value) {
    return value * value;
}

NBOR_INLINE constexpr int64_t divide_up(int64_t value, int64_t divisor) {
    return (value + divisor - 1) / divisor;
}

NBOR_INLINE constexpr int64_t round_up(int64_t value, int64_t multiple) {
    return divide_up(value, multiple) * multiple;
}

NBOR_INLINE bool is_finite(double value) {
    return fabs(value) <= 0x1.fffffffffffffp1023;
}

template <class To, class From>
NBOR_INLINE To bits_as(From value) {
    static_assert(sizeof(To) == sizeof(From));
    To result;
    __builtin_memcpy(&result, &value, sizeof result);
    return result;
}

NBOR_INLINE uint64_t to_bits(double value) {
    return bits_as<uint64_t>(value);
}

// Adding this to a value below 2^51 leaves the nearest integer in the low bits of the sum.
inline constexpr double rounding_offset = 0x1.8p52;

// Unlike rint, this vectorises on every instruction set.
NBOR_INLINE double nearest_integer(double value) {
    return (value + rounding_offset) - rounding_offset;
}

// Returns a * b + c, for values that need not be the same on every backend. A GPU fuses the two
// operations, since many GPUs have few units for doubles.
NBOR_INLINE double multiply_add(double a, double b, double c) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    return fma(a, b, c);
#else
    return a * b + c;
#endif
}

// Returns the nearest integer, modulo 2^32.
NBOR_INLINE uint32_t low_word(double value) {
    return static_cast<uint32_t>(to_bits(value + rounding_offset));
}

NBOR_INLINE int count_bits(uint64_t bits) {
#if defined(__CUDA_ARCH__)
    return __popcll(bits);
#else
    return __builtin_popcountll(bits);
#endif
}

NBOR_INLINE int lowest_bit(uint64_t bits) {
    assert(bits != 0 && "some bit must be set");
#if defined(__CUDA_ARCH__)
    return __ffsll(static_cast<long long>(bits)) - 1;
#else
    return __builtin_ctzll(bits);
#endif
}

NBOR_INLINE int highest_bit(uint64_t bits) {
    assert(bits != 0 && "some bit must be set");
#if defined(__CUDA_ARCH__)
    return 63 - __clzll(static_cast<long long>(bits));
#else
    return 63 - __builtin_clzll(bits);
#endif
}

NBOR_INLINE int highest_bit32(uint32_t bits) {
    assert(bits != 0 && "some bit must be set");
#if defined(__CUDA_ARCH__)
    return 31 - __clz(static_cast<int>(bits));
#else
    return 31 - __builtin_clz(bits);
#endif
}

// Converts a whole number in [0, 2^52). Unlike a cast, this vectorises on every instruction set.
NBOR_INLINE uint64_t whole_bits(double value) {
    return to_bits(value + 0x1p52) - to_bits(0x1p52);
}

// Rounds the value to `kept` bits after its leading one.
NBOR_INLINE double shortened(double value, int kept) {
    const uint64_t bits = (to_bits(value) + (uint64_t{1} << (51 - kept))) >> (52 - kept)
                                                                                 << (52 - kept);
    return bits_as<double>(bits);
}

// Returns a one-to-one hash, in which every input bit affects every output bit.
NBOR_INLINE uint64_t scrambled(uint64_t value) {
    value = (value ^ (value >> 32)) * 0x9E3779B97F4A7C15ULL;
    value = (value ^ (value >> 29)) * 0xD6E8FEB86659FD93ULL;
    return value ^ (value >> 32);
}

// The atomics below are relaxed and return the old value.
template <class T>
NBOR_INLINE T atomic_add(T *target, T value) {
#if defined(__CUDA_ARCH__)
    if constexpr (sizeof(T) == 8)
        return static_cast<T>(atomicAdd(reinterpret_cast<unsigned long long *>(target),
                                        static_cast<unsigned long long>(value)));
    else
        return atomicAdd(target, value);
#else
    return __atomic_fetch_add(target, value, __ATOMIC_RELAXED);
#endif
}

template <class T>
NBOR_INLINE T atomic_replace(T *target, T expected, T value) {
#if defined(__CUDA_ARCH__)
    if constexpr (sizeof(T) == 8)
        return static_cast<T>(atomicCAS(reinterpret_cast<unsigned long long *>(target),
                                        static_cast<unsigned long long>(expected),
                                        static_cast<unsigned long long>(value)));
    else
        return atomicCAS(target, expected, value);
#else
    __atomic_compare_exchange_n(target, &expected, value, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return expected;
#endif
}

template <class T>
NBOR_INLINE T atomic_read(const T *source) {
#if defined(__CUDA_ARCH__)
    return *static_cast<const volatile T *>(source);
#else
    return __atomic_load_n(source, __ATOMIC_RELAXED);
#endif
}

template <class T>
NBOR_INLINE void atomic_write(T *target, T value) {
#if defined(__CUDA_ARCH__)
    *static_cast<volatile T *>(target) = value;
#else
    __atomic_store_n(target, value, __ATOMIC_RELAXED);
#endif
}

template <class T>
NBOR_INLINE void atomic_lower(T *target, T value) {
    for (T seen = atomic_read(target); value < seen;)
        seen = atomic_replace(target, seen, value);
}

// Replaces *target by combine(*target). Doubles are exchanged as their bits.
template <class Combine>
NBOR_INLINE void atomic_update(double *target, const Combine &combine) {
    auto *word = reinterpret_cast<uint64_t *>(target);
    for (uint64_t seen = atomic_read(word);;) {
        const uint64_t wanted = to_bits(combine(bits_as<double>(seen)));
        const uint64_t found = wanted == seen ? seen : atomic_replace(word, seen, wanted);
        if (found == seen)
            return;
        seen = found;
    }
}

// Keeps what is derived from the value inside the loop, where hipcc would hoist it into registers.
NBOR_INLINE int32_t unhoisted(int32_t value) {
#if defined(__HIP_DEVICE_COMPILE__)
    asm volatile("" : "+v"(value));
#endif
    return value;
}

} // namespace nbor
