#include "pair_styles.hpp"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <link.h>

namespace nbor_lammps {
namespace {

using LAMMPS_NS::Pair;

// In the Itanium C++ ABI, an object starts with a pointer into its table, and a pointer to a
// virtual function holds that entry's offset from there, plus 1 on some processors.
void *const *table_of(const Pair &pair) {
    return *reinterpret_cast<void *const *const *>(&pair);
}

size_t entry_of_compute() {
    const auto member = &Pair::compute;
    size_t offset = 0;
    std::memcpy(&offset, &member, sizeof offset);
    return offset / sizeof(void *);
}

struct PairOwner : Pair {
    static LAMMPS &of(Pair &pair) { return *(pair.*&PairOwner::lmp); }
};

Compute *replacement = nullptr;

template <Style style>
class PairStyle {
  public:
    static void add(LAMMPS &lmp, const std::string &name) {
        auto &creators = *lmp.force->pair_map;
        if (const auto found = creators.find(name); found != creators.end()) {
            create_original = found->second;
            creators[name + "/nbor"] = &create;
        }
    }

    static bool has(const Pair &pair) { return table_of(pair) == own_table; }

  private:
    static Pair *create(LAMMPS *lmp) {
        Pair *pair = create_original(lmp);
        if (!own_table)
            copy_table(*lmp, table_of(*pair));
        std::memcpy(static_cast<void *>(pair), &own_table, sizeof own_table);
        return pair;
    }

    static void copy_table(LAMMPS &lmp, void *const *original) {
        Dl_info library{};
        void *symbol = nullptr;
        if (!dladdr1(original, &library, &symbol, RTLD_DL_SYMENT) || !symbol)
            lmp.error->all(
                FLERR, std::string("nbor: this LAMMPS hides its pair styles from the plugin; run "
                                   "without the suffix nbor"));
        const auto *start = static_cast<void *const *>(library.dli_saddr);
        const size_t count = static_cast<const ElfW(Sym) *>(symbol)->st_size / sizeof(void *);
        // It is never freed, since a program may destroy LAMMPS after this library's statics.
        void **copy = std::copy_n(start, count, new void *[count]) - count + (original - start);
        compute_original = reinterpret_cast<decltype(compute_original)>(copy[entry_of_compute()]);
        copy[entry_of_compute()] = reinterpret_cast<void *>(&compute);
        own_table = copy;
    }

    static void compute(Pair *pair, int energy_flags, int virial_flags) {
        if (!replacement(PairOwner::of(*pair), *pair, energy_flags, virial_flags))
            compute_original(pair, energy_flags, virial_flags);
    }

    static inline LAMMPS_NS::Force::PairCreator create_original = nullptr;
    static inline void (*compute_original)(Pair *, int, int) = nullptr;
    static inline void *const *own_table = nullptr;
};

} // namespace

void register_pair_styles(LAMMPS &lmp, Compute *compute) {
    replacement = compute;
    PairStyle<Style::lennard_jones>::add(lmp, "lj/cut");
    PairStyle<Style::charmm_ewald>::add(lmp, "lj/charmm/coul/long");
}

std::optional<Style> style_of(const Pair &pair) {
    if (PairStyle<Style::lennard_jones>::has(pair))
        return Style::lennard_jones;
    if (PairStyle<Style::charmm_ewald>::has(pair))
        return Style::charmm_ewald;
    return std::nullopt;
}

} // namespace nbor_lammps
