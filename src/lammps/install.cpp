// The module's entry: puts nbor's Neighbor in the place of LAMMPS's, adds its pair styles, and
// keeps both there.
#include "lammps_classes.hpp"
#include "nbor_neighbor.hpp"
#include "pair_styles.hpp"

#include <array>
#include <cstdlib>
#include <nbor.h>
#include <utility>

namespace nbor_lammps {
namespace {

bool verification_requested(LAMMPS &lmp) {
    const char *variable = std::getenv("NBOR_LAMMPS_VERIFY");
    const std::string value = variable ? variable : "";
    if (!value.empty() && value != "0" && value != "1")
        lmp.error->one(FLERR, "nbor: NBOR_LAMMPS_VERIFY must be 0 or 1, not " + value);
    // A comparison takes every rank, and mpirun may have passed the variable to only some.
    int requested = value == "1";
    MPI_Allreduce(MPI_IN_PLACE, &requested, 1, MPI_INT, MPI_MAX, lmp.world);
    return requested;
}

void replace_neighbor(LAMMPS &lmp) {
    if (dynamic_cast<NborNeighbor *>(lmp.neighbor))
        return;
    const bool verify = verification_requested(lmp);
    lmp.neighbor = new NborNeighbor(lmp.neighbor, verify);
    register_pair_styles(lmp, &NborNeighbor::compute_pair);
    log_line(lmp, std::string("version ") + nbor_version() + " is loaded" +
                      (verify ? ", and verifies each list against LAMMPS's" : ""));
}

// `clear` makes a new Neighbor and does not tell a loaded plugin. But the table of commands
// outlives it, and the next simulation must get its box from one of these.
constexpr std::array box_commands = {"create_box", "read_data", "read_restart"};

template <size_t Which>
struct BoxCommand {
    static inline LAMMPS_NS::Input::CommandCreator original = nullptr;

    static LAMMPS_NS::Command *create(LAMMPS *lmp) {
        replace_neighbor(*lmp);
        return original(lmp);
    }

    static void watch(LAMMPS &lmp) {
        auto &creator = lmp.input->command_map->at(box_commands[Which]);
        if (creator != &create)
            original = std::exchange(creator, &create);
    }
};

} // namespace
} // namespace nbor_lammps

extern "C" NBOR_API void nbor_lammps_install(void *instance) {
    using namespace nbor_lammps;
    LAMMPS &lmp = *static_cast<LAMMPS *>(instance);
    if (lmp.kokkos)
        return log_line(lmp, "all lists stay with LAMMPS, since KOKKOS has a Neighbor of its own");
    replace_neighbor(lmp);
    BoxCommand<0>::watch(lmp);
    BoxCommand<1>::watch(lmp);
    BoxCommand<2>::watch(lmp);
}
