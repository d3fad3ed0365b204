// What the pair loops of the CPU and the GPU have in common. A pair function is written once:
//
//     struct LennardJones {
//         template <class Pair>
//         NBOR_PAIR_FUNCTION auto operator()(const Pair &pair) const {
//             const auto s2 = 1 / pair.r2, s6 = s2 * s2 * s2;
//             return interaction(24 * s2 * s6 * (2 * s6 - 1), 4 * s6 * (s6 - 1));
//         }
//     };
//
// It returns -u'(r) / r and the energy u(r), and may add a second energy that is summed apart. It
// is given these members, of which all but the last are numbers for several pairs at once:
//
//     pair.r2        the squared distance, which is below the squared pair cutoff
//     pair.i[k]      parameter k of one particle, and pair.j[k] that of the other
//     pair.types[k]  the entry of table k for their two types
//     pair.level     an int: the pair's level under NBOR_MARK, else 0
//
// Numbers have + - * / and comparisons, and mix with constants. Call these without a namespace:
// interaction, select(condition, a, b), min, max, abs, fma, sqrt, exp, log and erfc. The function
// must not depend on which particle is i. Its results for lanes that hold no pair are dropped.
//
// A function that costs several times the one above should have the member
// `static constexpr bool is_costly = true`. The CPU then skips vectors that hold no pair.
#ifndef NBOR_PAIRS_HPP
#define NBOR_PAIRS_HPP

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <nbor/context.hpp>

#if defined(__HIPCC__)
#include <hip/hip_runtime.h>
#endif

#if defined(__CUDACC__) || defined(__HIPCC__)
#define NBOR_PAIR_FUNCTION __host__ __device__ inline __attribute__((always_inline))
#else
#define NBOR_PAIR_FUNCTION inline __attribute__((always_inline))
#endif

