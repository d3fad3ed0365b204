#include "driver.hpp"

// The C library reaches neither the special lists nor the bare neighbor build.
#include <lammps/atom.h>
#include <lammps/library.h>
#include <lammps/neighbor.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

const std::filesystem::path examples = NBOR_LAMMPS_EXAMPLES;

struct MpiSession {
    MpiSession() {
        // One rank needs neither Open MPI's daemon nor its search for networks.
        setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
        setenv("OMPI_MCA_pml", "ob1", 0);
        setenv("OMPI_MCA_btl", "self", 0);
        lammps_mpi_init();
    }
    ~MpiSession() { lammps_mpi_finalize(); }
};

void *open_lammps() {
    static const MpiSession session;
    std::array<const char *, 6> arguments{"lmp",  "-screen",       "none",
                                          "-log", NBOR_LAMMPS_LOG, "-nocite"};
    return lammps_open_no_mpi(arguments.size(), const_cast<char **>(arguments.data()), nullptr);
}

LAMMPS_NS::LAMMPS &internals(void *handle) {
    return *static_cast<LAMMPS_NS::LAMMPS *>(handle);
}

} // namespace

Lammps::Lammps() : handle_(open_lammps(), lammps_close) {}

void Lammps::execute(const std::string &commands) {
    lammps_commands_string(handle_.get(), (commands + "\n").c_str());
}

void Lammps::create_atoms(const Particles &particles) {
    const auto &[a, b, c] = particles.cell;
    const bool tilted = b[0] != 0 || c[0] != 0 || c[1] != 0;
    std::ostringstream region;
    region.precision(std::numeric_limits<double>::max_digits10);
    region << (tilted ? "prism" : "block") << " 0 " << a[0] << " 0 " << b[1] << " 0 " << c[2];
    if (tilted)
        region << ' ' << b[0] << ' ' << c[0] << ' ' << c[1];
    execute("region box " + region.str() + " units box\ncreate_box 1 box");
    if (internals(handle_.get()).atom->rmass_flag == 0)
        execute("mass 1 1");

    const std::vector<int> types(particles.positions.size(), 1);
    const auto count = static_cast<int>(particles.count());
    if (lammps_create_atoms(handle_.get(), count, nullptr, types.data(),
                            particles.positions.front().data(), nullptr, nullptr, 0) != count)
        throw std::runtime_error("LAMMPS did not create every atom");
}

void Lammps::create_grains(const Particles &particles, const std::vector<double> &radii) {
    execute("atom_style sphere");
    create_atoms(particles);
    std::ranges::copy(radii, internals(handle_.get()).atom->radius);
}

void Lammps::read_polydisperse_example(const std::string &name) {
    const std::filesystem::path folder = examples / "multi";
    std::ifstream script(folder / ("in." + name));
    if (!script)
        throw std::runtime_error("cannot read in." + name + " in " + folder.string());
    std::string commands;
    for (std::string line; std::getline(script, line) && !line.starts_with("run");) {
        if (line.starts_with("read_data"))
            line = "read_data \"" + (folder / ("data." + name)).string() + '"';
        // That option leaves out ghosts that only LAMMPS's own rule for half lists can spare.
        if (const size_t found = line.find(" reduce/multi"); found != std::string::npos)
            line.erase(found);
        commands += line + '\n';
    }
    execute(commands);
}

void Lammps::read_peptide() {
    execute(R"(
        units real
        atom_style full
        pair_style lj/charmm/coul/long 8 10 10
        bond_style harmonic
        angle_style charmm
        dihedral_style charmm
        improper_style harmonic
        kspace_style pppm 1e-4
        neighbor 2 bin)");
    execute("read_data \"" + (examples / "peptide/data.peptide").string() + '"');
}

void Lammps::set_up() {
    // Without the distance check, a build does not copy the positions either.
    execute("neigh_modify check no\nrun 0 post no");
}

void Lammps::rebuild() {
    internals(handle_.get()).neighbor->build(0);
}

std::vector<LammpsRow> Lammps::pair_list() const {
    // The style is given as a pattern, and there is only one.
    return list(lammps_find_pair_neighlist(handle_.get(), "^.", 0, 0, 0));
}

std::vector<LammpsRow> Lammps::compute_list(const std::string &id) const {
    return list(lammps_find_compute_neighlist(handle_.get(), id.c_str(), 0));
}

std::vector<LammpsRow> Lammps::list(int index) const {
    const int count = lammps_neighlist_num_elements(handle_.get(), index);
    if (count < 0)
        throw std::runtime_error("LAMMPS has no such neighbor list");
    std::vector<LammpsRow> rows(count);
    for (int k = 0; k < count; k++) {
        int length = 0;
        int *entries = nullptr;
        lammps_neighlist_element_neighbors(handle_.get(), index, k, &rows[k].atom, &length,
                                           &entries);
        rows[k].entries = {entries, entries + length};
    }
    return rows;
}

nbor_system Lammps::periodic_system() const {
    Vector low{};
    Vector high{};
    double xy = 0;
    double yz = 0;
    double xz = 0;
    lammps_extract_box(handle_.get(), low.data(), high.data(), &xy, &yz, &xz, nullptr, nullptr);
    const Particles box{
        {}, {{{high[0] - low[0], 0, 0}, {xy, high[1] - low[1], 0}, {xz, yz, high[2] - low[2]}}}};

    const LAMMPS_NS::Atom &atom = *internals(handle_.get()).atom;
    nbor_system system = box.system();
    system.count = atom.nlocal;
    system.positions = atom.x[0];
    system.position_stride = sizeof(Vector);
    system.dimensions = lammps_extract_setting(handle_.get(), "dimension");
    system.radii = atom.radius;
    system.tags = atom.tag;
    system.tag_bytes = sizeof *atom.tag;
    system.types = atom.type;
    if (atom.special != nullptr) {
        system.exclusions = atom.special[0];
        system.exclusion_stride = int64_t{atom.maxspecial} * system.tag_bytes;
        system.exclusion_counts = atom.nspecial[0];
        system.exclusion_counts_per_row = 3;
    }
    return system;
}

nbor_system Lammps::ghost_system() const {
    nbor_system system = periodic_system();
    system.ghost_count = lammps_extract_setting(handle_.get(), "nghost");
    std::fill_n(system.periodic, 3, NBOR_THROUGH_GHOSTS);
    return system;
}

const int32_t *Lammps::molecules() const {
    return static_cast<const int32_t *>(lammps_extract_atom(handle_.get(), "molecule"));
}

Particles Lammps::particles() const {
    const nbor_system system = periodic_system();
    const auto *first = static_cast<const Vector *>(system.positions);
    Particles particles{{first, first + system.count}};
    for (int axis = 0; axis < 3; axis++)
        std::copy_n(system.cell[axis], 3, particles.cell[axis].begin());
    return particles;
}

std::span<const int32_t> Lammps::tags() const {
    const LAMMPS_NS::Atom &atom = *internals(handle_.get()).atom;
    return {atom.tag, atom.tag + atom.nlocal + atom.nghost};
}

PairDigest Lammps::digest(bool half) const {
    const std::span<const int32_t> tag = tags();
    PairDigest digest;
    for (const LammpsRow &row : pair_list())
        for (const int32_t entry : row.entries)
            digest.add(tag[row.atom], tag[NBOR_ENTRY_INDEX(entry)], half);
    return digest;
}

} // namespace bench
