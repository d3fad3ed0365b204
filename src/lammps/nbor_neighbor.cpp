#include "nbor_neighbor.hpp"

#include "list_choice.hpp"
#include "list_users.hpp"
#include "verify.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

namespace nbor_lammps {
namespace {

// A style can ask for a list with a cutoff of its own. Only LAMMPS's builder for the list knows it,
// and LAMMPS installs no header for that class. This is the layout of its first members.
struct BuilderLayout {
    alignas(LAMMPS_NS::Pointers) char base[sizeof(LAMMPS_NS::Pointers)];
    int method;
    const void *bins, *stencil;
    int64_t built_at_step;
    double custom_cutoff;
};

// Empty if the members that can be checked do not hold what they must.
std::optional<double> custom_cutoff_of(const void *builder, const NeighList &list) {
    BuilderLayout layout;
    std::copy_n(static_cast<const char *>(builder), sizeof layout,
                reinterpret_cast<char *>(&layout));
    if (layout.method != list.pair_method || (layout.bins != nullptr) != (list.bin_method > 0) ||
        (layout.stencil != nullptr) != (list.stencil_method > 0))
        return std::nullopt;
    return layout.custom_cutoff;
}

// Gives a variable another value until the end of the scope, which an error may leave.
template <typename Value>
class Override {
  public:
    Override(Value &variable, Value value)
        : variable_(variable), saved_(std::exchange(variable, value)) {}
    Override(const Override &) = delete;
    Override &operator=(const Override &) = delete;
    ~Override() { variable_ = saved_; }

