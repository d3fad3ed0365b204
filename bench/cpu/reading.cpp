// How fast a force loop reads nbor's list, beside the same loop over LAMMPS's list.
#include "driver.hpp"
#include "melt.hpp"
#include "ratios.hpp"
#include "workloads.hpp"

#include <cmath>
#include <numeric>

namespace bench {
namespace {

// Has the arrays through which LAMMPS's pair styles read a list.
struct PairList {
    std::vector<int32_t> ilist, numneigh;
    std::vector<const int32_t *> firstneigh;

    void add(int32_t i, std::span<const int32_t> entries) {
        ilist.push_back(i);
        numneigh.resize(std::max<size_t>(numneigh.size(), i + 1));
        firstneigh.resize(numneigh.size());
        numneigh[i] = static_cast<int32_t>(entries.size());
        firstneigh[i] = entries.data();
    }
};

// Is the loop of LAMMPS's lj/cut with newton on, for one type. Returns the energy.
[[gnu::noinline]] double add_forces(const PairList &list, const Vector *x, Vector *f) {
    double energy = 0;
    for (const int32_t i : list.ilist) {
        const Vector own = x[i];
        Vector sum{};
        for (const int32_t entry : std::span(list.firstneigh[i], list.numneigh[i])) {
            const int32_t j = NBOR_ENTRY_INDEX(entry);
            const Vector d{own[0] - x[j][0], own[1] - x[j][1], own[2] - x[j][2]};
            const double r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
            if (r2 >= melt_cutoff * melt_cutoff)
                continue;
            const double inverse2 = 1 / r2;
            const double inverse6 = inverse2 * inverse2 * inverse2;
            const double force = inverse6 * (48 * inverse6 - 24) * inverse2;
            for (int axis = 0; axis < 3; axis++) {
                sum[axis] += force * d[axis];
                f[j][axis] -= force * d[axis];
            }
            energy += inverse6 * (4 * inverse6 - 4);
        }
        for (int axis = 0; axis < 3; axis++)
            f[i][axis] += sum[axis];
    }
    return energy;
}

PairList in_row_order(const nbor_list &list) {
    PairList pairs;
    for (const int32_t i : std::span(list.row_order, list.rows))
        pairs.add(i, std::span(list.neighbors + list.offsets[i], list.counts[i]));
    return pairs;
}

// Returns a copy of an array of owned atoms and ghosts, with the owned ones in the rows' order.
template <class T>
std::vector<T> resorted(const void *array, const nbor_system &system, const nbor_list &list) {
    const auto *given = static_cast<const T *>(array);
    std::vector<T> copy(given, given + system.count + system.ghost_count);
    for (int64_t place = 0; place < list.rows; place++)
        copy[place] = given[list.row_order[place]];
    return copy;
}

void time_loops(const std::string &name, const Particles &liquid, const Settings &settings) {
    if (!settings.selects(name))
        return;
    Lammps lammps;
    lammps.create_atoms(liquid);
    lammps.execute("pair_style lj/cut 2.5\npair_coeff 1 1 1 1\nneighbor 0.3 bin");
    lammps.set_up();
    const nbor_system system = lammps.ghost_system();
    Context context(settings.options());
    context.build(system);
    const nbor_list list = context.list();

    PairList theirs;
    for (const LammpsRow &row : lammps.pair_list())
        theirs.add(row.atom, row.entries);
    const PairList ours = in_row_order(list);
    PairList by_index = ours;
    std::iota(by_index.ilist.begin(), by_index.ilist.end(), 0);

    // LAMMPS keeps its atoms in the order of its own bins. An engine can give nbor that advantage.
    const auto positions = resorted<Vector>(system.positions, system, list);
    const auto tags = resorted<int32_t>(system.tags, system, list);
    Context second(settings.options());
    second.build(with(with(system, &nbor_system::positions, positions.data()), &nbor_system::tags,
                      tags.data()));
    const PairList sorted = in_row_order(second.list());

    std::vector<Vector> forces(positions.size());
    const auto energy = [&](const PairList &pairs) {
        const void *x = &pairs == &sorted ? positions.data() : system.positions;
        return add_forces(pairs, static_cast<const Vector *>(x), forces.data());
    };
    const auto check = [&] {
        for (const PairList *pairs : {&ours, &sorted})
            if (std::abs(energy(*pairs) / energy(theirs) - 1) > 1e-10)
                throw std::runtime_error(name + ": the two lists give different energies");
    };
    print_ratios(
        "A Lennard-Jones loop over nbor's list, over the same loop over LAMMPS's",
        {{name + ", in row_order", [&] { energy(ours); }, [&] { energy(theirs); }, 1.03, check},
         {name + ", atoms sorted by it", [&] { energy(sorted); }, [&] { energy(theirs); }, 1.03},
         {name + ", by index", [&] { energy(by_index); }, [&] { energy(theirs); }}},
        settings);
}

} // namespace

void time_reading(const Settings &settings) {
    time_loops("32,000 atoms", melt(), settings);
    time_loops("256,000 atoms", replicated(melt(), {2, 2, 2}), settings);
}

} // namespace bench
