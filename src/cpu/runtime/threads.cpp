#include "src/cpu/runtime/threads.hpp"

#include <omp.h>
#include <pthread.h>

namespace nbor::cpu {
namespace {

// A forked child has lost OpenMP's threads, and a parallel region would wait for them for ever.
bool forked = false;

__attribute__((constructor)) void watch_for_fork() {
    pthread_atfork(nullptr, nullptr, [] { forked = true; });
}

constexpr int max_digit_bits = 12; // the cursors of one pass stay in the first-level cache
constexpr int64_t block_length = 256;

template <class Real>
void widen(const Input &input, int64_t begin, int64_t count, Vec3 *out) {
    const int64_t stride = input.x.stride;
    const char *x = input.x.data + begin * stride;
    const char *y = input.y.data + begin * stride;
    const char *z = input.z.data + begin * stride;
    for (int64_t k = 0; k < count; k++)
        out[k] = {load<Real>(x + k * stride), load<Real>(y + k * stride),
                  load<Real>(z + k * stride)};
}

// The caller's own array if it already has this form, else a copy in `buffer`.
const Vec3 *packed_positions(const Input &input, int64_t begin, int64_t count, Vec3 *buffer) {
    const char *first = input.x.data;
    if (input.dimensions < 3)
        for (int64_t k = 0; k < count; k++)
            buffer[k] = input.position(begin + k);
    else if (input.precision == NBOR_F32)
        widen<float>(input, begin, count, buffer);
    else if (input.x.stride == sizeof(Vec3) && input.y.data == first + 8 &&
             input.z.data == first + 16 && reinterpret_cast<uintptr_t>(first) % 8 == 0)
        return reinterpret_cast<const Vec3 *>(first) + begin;
    else
        widen<double>(input, begin, count, buffer);
    return buffer;
}

} // namespace

void Executor::enter(const nbor_options &options) {
    if (options.instruction_set != wished_instruction_set_)
        kernels_ = &kernels_for(options.instruction_set);
    wished_instruction_set_ = options.instruction_set;
    const bool nested = omp_get_active_level() >= omp_get_max_active_levels();
    const int wished = options.threads > 0 ? options.threads : omp_get_max_threads();
    threads_ = forked || nested ? 1 : smaller(wished, max_parts);
}

void Executor::counts_to_cursors(int32_t *cursors, int parts, int64_t buckets,
                                 int32_t *starts) const {
    const int shares = smaller(parts, parts_for(buckets * parts / 4));
    std::array<int32_t, max_parts> totals; // of each share of the buckets
    in_intervals(buckets, shares, [&](Interval interval, int share) {
        int32_t total = 0;
        for (int part = 0; shares > 1 && part < parts; part++)
            total += std::reduce(cursors + part * buckets + interval.begin,
                                 cursors + part * buckets + interval.end);
        totals[share] = total;
    });
    in_intervals(buckets, shares, [=, &totals](Interval interval, int share) {
        int32_t place = std::reduce(totals.begin(), totals.begin() + share);
        for (int64_t bucket = interval.begin; bucket < interval.end; bucket++)
            for (int part = 0; part < parts; part++)
                place += std::exchange(cursors[part * buckets + bucket], place);
        if (!starts)
            return;
        std::copy(cursors + interval.begin, cursors + interval.end, starts + interval.begin);
        if (interval.end == buckets)
            starts[buckets] = place;
    });
}

void Executor::sort_pairs(uint64_t *keys, int32_t *values, uint64_t *sorted_keys,
                          int32_t *sorted_values, int64_t count, int bits, ScratchSpan scratch) {
    int32_t *const result = sorted_values;
    const int widest = count < 512 ? 6 : count < 8192 ? 10 : max_digit_bits;
    const auto passes = static_cast<int>(divide_up(bits, widest));
    const auto digit_bits = static_cast<int>(divide_up(bits, passes));
    const uint64_t mask = (uint64_t{1} << digit_bits) - 1;
    for (int shift = 0; shift < bits; shift += digit_bits) {
        distribute(
            count, parts_for(count), int64_t{1} << digit_bits,
            reinterpret_cast<int32_t *>(scratch.data), nullptr,
            [=](int64_t k) { return keys[k] >> shift & mask; },
            [=](int64_t k, int32_t place) {
                sorted_keys[place] = keys[k];
                sorted_values[place] = values[k];
            });
        std::swap(keys, sorted_keys);
        std::swap(values, sorted_values);
    }
    if (values != result)
        each(count, [=](int64_t k) {
            sorted_keys[k] = keys[k];
            sorted_values[k] = values[k];
        });
}

int64_t Executor::sort_bytes(int64_t count) const {
    return int64_t{4} * parts_for(count) << max_digit_bits;
}

void Executor::visit(const LocateSparse &stage, Interval interval) const {
    if (*stage.binning.gate && stage.sort.bits <= 64)
        kernels_->locate_sparse(stage, interval.begin, interval.end);
    else
        visit_all(stage, interval);
}

void Executor::visit(const LocateOnCurve &stage, Interval interval) const {
    if (*stage.storing && stage.sort.bits <= 64)
        kernels_->locate_on_curve(stage, interval.begin, interval.end);
    else
        visit_all(stage, interval);
}

void Executor::accumulate(const Ingest &ingest, Interval interval, Bounds &bounds) const {
    const Scene &scene = ingest.scene;
    if (!scene.state->gates.building)
        return;
    for (int64_t begin = interval.begin; begin < interval.end; begin += block_length) {
        const int64_t count = smaller(block_length, interval.end - begin);
        Vec3 *copy = scene.snapshot.positions + begin;
        const Vec3 *source = packed_positions(scene.input, begin, count, copy);
        // The plain stage takes the remainder, and names the particle if one is not finite.
        for (int64_t k = kernels_->copy_and_bound(source, copy, count, bounds); k < count; k++)
            ingest.add_position(static_cast<int32_t>(begin + k), bounds);
        for (int64_t k = 0; ingest.has_attributes() && k < count; k++)
            ingest.add_attributes(static_cast<int32_t>(begin + k), bounds);
    }
}

void Executor::accumulate(const MeasureMoves &measure, Interval interval, Moves &moves) const {
    const Scene &scene = measure.scene;
    if (scene.input.radii || scene.systems || !scene.state->gates.checking) {
        accumulate<MeasureMoves>(measure, interval, moves);
        return;
    }
    std::array<Vec3, block_length> buffer;
    std::array<int32_t, block_length> movers;
    // Short blocks at first, while any move could be one of the two largest.
    for (int64_t begin = interval.begin, length = 16; begin < interval.end;
         begin += length, length = smaller(2 * length, block_length)) {
        const int64_t count = smaller(length, interval.end - begin);
        // The rounding margin of the reuse rule covers the factor.
        const int64_t found = kernels_->find_movers(
            scene.tracking(*scene.frames).motion, scene.snapshot.positions + begin,
            packed_positions(scene.input, begin, count, buffer.data()), count,
            squared(moves.second) * (1 + 0x1p-42), movers.data());
        for (int64_t k = 0; k < found; k++)
            measure(begin + movers[k], moves);
    }
}

void Executor::accumulate(const CountClosePairs &count, Interval interval, ClosePairs &close) {
    std::array<uint64_t, block_length> particles;
    for (int64_t begin = interval.begin; begin < interval.end && count.levels() > 0;
         begin += block_length) {
        const int64_t length = smaller(block_length, interval.end - begin);
        for (int64_t k = 0; k < length; k++) {
            particles[k] = count.sampled(begin + k);
            __builtin_prefetch(count.sources.positions + particles[k]);
        }
        for (int64_t k = 0; k < length; k++)
            count.add(static_cast<int32_t>(particles[k]), close);
    }
}

} // namespace nbor::cpu
