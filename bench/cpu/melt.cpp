#include "melt.hpp"

#include "driver.hpp"

namespace bench {

Particles melt() {
    if (!std::filesystem::exists(melt_file())) {
        Lammps lammps;
        lammps.create_atoms(fcc(20));
        // The temperature and length of LAMMPS's examples/melt; the crystal is gone by then.
        lammps.execute(R"(
            velocity all create 3.0 87287
            pair_style lj/cut 2.5
            pair_coeff 1 1 1 1
            neighbor 0.3 bin
            neigh_modify every 10 delay 0 check no
            fix motion all nve
            run 250 post no)");
        lammps.set_up();
        save(lammps.particles(), melt_file());
    }
    return load(melt_file());
}

std::filesystem::path melt_file() {
    return NBOR_MELT_FILE;
}

} // namespace bench
