// The lanes of a pair loop on a GPU: eight threads share a row cluster, and each takes one column
// of its tiles. That suits any width of a warp. gpu_pair_loop.hpp includes this file.

template <class Real>
struct Math {
    using Raw = Real;
    using Mask = bool;

    static constexpr bool is_float = std::is_same_v<Real, float>;

    static NBOR_LANE_MATH Raw set(Real value) { return value; }
    static NBOR_LANE_MATH Mask both(Mask a, Mask b) { return a & b; }
    static NBOR_LANE_MATH Mask either(Mask a, Mask b) { return a | b; }
    static NBOR_LANE_MATH Raw select(Mask is, Raw yes, Raw no) { return is ? yes : no; }
    static NBOR_LANE_MATH Raw only_if(Mask is, Raw yes) { return is ? yes : 0; }
    static NBOR_LANE_MATH Raw negated(Raw a) { return -a; }
    static NBOR_LANE_MATH Raw min(Raw a, Raw b) { return is_float ? ::fminf(a, b) : ::fmin(a, b); }
    static NBOR_LANE_MATH Raw max(Raw a, Raw b) { return is_float ? ::fmaxf(a, b) : ::fmax(a, b); }
    static NBOR_LANE_MATH Raw abs(Raw a) { return max(a, -a); }
    static NBOR_LANE_MATH Raw sqrt(Raw a) { return is_float ? ::sqrtf(a) : ::sqrt(a); }
    static NBOR_LANE_MATH Raw exp(Raw a) { return is_float ? ::expf(a) : ::exp(a); }
    static NBOR_LANE_MATH Raw log(Raw a) { return is_float ? ::logf(a) : ::log(a); }
    static NBOR_LANE_MATH Raw erfc(Raw a) { return is_float ? ::erfcf(a) : ::erfc(a); }
    static NBOR_LANE_MATH Raw fma(Raw a, Raw b, Raw c) {
        return is_float ? ::fmaf(a, b, c) : ::fma(a, b, c);
    }

    // A float quotient that is rounded correctly would take a sixth of a Lennard-Jones kernel.
    // HIP's __fdividef is such a quotient.
    static NBOR_LANE_MATH Raw divided(Raw a, Raw b) {
#if defined(__CUDA_ARCH__)
        if constexpr (is_float)
            return __fdividef(a, b);
#elif defined(__HIP_DEVICE_COMPILE__)
        if constexpr (is_float)
            return a * __builtin_amdgcn_rcpf(b);
#endif
        return a / b;
    }
};

template <class Number>
struct ThreadLanes {
    using Real = Number;
    using Coordinates = typename detail::Packed<Real, 0, 0>::Coordinate;

    static constexpr int columns = 8, span = columns, stack = 1, batch = 1;

    int column;

    template <class T>
    NBOR_LANE_CODE T of_columns(const T *values) const {
        return values[column];
    }
    template <class T>
    static NBOR_LANE_CODE T of_rows(const T *values) {
        return values[0];
    }

    static NBOR_LANE_CODE Coordinates moved_back(Coordinates at, Coordinates length) {
        return at - length;
    }

    static NBOR_LANE_CODE Real between(Coordinates from, Coordinates to) {
        if constexpr (std::is_same_v<Real, float>)
            return static_cast<float>(static_cast<int32_t>(to - from));
        else
            return to - from;
    }

    NBOR_LANE_CODE bool bits_of(uint32_t mask, int first) const {
        return (mask >> column & 1U << first) != 0;
    }

    template <class Type>
    NBOR_LANE_CODE Real look_up(const Real *table, int32_t, int32_t pitch, const Type *row_types,
                                const Type *column_types) const {
        return table[row_types[0] * pitch + column_types[column]];
    }

    // Many columns of a tile have no pair, and need no atomic.
    NBOR_LANE_CODE void add_to_columns(double *sums, Real value) const {
        if (value != 0)
            add_atomically(sums + column, value);
    }
    static NBOR_LANE_CODE void note_columns(int64_t) {}

    NBOR_LANE_CODE void subtract_from_rows(double *sums, Real value) const {
        add_across(sums, -value);
    }

    // Each thread keeps sums of its own.
    static NBOR_LANE_CODE double sum_of(Real value) { return value; }

    // Adds the values of the cluster's threads, which all make this call together.
    template <class T>
    NBOR_LANE_CODE void add_across(double *sum, T value) const {
        for (int distance = 1; distance < columns; distance *= 2)
#if defined(__HIPCC__)
            value += __shfl_xor(value, distance, columns);
#else
            value +=
                __shfl_xor_sync(0xFFU << (threadIdx.x % 32 - column), value, distance, columns);
#endif
        if (column == 0)
            add_atomically(sum, value);
    }

    // HIP's atomicAdd is a loop of exchanges. Its unsafe form is one instruction where the GPU has
    // that, and is safe in memory from hipMalloc, which holds all of the loop's sums.
    static NBOR_LANE_CODE void add_atomically(double *sum, double value) {
#if defined(__HIPCC__)
        unsafeAtomicAdd(sum, value);
#else
        atomicAdd(sum, value);
#endif
    }
};
