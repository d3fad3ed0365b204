#include "src/cpu/stages/executor.hpp"

namespace nbor::cpu {
namespace {

constexpr int64_t block_length = 256;

template <class Real>
void widen(const Positions &input, int64_t begin, int64_t count, Vec3 *out) {
    const int64_t stride = input.x.stride;
    const char *x = input.x.data + begin * stride;
    const char *y = input.y.data + begin * stride;
    const char *z = input.z.data + begin * stride;
    for (int64_t k = 0; k < count; k++)
        out[k] = {load<Real>(x + k * stride), load<Real>(y + k * stride),
                  load<Real>(z + k * stride)};
}

// Returns the caller's own array if it holds packed doubles, and otherwise a copy in `buffer`.
const Vec3 *packed_positions(const Positions &input, int64_t begin, int64_t count, Vec3 *buffer) {
    const char *first = input.x.data;
    if (!input.z)
        for (int64_t k = 0; k < count; k++)
            buffer[k] = input.position(begin + k);
    else if (input.x.bytes == sizeof(float))
        widen<float>(input, begin, count, buffer);
    else if (input.x.stride == sizeof(Vec3) && input.y.data == first + 8 &&
             input.z.data == first + 16 && reinterpret_cast<uintptr_t>(first) % 8 == 0)
        return reinterpret_cast<const Vec3 *>(first) + begin;
    else
        widen<double>(input, begin, count, buffer);
    return buffer;
}

// Returns true only if check_exclusions would pass these particles. CSR is checked as a whole.
bool has_valid_offsets_and_levels(const Input &input, int64_t begin, int64_t end) {
    const Exclusions &all = input.exclusions;
    if (!all.offsets || !all.rows || begin >= end)
        return false;
    const int64_t *offsets = all.offsets;
    if (offsets[begin] < 0 || offsets[end] > offsets[input.owned] ||
        !std::is_sorted(offsets + begin, offsets + end + 1))
        return false;
    const auto *levels = reinterpret_cast<const uint32_t *>(all.levels);
    uint32_t bits = 0;
    for (int64_t k = offsets[begin], past = levels ? offsets[end] : 0; k < past; k++)
        bits |= levels[k] | (levels[k] - 1);
    return bits <= 3;
}

} // namespace

template <>
void CopyParticles::over(Interval interval, Bounds &total) const {
    for (int64_t begin = interval.begin; begin < interval.end; begin += block_length) {
        const int64_t count = smaller(block_length, interval.end - begin);
        Vec3 *copy = stage.snapshot.positions + begin;
        const Vec3 *source = packed_positions(stage.input, begin, count, copy);
        // The plain stage takes the remainder, and names the particle if one is not finite.
        for (int64_t k = kernels->copy_and_bound(source, copy, count, total); k < count; k++)
            stage.add_position(static_cast<int32_t>(begin + k), total);
        for (int64_t k = 0; stage.has_attributes() && k < count; k++)
            stage.add_attributes(static_cast<int32_t>(begin + k), total);
        const int64_t owned_end = smaller<int64_t>(begin + count, stage.input.owned);
        if (stage.input.exclusions && !has_valid_offsets_and_levels(stage.input, begin, owned_end))
            for (int64_t i = begin; i < owned_end; i++)
                total.fault.merge(check_exclusions(stage.input, static_cast<int32_t>(i)));
    }
}

template <>
void MeasureMoves::over(Interval interval, Moves &total) const {
    if (stage.radii) {
        for (int64_t i = interval.begin; i < interval.end; i++)
            stage(i, total);
        return;
    }
    std::array<Vec3, block_length> buffer;
    std::array<int32_t, block_length> movers;
    // Blocks are short at first, while any move could be one of the two largest.
    for (int64_t begin = interval.begin, length = 16; begin < interval.end;
         begin += length, length = smaller(2 * length, block_length)) {
        const int64_t count = smaller(length, interval.end - begin);
        // The rounding margin of the reuse rule covers the factor that widens the limit.
        const int64_t found =
            kernels->find_movers(*stage.sole_motion, stage.snapshot.positions + begin,
                                 packed_positions(stage.input, begin, count, buffer.data()), count,
                                 squared(total.second) * (1 + 0x1p-42), movers.data());
        for (int64_t k = 0; k < found; k++)
            stage(begin + movers[k], total);
    }
}

template <>
void SumAllExclusions::over(Interval interval, Balance &total) const {
    kernels->sum_exclusions(stage, interval.begin, interval.end, total);
}

// The samples are prefetched, since the table's atomics would keep cache misses from overlapping.
template <>
void CountSamples::over(Interval interval, ClosePairs &total) const {
    std::array<uint64_t, block_length> particles;
    for (int64_t begin = interval.begin; begin < interval.end && stage.levels() > 0;
         begin += block_length) {
        const int64_t length = smaller(block_length, interval.end - begin);
        for (int64_t k = 0; k < length; k++) {
            particles[k] = stage.sampled(begin + k);
            __builtin_prefetch(stage.sources.positions + particles[k]);
        }
        for (int64_t k = 0; k < length; k++)
            stage.add(static_cast<int32_t>(particles[k]), total);
    }
}

template <>
void InIntervals<LocateSparse>::over(Interval interval) const {
    if (*stage.binning.gate && stage.sort.bits <= 64)
        kernels->locate_sparse(stage, interval.begin, interval.end);
    else
        interval.each(stage);
}

template <>
void InIntervals<LocateOnCurve>::over(Interval interval) const {
    if (*stage.storing && stage.sort.bits <= 64)
        kernels->locate_on_curve(stage, interval.begin, interval.end);
    else
        interval.each(stage);
}

} // namespace nbor::cpu