  private:
    Value &variable_;
    Value saved_;
};

} // namespace

NborNeighbor::NborNeighbor(Neighbor *original, bool verify)
    : Neighbor(*original), original_(original), verify_(verify) {
    // The arrays are now this object's. In copy mode the original's destructor leaves them alone.
    original->*&NborNeighbor::copymode = 1;
}

void NborNeighbor::init() {
    for (const int index : std::exchange(with_nbor_, {}))
        builders_.at(index).give_up_tiles();
    Neighbor::init();
    assign_lists();
}

void NborNeighbor::assign_lists() {
    too_small_ = !verify_ && too_small_for_nbor(*lmp);
    logged_.resize(nlist);
    logged_styles_.resize(nlist);
    for (int index = 0; index < nlist; index++) {
        log_once(logged_[index], name_of(index) + " " + assign(index));
        if (lists[index]->requestor_type == NeighList::PAIR)
            assign_pair_style(*lists[index]);
    }
}

void NborNeighbor::log_once(std::string &last, const std::string &line) const {
    if (std::exchange(last, line) != line)
        log_line(*lmp, line);
}

// LAMMPS runs its own style without a word if it has none with the suffix, so that is said too.
void NborNeighbor::assign_pair_style(NeighList &list) {
    const auto say = [&](const std::string &text) {
        log_once(logged_styles_[list.index], user_of(*lmp, list) + " " + text);
    };
    const std::optional<Style> style = style_of(*static_cast<LAMMPS_NS::Pair *>(list.requestor));
    if (!style) {
        if (lmp->suffix_enable && lmp->suffix && std::string(lmp->suffix) == "nbor")
            say("runs LAMMPS's own code: it was not made with the suffix nbor");
        return;
    }
    if (std::ranges::count(with_nbor_, list.index) == 0)
        return say("runs LAMMPS's own code: its list is not built by nbor");
    ListBuilder &builder = builders_.at(list.index);
    const bool has_other_readers =
        verify_ || users_of_family(*lmp, list).size() > 1 || may_read_rows_unannounced(*lmp);
    const std::string reason = builder.use_tiles(list, *style, has_other_readers);
    say(reason.empty() ? builder.tiled_style()->description()
                       : "runs LAMMPS's own code: " + reason);
}

bool NborNeighbor::compute_pair(LAMMPS &lmp, LAMMPS_NS::Pair &pair, int energy_flags,
                                int virial_flags) {
    auto *self = dynamic_cast<NborNeighbor *>(lmp.neighbor);
    return self && pair.list && std::ranges::count(self->with_nbor_, pair.list->index) > 0 &&
           self->builders_.at(pair.list->index).compute(energy_flags, virial_flags);
}

// Decides who builds a list in this run, and says so.
std::string NborNeighbor::assign(int index) {
    const NeighList &list = *lists[index];
    if (const NeighList *parent = parent_of(list))
        return "is derived by LAMMPS from list " + std::to_string(parent->index + 1);
    const auto cutoff =
        neigh_pair[index] ? custom_cutoff_of(neigh_pair[index], list) : std::nullopt;
    if (!cutoff)
        return "stays with LAMMPS: its builder is not one that the plugin knows";
    const ListKind kind{pairmasks[list.pair_method - 1], *cutoff};
    if (const std::string reason = reason_to_leave(*lmp, list, kind); !reason.empty())
        return "stays with LAMMPS: " + reason;
    if (too_small_)
        return "stays with LAMMPS: with so few pairs, its own builder is faster";
    builders_.try_emplace(index, *lmp).first->second.configure(list, kind);
    with_nbor_.push_back(index);
    return std::string("is built by nbor, in place of ") + pairnames[list.pair_method - 1];
}

// Lists are numbered as in LAMMPS's own "Neighbor list info".
std::string NborNeighbor::name_of(int index) const {
    return "list " + std::to_string(index + 1) + " (" + user_of(*lmp, *lists[index]) + ")";
}

void NborNeighbor::build(int with_topology) {
    if (too_small_ && !too_small_for_nbor(*lmp))
        assign_lists();
    if (builders_.empty())
        return Neighbor::build(with_topology);

    // nbor goes first, since LAMMPS derives other lists from these.
    std::erase_if(with_nbor_, [&](int index) { return !build_with_nbor(index); });

    std::vector<int> others(plist, plist + npair_perpetual);
    std::erase_if(others, [&](int index) { return std::ranges::count(with_nbor_, index) > 0; });
    build_with_lammps(others, lammps_needs_bins(), with_topology);

    // Until now, rows could still lie in the storage of a builder that is no longer used.
    std::erase_if(builders_, [&](const auto &entry) {
        return std::ranges::count(with_nbor_, entry.first) == 0;
    });
}

// Returns false if the list has to go back to LAMMPS, for the rest of the run.
bool NborNeighbor::build_with_nbor(int index) {
    NeighList &list = *lists[index];
    ListBuilder &builder = builders_.at(index);
    std::vector<ListedPair> expected;
    if (verify_) {
        const Override uncounted(ncalls, ncalls);
        std::vector<int> only_this{index};
        build_with_lammps(only_this, true, 0);
        expected = pairs_of(*lmp, list, builder);
    }

    // The two builders share the pairs across a border differently, so all ranks change at once.
    if (const std::string reason = agree_on(builder.build(list)); !reason.empty()) {
        logged_[index] = name_of(index) + " stays with LAMMPS from step " +
                         std::to_string(update->ntimestep) + " on: " + reason;
        log_line(*lmp, logged_[index]);
        if (builder.tiled_style())
            log_once(logged_styles_[index],
                     user_of(*lmp, list) + " runs LAMMPS's own code from then on");
        return false;
    }

    if (verify_) {
        const std::string difference = agree_on(first_difference(
            *lmp, std::move(expected), pairs_of(*lmp, list, builder), builder.kind()));
        if (!difference.empty())
            error->all(FLERR, "nbor: " + name_of(index) + " differs at step " +
                                  std::to_string(update->ntimestep) + ": " + difference);
    }
    return true;
}

void NborNeighbor::build_with_lammps(std::vector<int> &indices, bool with_bins, int with_topology) {
    const Override perpetual_lists(plist, indices.data());
    const Override perpetual_count(npair_perpetual, static_cast<int>(indices.size()));
    const Override bin_count(nbin, with_bins ? nbin : 0);
    Neighbor::build(with_topology);
}

// Occasional lists count too: they are built later, from the bins of this build.
bool NborNeighbor::lammps_needs_bins() const {
    const bool sets_bins_up = last_setup_bins < 0;
    return sets_bins_up || std::ranges::any_of(std::span(lists, nlist), [&](const NeighList *list) {
               return list->bin_method > 0 && std::ranges::count(with_nbor_, list->index) == 0;
           });
}

// The message of the first rank that has one, on every rank.
std::string NborNeighbor::agree_on(std::string message) const {
    int sender = message.empty() ? nprocs : me;
    MPI_Allreduce(MPI_IN_PLACE, &sender, 1, MPI_INT, MPI_MIN, world);
    if (sender == nprocs)
        return "";
    int length = static_cast<int>(message.size());
    MPI_Bcast(&length, 1, MPI_INT, sender, world);
    message.resize(length);
    MPI_Bcast(message.data(), length, MPI_CHAR, sender, world);
    return message;
}

} // namespace nbor_lammps
