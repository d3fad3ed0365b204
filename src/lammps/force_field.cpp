#include "force_field.hpp"

#include <cstdio>
#include <cstring>
#include <kspace.h>

namespace nbor_lammps {
namespace {

using LAMMPS_NS::Pair;

struct PairSettings : Pair {
    static bool shifts_energy(const Pair &pair) { return pair.*&PairSettings::offset_flag != 0; }
};

// What a style writes into a restart file. That format stays the same from version to version.
class RestartRecord {
  public:
    explicit RestartRecord(Pair &pair) {
        char *data = nullptr;
        size_t size = 0;
        if (FILE *stream = open_memstream(&data, &size)) {
            pair.write_restart(stream);
            std::fclose(stream);
            bytes_.assign(data, size);
            std::free(data);
        }
    }

    // Past the end, this gives 0.
    template <class T>
    T next() {
        T value{};
        if (read_ + sizeof value <= bytes_.size())
            std::memcpy(&value, bytes_.data() + read_, sizeof value);
        read_ += sizeof value;
        return value;
    }

    [[nodiscard]] bool is_read_exactly() const { return read_ == bytes_.size(); }

  private:
    std::string bytes_;
    size_t read_ = 0;
};

void set_pair(ForceField &field, int types, int a, int b, double epsilon, double sigma) {
    for (const size_t entry : {size_t{1} * a * (types + 1) + b, size_t{1} * b * (types + 1) + a}) {
        field.epsilon[entry] = epsilon;
        field.sigma2[entry] = sigma * sigma;
    }
}

// The style shows these coefficients nowhere else.
bool read_charmm(Pair &pair, int types, ForceField &field) {
    RestartRecord record(pair);
    CharmmEwald &charmm = field.charmm.emplace();
    for (double *cutoff : {&charmm.switch_begin, &charmm.switch_end, &charmm.coulomb_cutoff})
        *cutoff = record.next<double>();
    record.next<std::array<int, 3>>(); // the flags for shifts, mixing and tables
    record.next<double>();             // where tables begin

    struct Coefficients {
        double epsilon, sigma, epsilon14, sigma14;
    };
    std::vector<Coefficients> own(types + 1);
    for (int a = 1; a <= types; a++)
        for (int b = a; b <= types; b++)
            if (record.next<int>() != 0) {
                const auto given = record.next<Coefficients>();
                set_pair(field, types, a, b, given.epsilon, given.sigma);
                own[a] = a == b ? given : own[a];
            }
    for (int a = 1; a <= types; a++)
        for (int b = a + 1; b <= types; b++)
            if (!pair.setflag[a][b])
                set_pair(
                    field, types, a, b,
                    pair.mix_energy(own[a].epsilon, own[b].epsilon, own[a].sigma, own[b].sigma),
                    pair.mix_distance(own[a].sigma, own[b].sigma));
    return record.is_read_exactly();
}

double **extracted(Pair &pair, const char *name) {
    int dimensions = 0;
    return static_cast<double **>(pair.extract(name, dimensions));
}

void read_lennard_jones(Pair &pair, int types, ForceField &field) {
    double **epsilon = extracted(pair, "epsilon"), **sigma = extracted(pair, "sigma");
    for (int a = 1; a <= types; a++)
        for (int b = a; b <= types; b++)
            set_pair(field, types, a, b, epsilon[a][b], sigma[a][b]);
    for (int a = 1; a <= types && PairSettings::shifts_energy(pair); a++)
        for (int b = 1; b <= types; b++) {
            const size_t entry = size_t{1} * a * (types + 1) + b;
            const double s2 = pair.cutsq[a][b] > 0 ? field.sigma2[entry] / pair.cutsq[a][b] : 0;
            field.shift[entry] = 4 * field.epsilon[entry] * s2 * s2 * s2 * (s2 * s2 * s2 - 1);
        }
}

} // namespace

std::optional<ForceField> read_force_field(LAMMPS &lmp, Pair &pair, Style style) {
    const int types = lmp.atom->ntypes;
    const std::vector<double> zeros(static_cast<size_t>(types + 1) * (types + 1));
    ForceField field{zeros, zeros, zeros, {}, {}};
    if (style == Style::charmm_ewald ? !read_charmm(pair, types, field)
                                     : !extracted(pair, "epsilon") || !extracted(pair, "sigma"))
        return std::nullopt;
    if (field.charmm)
        field.charmm->splitting = lmp.force->kspace->g_ewald;
    else
        read_lennard_jones(pair, types, field);
    return field;
}

void refresh_force_field(LAMMPS &lmp, Pair &pair, ForceField &field, bool with_coefficients) {
    std::copy_n(lmp.force->special_lj, 4, field.factors.begin());
    if (!field.charmm && with_coefficients)
        read_lennard_jones(pair, lmp.atom->ntypes, field);
    if (!field.charmm)
        return;
    std::copy_n(lmp.force->special_coul, 4, field.charmm->coulomb_factors.begin());
    field.charmm->coulomb_constant = lmp.force->qqrd2e;
    field.charmm->charges = lmp.atom->q;
}

} // namespace nbor_lammps
