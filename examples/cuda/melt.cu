// LAMMPS's Lennard-Jones melt, wholly on the GPU. One time step, list update included, is a CUDA
// graph. The host only replays it, and steps in when the list has outgrown its storage.
//
// Usage: melt_cuda [fcc cells per edge, default 20] [steps, default 1000]
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include <cuda_runtime.h>
#include <nbor.h>

#include "kernels.cuh"

namespace {

constexpr double density = 0.8442;
constexpr double temperature = 1.44;
constexpr double skin = 0.4; // just short of a shell of the crystal, so rows grow as it melts
constexpr double lattice_energy = -6.7733681; // per atom, as LAMMPS prints it at step 0
// Of the total energy per atom. The integrator's own error peaks at half this, near step 16.
constexpr double allowed_drift = 3e-3;
constexpr int steps_per_report = 100;
constexpr int block_size = 128;
constexpr int skipped = 77; // the exit status that test drivers read as "not run"

[[noreturn]] void die(const char *message) {
    std::fprintf(stderr, "melt_cuda: %s\n", message);
    std::exit(EXIT_FAILURE);
}

void check_cuda(cudaError_t error) {
    if (error != cudaSuccess)
        die(cudaGetErrorString(error));
}

void check_nbor(nbor_status status) {
    if (status != NBOR_OK)
        die(nbor_last_error());
}

std::vector<Atom> hot_crystal(int cells, double edge) {
    constexpr double basis[4][3] = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
    std::mt19937 random(1);
    std::normal_distribution<double> maxwell(0, std::sqrt(temperature));
    std::vector<Atom> atoms(4 * cells * cells * cells);
    for (int i = 0; i < static_cast<int>(atoms.size()); i++) {
        const int corner[3] = {i / 4 % cells, i / 4 / cells % cells, i / 4 / cells / cells};
        for (int axis = 0; axis < 3; axis++) {
            atoms[i].position[axis] = (corner[axis] + basis[i % 4][axis]) * edge / cells;
            atoms[i].velocity[axis] = maxwell(random);
        }
    }
    return atoms;
}

class Melt {
  public:
    explicit Melt(int cells) {
        simulation_.edge = cells * std::cbrt(4 / density);
        const std::vector<Atom> atoms = hot_crystal(cells, simulation_.edge);
        const size_t bytes = atoms.size() * sizeof(Atom);
        simulation_.count = static_cast<int>(atoms.size());

        check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
        check_cuda(cudaMalloc(&simulation_.atoms, bytes));
        check_cuda(cudaMalloc(&simulation_.finished_steps, sizeof(int)));
        check_cuda(cudaMalloc(&energies_, sizeof(Energies)));
        check_cuda(cudaMemsetAsync(simulation_.finished_steps, 0, sizeof(int), stream_));
        check_cuda(cudaMemcpyAsync(simulation_.atoms, atoms.data(), bytes, cudaMemcpyHostToDevice,
                                   stream_));

        // nbor reads the positions in place, out of the array of structs.
        system_.struct_size = sizeof system_;
        system_.count = simulation_.count;
        system_.positions = simulation_.atoms;
        system_.position_stride = sizeof(Atom);
        system_.memory = NBOR_DEVICE;
        for (int axis = 0; axis < 3; axis++) {
            system_.cell[axis][axis] = simulation_.edge;
            system_.periodic[axis] = NBOR_PERIODIC;
        }

        nbor_options options = {};
        options.struct_size = sizeof options;
        options.backend = NBOR_CUDA;
        options.stream = stream_;
        options.cutoff = cutoff;
        options.skin = skin;
        options.layout = NBOR_TRANSPOSED;
        options.headroom = 0.01; // far too little, to show the recovery; leave it 0 in real runs
        check_nbor(nbor_init(&options, &context_));

        build_and_capture();
        launch(compute_forces);
    }

    Melt(const Melt &) = delete;
    Melt &operator=(const Melt &) = delete;

    ~Melt() {
        check_cuda(cudaGraphExecDestroy(step_));
        nbor_free(context_);
        check_cuda(cudaFree(energies_));
        check_cuda(cudaFree(simulation_.finished_steps));
        check_cuda(cudaFree(simulation_.atoms));
        check_cuda(cudaStreamDestroy(stream_));
    }

    void run_until(int last_step) {
        for (int done = 0; (done = fetch(simulation_.finished_steps)) < last_step;) {
            for (int step = done; step < last_step; step++)
                check_cuda(cudaGraphLaunch(step_, stream_));
            const nbor_status status = nbor_wait(context_);
            if (status == NBOR_TOO_SMALL)
                recover();
            else
                check_nbor(status);
        }
    }

