// Runs a pair function over tiles on the CPU, in Highway's vectors and on OpenMP's threads. See
// nbor/pairs.hpp for the function.
//
//     nbor::PairLoop<float> loop(options);
//     loop.update(system);
//     const nbor::Sums sums = loop.add_forces_and_sums(system, LennardJones{}, forces);
//
// nbor::PairLoop has the vectors that the compiler's flags allow, so use -march=native. To choose
// at run time, include this file after hwy/foreach_target.h, and use nbor::HWY_NAMESPACE::PairLoop.
#if defined(NBOR_PAIR_LOOP_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef NBOR_PAIR_LOOP_HPP
#undef NBOR_PAIR_LOOP_HPP
#else
#define NBOR_PAIR_LOOP_HPP
#endif

#include <utility>

#include <nbor/packed.hpp>

// Without this, Highway 1.0.3 stops with an #error under the flags of Ice Lake, Zen 4 and later.
#if defined(__AVX512VBMI2__) && !defined(HWY_WANT_AVX3_DL)
#define HWY_WANT_AVX3_DL
#endif
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#ifdef _OPENMP
#include <omp.h>
#endif

HWY_BEFORE_NAMESPACE();
namespace nbor {
inline namespace api {
namespace HWY_NAMESPACE {

// GCC gives friend functions no instruction set unless they name it.
#define NBOR_LANE_MATH HWY_INLINE HWY_ATTR
#define NBOR_LANE_CODE HWY_INLINE
#define NBOR_LANE_UNROLL _Pragma("GCC unroll 16")
#include <nbor/vector_lanes-inl.hpp>

#include <nbor/number-inl.hpp>

#include <nbor/cluster_loop-inl.hpp>
#undef NBOR_LANE_MATH
#undef NBOR_LANE_CODE
#undef NBOR_LANE_UNROLL

// Real is float for mixed precision, or double. A tile has 4 or 8 columns. The results depend on
// the number of threads and on the instruction set, but repeat from run to run.
template <class Real = float, int columns = (Math<Real>::lanes >= 8 ? 8 : 4)>
class PairLoop : public TiledPairs {
  public:
    explicit PairLoop(const nbor_options &options)
        : TiledPairs(options, detail::tile_rows, columns, std::is_same_v<Real, float>) {}

    // These two take the system of the last build or update, whose particles may have moved for as
    // long as the list is not stale. They add to the forces.
    template <class Function, int particle_count = 0, int table_count = 0>
    void add_forces(const nbor_system &system, const Function &function, Forces forces,
                    const Parameters<particle_count, table_count> &parameters = {}) {
        run<false>(system, function, forces, parameters);
    }

    template <class Function, int particle_count = 0, int table_count = 0>
    Sums add_forces_and_sums(const nbor_system &system, const Function &function, Forces forces,
                             const Parameters<particle_count, table_count> &parameters = {}) {
        return run<true>(system, function, forces, parameters);
    }

  private:
    // One thread takes these clusters, whichever thread that is. Between runs its forces are 0.
    struct Part {
        int64_t begin = 0, end = 0;
        std::vector<double> forces;
        std::vector<uint8_t> used_chunks;
        Sums sums;
    };

    template <bool with_sums, class Function, int particle_count, int table_count>
    Sums run(const nbor_system &system, const Function &function, Forces forces,
             const Parameters<particle_count, table_count> &parameters) {
        detail::Packed<Real, particle_count, table_count> in(*this, system, NBOR_HOST, forces,
                                                             parameters, type_cutoffs().data());
        in.lay_out(
            reinterpret_cast<char *>(aligned(packed_, in.lay_out(nullptr, with_sums) / 8 + 1)),
            with_sums);
        for (int32_t row = 0; row < in.table_rows(); row++)
            in.pack_table_row(row);
        share_out(in.tiles);
        const auto parts = static_cast<int>(parts_.size());
#ifdef _OPENMP
#pragma omp parallel num_threads(threads()) if (parts > 1)
#endif
        run_parts<with_sums>(in, function, parts);

        Sums sums;
        for (const Part &part : parts_) {
            sums.energy += part.sums.energy;
            sums.second_energy += part.sums.second_energy;
            for (int k = 0; k < 6; k++)
                sums.virial[k] += part.sums.virial[k];
        }
        return in.without_ticks(sums);
    }

    // All threads of the region call this. A copy of the description stays in registers.
    template <bool with_sums, class Packed, class Function>
    HWY_NOINLINE void run_parts(const Packed in, const Function &function, int parts) {
        const int64_t places = in.tiles.places;
#ifdef _OPENMP
#pragma omp for schedule(static)
#endif
        for (int64_t place = 0; place < places; place++)
            in.pack_place(place);
#ifdef _OPENMP
#pragma omp for schedule(static, 1)
#endif
        for (int part = 0; part < parts; part++)
            if (in.given_cutoffs)
                run_part<with_sums, true>(in, function, parts_[part]);
            else
                run_part<with_sums, false>(in, function, parts_[part]);
#ifdef _OPENMP
#pragma omp for schedule(static) nowait
#endif
        for (int64_t first = 0; first < places; first += 1 << chunk_bits)
            deliver(in, first, std::min<int64_t>(first + (1 << chunk_bits), places));
    }

    template <bool with_sums, bool by_type, class Packed, class Function>
    static HWY_NOINLINE void run_part(const Packed in, const Function function, Part &part) {
        using Lanes = VectorLanes<Real, columns>;
        const Lanes lanes{part.used_chunks.data()};
        double *const forces = aligned(part.forces);
        Sums sums;
        for (int64_t cluster = part.begin, end = part.end; cluster < end; cluster++) {
            lanes.note_columns(cluster * detail::tile_rows);
            ClusterLoop<Lanes, Packed, Function, with_sums, by_type>(lanes, in, function, forces,
                                                                     sums, cluster)
                .run(in.tiles.offsets[cluster], in.tiles.counts[cluster]);
        }
        part.sums = sums;
    }

    // Adds up one chunk of all parts' forces, in the order of the parts.
    template <class Packed>
    HWY_INLINE void deliver(const Packed &in, int64_t first, int64_t end) {
        const int64_t places = in.tiles.places;
        double *total = nullptr;
        for (Part &part : parts_) {
            if (!std::exchange(part.used_chunks[first >> chunk_bits], 0))
                continue;
            double *const own = aligned(part.forces);
            for (int64_t start = 0; total && start < 3 * places; start += places)
                for (int64_t k = start + first; k < start + end; k++)
                    total[k] += std::exchange(own[k], 0);
            total = total ? total : own;
        }
        if (!total)
            return;
        for (int64_t place = first; place < std::min<int64_t>(end, in.receivers); place++)
            in.add_force(place, total);
        for (int64_t start = 0; start < 3 * places; start += places)
            std::fill(total + start + first, total + start + end, 0.0);
    }

    int threads() const {
#ifdef _OPENMP
        return options().threads > 0 ? options().threads : omp_get_max_threads();
#else
        return 1;
#endif
    }

    // Gives the parts about equally many tiles, and room for their forces.
    void share_out(const nbor_tiles &tiles) {
        constexpr int64_t tiles_worth_a_thread = 2048;
        parts_.resize(std::clamp<int64_t>(tiles.tiles / tiles_worth_a_thread, 1, threads()));
        int64_t cluster = 0, taken = 0, number = 0;
        for (Part &part : parts_) {
            part.begin = cluster;
            const int64_t until = tiles.tiles * ++number / static_cast<int64_t>(parts_.size());
            while (&part != &parts_.back() && taken < until)
                taken += tiles.counts[cluster++];
            part.end = &part == &parts_.back() ? tiles.clusters : cluster;
            aligned(part.forces, 3 * tiles.places);
            part.used_chunks.resize((tiles.places >> chunk_bits) + 1);
        }
    }

    // Returns the first cache line of the storage, after which it has room for so many numbers.
    static double *aligned(std::vector<double> &storage, size_t count = 0) {
        if (storage.size() < count + 8)
            storage.assign(count + count / 16 + 8, 0.0);
        return storage.data() + -reinterpret_cast<uintptr_t>(storage.data()) % 64 / 8;
    }

    std::vector<double> packed_;
    std::vector<Part> parts_;
};

} // namespace HWY_NAMESPACE

#if HWY_ONCE
using HWY_NAMESPACE::PairLoop;
#endif

} // namespace api
} // namespace nbor
HWY_AFTER_NAMESPACE();

#endif
