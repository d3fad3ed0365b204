// Describes one run of a pair loop, and packs its input into the order of the tiles.
//
// In mixed precision a coordinate is an integer: its count of ticks, modulo 2^32. The difference of
// two of them is exact for particles that are near each other, wherever they are, and only that
// difference becomes a float.
#ifndef NBOR_PACKED_HPP
#define NBOR_PACKED_HPP

#include <type_traits>

#include <nbor/pairs.hpp>

namespace nbor {
inline namespace api {
namespace detail {

inline constexpr int tile_rows = 4;
// Rows of the tables are loaded as whole vectors.
inline constexpr int table_alignment = 32;

template <class Function, class = void>
inline constexpr bool is_costly = false;
template <class Function>
inline constexpr bool is_costly<Function, std::void_t<decltype(Function::is_costly)>> =
    Function::is_costly;

template <class Real, int particle_count, int table_count>
struct Packed {
    static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>);
    static constexpr bool is_mixed = std::is_same_v<Real, float>;
    static constexpr int particles = particle_count, tables = table_count;
    // The virial counts lengths of so many ticks, since its floats would overflow in single ones.
    static constexpr double virial_ticks = is_mixed ? 0x1p26 : 1;
    using Coordinate = std::conditional_t<is_mixed, uint32_t, double>;
    using Type = std::conditional_t<is_mixed, int32_t, int64_t>;

    nbor_system system;
    nbor_tiles tiles;
    Parameters<particle_count, table_count> given;
    const double *given_cutoffs; // This is null if there is one cutoff.
    Forces forces;
    double tick; // Coordinates count this length, which is a power of two.
    double per_tick;
    Real cutoff2;      // This is the square of the largest cutoff.
    Real weights[2];   // A pair with an owned particle, or with a ghost, has this part in the sums.
    bool reacts;       // The pair's other particle gets its force from the same tile.
    int32_t receivers; // The particles at so many places get forces.
    int32_t index_base, type_count, type_pitch;

    // Each of these has `tiles.places` elements for each component.
    Coordinate *coordinates = nullptr;
    Real *of_particles = nullptr;
    Real *place_weights = nullptr;
    Type *types = nullptr;
    Real *of_types = nullptr; // The squared cutoffs follow the caller's tables.

    // `cutoffs` is the list's table, in the system's memory.
    Packed(const TiledPairs &list, const nbor_system &system, int32_t memory, Forces forces,
           const Parameters<particle_count, table_count> &parameters, const double *cutoffs)
        : system(system), tiles(list.context().tiles(memory)), given(parameters),
          given_cutoffs(list.has_one_cutoff() ? nullptr : cutoffs), forces(forces) {
        const nbor_options &options = list.options();
        fill_in_defaults();
        check_input(memory, options);
        // A pair's offset may grow to over 16 r before it wraps around.
        const double cutoff = std::max(list.largest_cutoff(), 0.0), r = cutoff + options.skin;
        tick = is_mixed && r > 0 ? std::ldexp(1.0, std::ilogb(r) - 26) : 1;
        per_tick = 1 / tick;
        cutoff2 = static_cast<Real>(cutoff * cutoff);
        weights[0] = options.pairs == NBOR_FULL ? 0.5 : 1;
        weights[1] = options.pairs == NBOR_HALF ? 1 : 0.5;
        reacts = options.pairs != NBOR_FULL;
        receivers =
            static_cast<int32_t>(options.pairs == NBOR_HALF ? tiles.particles : system.count);
        index_base = options.index_base;
        type_count = table_count > 0 || given_cutoffs ? options.type_count : 0;
        type_pitch = (type_count + table_alignment - 1) / table_alignment * table_alignment;
    }

    // Points the arrays into a block that is aligned as a double is, and returns their size.
    size_t lay_out(char *block, bool with_sums) {
        size_t used = 0;
        const auto take = [&](auto *&array, int64_t count) {
            using Pointer = std::remove_reference_t<decltype(array)>;
            array = block && count > 0 ? reinterpret_cast<Pointer>(block + used) : nullptr;
            used += count * sizeof *array;
        };
        take(coordinates, 3 * tiles.places);
        take(of_particles, particle_count * tiles.places);
        take(types, type_count > 0 ? tiles.places : 0);
        take(of_types, int64_t{table_rows()} * type_pitch);
        take(place_weights, with_sums ? tiles.places : 0);
        return used;
    }

    NBOR_PAIR_FUNCTION int64_t table_size() const { return int64_t{type_count} * type_pitch; }
    NBOR_PAIR_FUNCTION int32_t table_rows() const {
        return (table_count + (given_cutoffs ? 1 : 0)) * type_count;
    }

    // The three methods below are the items of loops, which may run in any order.
    NBOR_PAIR_FUNCTION void pack_place(int64_t place) const {
        // Padding repeats a particle, so that a pair function sees only values of the caller's.
        const int64_t i = tiles.order[place < tiles.particles ? place : 0] - index_base;
        double wrapped[3] = {};
        if (const int32_t *wraps = tiles.wraps)
            offset_of(wraps + 3 * i, wrapped);
        for (int axis = 0; axis < 3; axis++)
            coordinates[axis * tiles.places + place] =
                to_coordinate(position(i, axis) - wrapped[axis]);
        for (int k = 0; k < particle_count; k++)
            of_particles[k * tiles.places + place] = static_cast<Real>(given.of_particles[k][i]);
        if (place_weights)
            place_weights[place] = i < system.count ? weights[0] : weights[1];
        if (!types)
            return;
        // The build has checked the types. One that has changed since must not leave the tables.
        const uint32_t type = element<uint32_t>(system.types, system.type_stride, i) - index_base;
        types[place] = type < static_cast<uint32_t>(type_count) ? type : 0;
    }

    NBOR_PAIR_FUNCTION void pack_table_row(int32_t row) const {
        const int32_t table = row / type_count;
        const double *source = given_cutoffs;
        for (int k = 0; k < table_count; k++)
            source = k == table ? given.of_types[k] : source;
        source += int64_t{row % type_count} * type_count;
        for (int32_t column = 0; column < type_pitch; column++) {
            const double value = column < type_count ? source[column] : 0;
            of_types[int64_t{row} * type_pitch + column] =
                static_cast<Real>(table < table_count ? value : value * fabs(value));
        }
    }

    // `sums` has the packed forces, as they are before the tick is taken out.
    NBOR_PAIR_FUNCTION void add_force(int64_t place, const double *sums) const {
        const int64_t i = tiles.order[place] - index_base;
        auto *force =
            reinterpret_cast<double *>(reinterpret_cast<char *>(forces.data) + i * forces.stride);
        for (int axis = 0; axis < 3; axis++)
            if (axis < system.dimensions)
                force[axis] += tick * sums[axis * tiles.places + place];
    }

    // Sets S times the cell. The rows of other axes may hold anything.
    NBOR_PAIR_FUNCTION void offset_of(const int32_t *shift, double (&offset)[3]) const {
        for (int row = 0; row < 3; row++)
            for (int axis = 0; axis < 3 && shift[row] != 0; axis++)
                offset[axis] += axis < system.dimensions ? shift[row] * system.cell[row][axis] : 0;
    }

    NBOR_PAIR_FUNCTION Coordinate to_coordinate(double length) const {
        if constexpr (!is_mixed)
            return length;
        const double ticks = length * per_tick;
        // Only far from the origin must the whole turns come off first.
        const double near = fabs(ticks) < 0x1p50 ? ticks : ticks - 0x1p32 * rint(0x1p-32 * ticks);
        const double rounded = near + 0x1.8p52;
        uint64_t bits = 0;
        __builtin_memcpy(&bits, &rounded, sizeof bits);
        return static_cast<Coordinate>(bits);
    }

    Sums without_ticks(Sums sums) const {
        for (double &component : sums.virial)
            component *= virial_ticks * tick * virial_ticks * tick;
        return sums;
    }

  private:
    template <class T>
    NBOR_PAIR_FUNCTION static T element(const void *array, int64_t stride, int64_t i) {
        return *reinterpret_cast<const T *>(static_cast<const char *>(array) + i * stride);
    }

    NBOR_PAIR_FUNCTION double position(int64_t i, int axis) const {
        const void *array = axis == 0   ? system.positions
                            : axis == 1 ? system.positions_y
                                        : system.positions_z;
        if (axis >= system.dimensions)
            return 0;
        return system.precision == NBOR_F64 ? element<double>(array, system.position_stride, i)
                                            : element<float>(array, system.position_stride, i);
    }

    int64_t position_bytes() const { return system.precision == NBOR_F64 ? 8 : 4; }

    void fill_in_defaults() {
        system.dimensions = system.dimensions ? system.dimensions : 3;
        const bool is_together = !system.positions_y && system.positions;
        if (system.position_stride == 0)
            system.position_stride = position_bytes() * (is_together ? system.dimensions : 1);
        if (is_together) {
            system.positions_y = static_cast<const char *>(system.positions) + position_bytes();
            system.positions_z = static_cast<const char *>(system.positions) + 2 * position_bytes();
        }
        system.type_stride = system.type_stride ? system.type_stride : 4;
        forces.stride = forces.stride ? forces.stride : 8 * system.dimensions;
    }

    void check_input(int32_t memory, const nbor_options &options) const {
        const auto require = [](bool condition, const char *message) {
            if (!condition)
                throw Error(NBOR_INVALID_ARGUMENT, message);
        };
        const auto is_aligned = [](const void *array, int64_t stride, int64_t bytes) {
            return (reinterpret_cast<uintptr_t>(array) | stride) % bytes == 0;
        };
        require(system.memory == memory,
                "system.memory is not where this loop runs; PairLoop takes NBOR_HOST, and "
                "GpuPairLoop NBOR_DEVICE");
        require(system.count + system.ghost_count == tiles.particles,
                "system.count and system.ghost_count are not those of the tiles; call update");
        require(table_count == 0 || options.type_count > 0,
                "parameters.of_types needs options.type_count");
        for (int k = 0; k < table_count; k++)
            require(given.of_types[k] != nullptr, "parameters.of_types has a null table");
        if (tiles.particles == 0)
            return;
        require(system.positions && (system.types || options.type_count == 0),
                "system.positions or system.types is null");
        require(is_aligned(system.positions, system.position_stride, position_bytes()) &&
                    is_aligned(system.types, system.type_stride, 4),
                "a pair loop needs system.positions and system.types aligned, strides included");
        require(forces.data && forces.stride >= 8 * system.dimensions && forces.stride % 8 == 0,
                "forces needs an array, and a stride in bytes that holds a particle's doubles");
        for (int k = 0; k < particle_count; k++)
            require(given.of_particles[k] != nullptr, "parameters.of_particles has a null array");
    }
};

} // namespace detail
} // namespace api
} // namespace nbor

#endif