namespace nbor {
inline namespace api {

// The arrays are in the system's memory, and are read at each call.
template <int particle_count = 0, int table_count = 0>
struct Parameters {
    // Each has a number for every particle, ghosts included.
    const double *of_particles[std::max(particle_count, 1)] = {};
    // Each is a symmetric table of options.type_count squared numbers.
    const double *of_types[std::max(table_count, 1)] = {};
};

// The loop adds system.dimensions numbers for each owned particle, and under NBOR_HALF for each
// ghost too. The stride is in bytes, and 0 means packed.
struct Forces {
    Forces(double *data, int64_t stride = 0) : data(data), stride(stride) {}

    double *data;
    int64_t stride;
};

// Each pair counts once. One that another rank lists as well counts half.
struct Sums {
    double energy = 0;
    double second_energy = 0;
    double virial[6] = {}; // This sums d_a * d_b * -u'(r) / r, as xx, yy, zz, xy, xz and yz.
};

// Keeps the tiles that a pair loop runs over. The loop sets the layout, outputs and tile sizes.
class TiledPairs {
  public:
    // Call this after types, tags, bodies, exclusions or the particles' order have changed.
    void build(const nbor_system &system) {
        admit(system);
        context_.build(system);
        note_build(system);
    }

    // Call this after the particles have moved. It returns whether the tiles were built anew.
    bool update(const nbor_system &system) {
        if (has_outgrown_ticks(system)) {
            build(system);
            return true;
        }
        admit(system);
        const bool rebuilt = context_.update(system);
        if (rebuilt)
            note_build(system);
        return rebuilt;
    }

    const Context &context() const { return context_; }

    // This has what the loop made of the options. The table of cutoffs is empty without types.
    const nbor_options &options() const { return options_; }
    const std::vector<double> &type_cutoffs() const { return type_cutoffs_; }
    double largest_cutoff() const { return largest_cutoff_; }
    bool has_one_cutoff() const { return has_one_cutoff_; }

  protected:
    TiledPairs(const nbor_options &options, int32_t tile_rows, int32_t tile_columns, bool is_mixed)
        : type_cutoffs_(table_of(options)), options_(for_tiles(options, tile_rows, tile_columns)),
          context_(options_) {
        largest_cutoff_ = type_cutoffs_.empty()
                              ? options.cutoff
                              : *std::max_element(type_cutoffs_.begin(), type_cutoffs_.end());
        has_one_cutoff_ = std::all_of(type_cutoffs_.begin(), type_cutoffs_.end(),
                                      [&](double cutoff) { return cutoff == largest_cutoff_; });
        const double r = largest_cutoff_ + options.skin;
        require(
            !is_mixed || largest_cutoff_ <= 0 || (r >= 1e-11 && r <= 1e15),
            "in floats needs a cutoff plus skin from 1e-11 to 1e15; use doubles or other units");
    }
    TiledPairs(TiledPairs &&) = default;
    TiledPairs &operator=(TiledPairs &&) = default;
    ~TiledPairs() = default;

    Context &own_context() { return context_; }

  private:
    static void require(bool condition, const char *message) {
        if (!condition)
            throw Error(NBOR_INVALID_ARGUMENT, std::string("a pair loop ") + message);
    }

    // Types without cutoffs of their own get a table too, so that a build checks them.
    static std::vector<double> table_of(const nbor_options &options) {
        require(options.type_count >= 0 && options.type_count <= 1 << 14,
                "needs options.type_count from 0 to 16384");
        const auto size = static_cast<size_t>(options.type_count) * options.type_count;
        if (options.type_cutoffs)
            return {options.type_cutoffs, options.type_cutoffs + size};
        require(options.cutoff > 0, "needs options.cutoff or options.type_cutoffs");
        std::vector<double> table(size, options.cutoff);
        return table;
    }

    nbor_options for_tiles(nbor_options options, int32_t tile_rows, int32_t tile_columns) const {
        require(options.radius_rule == 0, "has no options.radius_rule; give the largest cutoff, "
                                          "and the radii as parameters of the particles");
        require(!options.self_pairs && !options.ghost_rows,
                "allows neither options.self_pairs nor options.ghost_rows");
        options.layout = NBOR_TILES;
        options.outputs = NBOR_SHIFTS;
        options.tile_rows = tile_rows;
        options.tile_columns = tile_columns;
        if (options.type_count > 0)
            options.type_cutoffs = type_cutoffs_.data();
        return sized(options);
    }

    // Tiles need shifts only if the library makes the images.
    void admit(const nbor_system &system) {
        require(system.system_count == 0 && !system.cell_array,
                "takes one system, with its cell in system.cell");
        const bool is_periodic =
            std::count(system.periodic, system.periodic + 3, NBOR_PERIODIC) > 0;
        if (is_periodic == (options_.outputs != 0))
            return;
        options_.outputs = is_periodic ? NBOR_SHIFTS : 0;
        context_.set_options(options_);
    }

    static double period_of(const nbor_system &system, int row) {
        double sum = 0;
        for (int axis = 0; axis < (system.dimensions ? system.dimensions : 3); axis++)
            sum += system.periodic[row] ? system.cell[row][axis] * system.cell[row][axis] : 0;
        return std::sqrt(sum);
    }

    void note_build(const nbor_system &system) {
        for (int row = 0; row < 3; row++)
            built_periods_[row] = period_of(system, row);
    }

    // A growing cell never makes a list stale, but its pairs must stay within the range of ticks.
    bool has_outgrown_ticks(const nbor_system &system) const {
        for (int row = 0; row < 3; row++)
            if (period_of(system, row) > 2 * built_periods_[row])
                return true;
        return false;
    }

    std::vector<double> type_cutoffs_;
    nbor_options options_;
    Context context_;
    double largest_cutoff_ = 0;
    bool has_one_cutoff_ = true;
    double built_periods_[3] = {};
};

} // namespace api
} // namespace nbor

#endif
