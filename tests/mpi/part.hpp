// One rank's part of a scene, kept the way an engine would: through nbor_mpi and a list.
#pragma once

#include <functional>

#include "scenes.hpp"

// Images tell which copy of a scene's particle this is. The label is payload of an odd size.
struct Particle {
    Vector x;
    std::array<float, 4> xyzw;
    int64_t tag;
    Shift image;
    std::array<char, 5> label;
    std::array<double, 2> sum;
    float float_sum;
};

class Part {
  public:
    // Particles are dealt to the ranks without regard to where they are.
    explicit Part(Scene whole, int32_t space = NBOR_HOST);
    Part(const Part &) = delete;
    ~Part();

    // These return the first status that is not NBOR_OK.
    nbor_status plan_migration(int32_t cuts);
    nbor_status carry_out_migration();
    nbor_status migrate(int32_t cuts); // both
    nbor_status plan_ghosts();
    nbor_status make_ghosts(); // with the first forward exchange
    nbor_status forward();
    nbor_status reverse();

    void decompose();
    void build(int32_t pairs);
    bool stale();

    // Of all ranks' lists, sorted.
    std::vector<Pair> union_of_lists();
    Vector position(const Particle &particle) const;
    nbor_mpi_statistics statistics() const;

    // Views of the particles where the library expects them. The first arrays are the positions.
    nbor_system system() const;
    std::vector<nbor_mpi_array> state() const;
    std::vector<nbor_mpi_array> sums() const;

    Scene scene;
    nbor_mpi_context *mpi = nullptr;
    nbor_context *context = nullptr;
    std::vector<Particle> particles; // owned, then ghosts
    int64_t count = 0;
    int64_t planned_count = -1;
    // If set, makes each of the library's calls, perhaps more than once.
    std::function<nbor_status(const std::function<nbor_status()> &)> guard;

  private:
    struct Views {
        nbor_system system;
        std::vector<nbor_mpi_array> state;
        std::vector<nbor_mpi_array> sums;
    };

    // Runs a call with the particles in the part's memory space.
    nbor_status in_space(const std::function<nbor_status(const Views &)> &call);
    char *field(size_t offset) const;
    nbor_mpi_array array(size_t offset, int32_t type, int32_t components,
                         int32_t kind = NBOR_MPI_PLAIN) const;

    int32_t space_;
    nbor_options options_ = sized<nbor_options>();
    void *on_device_ = nullptr;
};

std::array<char, 5> label_of(int64_t tag);

// Checks ownership, payload, ghosts, reverse sums and each kind of list against the whole scene.
void check_against_reference(Part &part);
