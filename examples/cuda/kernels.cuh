// Velocity Verlet for Lennard-Jones atoms of unit mass, one thread per atom.
//
// After an overflow the list is empty and *list.status is set. The kernels then leave the atoms
// alone, so the host can queue many steps and look at the status once.
#pragma once

#include <nbor.h>

constexpr double cutoff = 2.5;
constexpr double time_step = 0.005;

struct Atom {
    double position[3]; // never wrapped
    double velocity[3];
    double force[3];
};

struct Simulation {
    Atom *atoms;
    int count;
    double edge;         // of the cubic box
    int *finished_steps; // counted on the device, since only it knows where an overflow struck
};

// Sums over atoms.
struct Energies {
    double kinetic;
    double potential;
    double shifted_potential; // continuous at the cutoff, which the conserved energy needs
};

__device__ inline int atom_of_thread() {
    return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

__device__ inline double pair_energy(double r2) {
    const double inverse_r6 = 1 / (r2 * r2 * r2);
    return 4 * inverse_r6 * (inverse_r6 - 1);
}

// Calls interact(d, r2) for each atom within the cutoff. In NBOR_TRANSPOSED the threads of a warp
// read adjacent slots.
template <class Interact>
__device__ void for_each_neighbor(const Simulation &simulation, const nbor_list &list, int i,
                                  Interact interact) {
    const Atom self = simulation.atoms[i];
    const double inverse_edge = 1 / simulation.edge;
    const int32_t *row = list.neighbors + list.offsets[i];
    const int32_t count = list.counts[i];
    for (int32_t k = 0; k < count; k++) {
        const Atom &other = simulation.atoms[row[k * list.stride]];
        double d[3];
        double r2 = 0;
        for (int axis = 0; axis < 3; axis++) {
            d[axis] = other.position[axis] - self.position[axis];
            d[axis] -= simulation.edge * rint(d[axis] * inverse_edge);
            r2 += d[axis] * d[axis];
        }
        if (r2 < cutoff * cutoff)
            interact(d, r2);
    }
}

__global__ void compute_forces(Simulation simulation, nbor_list list) {
    const int i = atom_of_thread();
    if (i >= simulation.count)
        return;
    double force[3] = {0, 0, 0};
    for_each_neighbor(simulation, list, i, [&](const double *d, double r2) {
        const double inverse_r2 = 1 / r2;
        const double inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
        const double repulsion = 24 * inverse_r2 * inverse_r6 * (2 * inverse_r6 - 1);
        for (int axis = 0; axis < 3; axis++)
            force[axis] -= repulsion * d[axis];
    });
    for (int axis = 0; axis < 3; axis++)
        simulation.atoms[i].force[axis] = force[axis];
}

__global__ void kick_and_drift(Simulation simulation, nbor_list list) {
    const int i = atom_of_thread();
    if (i >= simulation.count || *list.status != NBOR_OK)
        return;
    Atom &atom = simulation.atoms[i];
    for (int axis = 0; axis < 3; axis++) {
        atom.velocity[axis] += time_step / 2 * atom.force[axis];
        atom.position[axis] += time_step * atom.velocity[axis];
    }
}

__global__ void final_kick(Simulation simulation, nbor_list list) {
    const int i = atom_of_thread();
    if (i >= simulation.count || *list.status != NBOR_OK)
        return;
    Atom &atom = simulation.atoms[i];
    for (int axis = 0; axis < 3; axis++)
        atom.velocity[axis] += time_step / 2 * atom.force[axis];
    if (i == 0)
        ++*simulation.finished_steps;
}

__global__ void add_energies(Simulation simulation, nbor_list list, Energies *total) {
    const int i = atom_of_thread();
    if (i >= simulation.count)
        return;
    Energies own = {0, 0, 0};
    for (const double velocity : simulation.atoms[i].velocity)
        own.kinetic += velocity * velocity / 2;
    // A full list meets each pair twice.
    for_each_neighbor(simulation, list, i, [&](const double *, double r2) {
        own.potential += pair_energy(r2) / 2;
        own.shifted_potential += (pair_energy(r2) - pair_energy(cutoff * cutoff)) / 2;
    });
    atomicAdd(&total->kinetic, own.kinetic);
    atomicAdd(&total->potential, own.potential);
    atomicAdd(&total->shifted_potential, own.shifted_potential);
}