    Energies energies_per_atom() {
        check_cuda(cudaMemsetAsync(energies_, 0, sizeof(Energies), stream_));
        launch(add_energies, energies_);
        const Energies total = fetch(energies_);
        const int count = simulation_.count;
        return {total.kinetic / count, total.potential / count, total.shifted_potential / count};
    }

    void print_summary() {
        nbor_statistics statistics = {};
        statistics.struct_size = sizeof statistics;
        check_nbor(nbor_get_statistics(context_, &statistics));
        std::printf("%d atoms, %lld list builds, %d recoveries from overflow\n", simulation_.count,
                    static_cast<long long>(statistics.builds), recoveries_);
    }

  private:
    template <class Kernel, class... Extra>
    void launch(Kernel kernel, Extra... extra) {
        const int blocks = (simulation_.count + block_size - 1) / block_size;
        kernel<<<blocks, block_size, 0, stream_>>>(simulation_, list_, extra...);
        check_cuda(cudaGetLastError());
    }

    template <class T>
    T fetch(const T *on_device) {
        T value;
        check_cuda(cudaMemcpyAsync(&value, on_device, sizeof(T), cudaMemcpyDeviceToHost, stream_));
        check_cuda(cudaStreamSynchronize(stream_));
        return value;
    }

    void finish_step() {
        launch(compute_forces);
        launch(final_kick);
    }

    // nbor_build may move the list, and a graph holds the pointers it was captured with.
    void build_and_capture() {
        const int64_t captured_generation = list_.generation;
        list_.struct_size = sizeof list_;
        check_nbor(nbor_build(context_, &system_));
        check_nbor(nbor_get(context_, NBOR_DEVICE, &list_));
        if (step_ && list_.generation == captured_generation)
            return;
        if (step_)
            check_cuda(cudaGraphExecDestroy(step_));

        cudaGraph_t graph = nullptr;
        check_cuda(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
        launch(kick_and_drift);
        check_nbor(nbor_enqueue(context_, &system_, 0));
        finish_step();
        check_cuda(cudaStreamEndCapture(stream_, &graph));
        check_cuda(cudaGraphInstantiate(&step_, graph, 0));
        check_cuda(cudaGraphDestroy(graph));
    }

    // The step that overflowed stopped after its drift, and those behind it moved nothing.
    void recover() {
        build_and_capture();
        finish_step();
        recoveries_++;
    }

    Simulation simulation_ = {};
    Energies *energies_ = nullptr;
    cudaStream_t stream_ = nullptr;
    cudaGraphExec_t step_ = nullptr;
    nbor_context *context_ = nullptr;
    nbor_system system_ = {};
    nbor_list list_ = {};
    int recoveries_ = 0;
};

double report(int step, const Energies &energies) {
    const double total = energies.kinetic + energies.shifted_potential;
    std::printf("%8d %12.7f %12.7f %14.7f\n", step, energies.kinetic * 2 / 3, energies.potential,
                total);
    return total;
}

} // namespace

int main(int argc, char **argv) {
    const int cells = argc > 1 ? std::atoi(argv[1]) : 20;
    const int steps = argc > 2 ? std::atoi(argv[2]) : 1000;
    // Below 4 cells the box is too small for the minimum image convention.
    if (argc > 3 || cells < 4 || cells > 200 || steps < 1)
        die("usage: melt_cuda [fcc cells per edge, 4 to 200] [steps, at least 1]");
    if (nbor_query_backend(NBOR_CUDA, nullptr) != NBOR_OK) {
        std::printf("skipped: %s\n", nbor_last_error());
        return skipped;
    }

    Melt melt(cells);
    std::printf("%8s %12s %12s %14s\n", "step", "temperature", "potential", "shifted total");
    const Energies start = melt.energies_per_atom();
    const double conserved = report(0, start);
    if (!(std::fabs(start.potential - lattice_energy) < 1e-7))
        die("the energy at step 0 is not that of the fcc lattice");

    for (int step = 0; step < steps;) {
        step += std::min(steps_per_report, steps - step);
        melt.run_until(step);
        if (!(std::fabs(report(step, melt.energies_per_atom()) - conserved) < allowed_drift))
            die("the total energy is not conserved");
    }
    melt.print_summary();
    std::printf("The energy at step 0 is right, and the total stayed within %g per atom.\n",
                allowed_drift);
}
