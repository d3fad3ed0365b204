#include "list_users.hpp"

#include <algorithm>
#include <span>
#include <timer.h>

namespace nbor_lammps {
namespace {

constexpr const char *hybrid_parent = "for the sub-styles of a hybrid";

} // namespace

bool matches_any(const std::string &user, std::initializer_list<const char *> patterns) {
    return std::ranges::any_of(
        patterns, [&](const char *pattern) { return LAMMPS_NS::utils::strmatch(user, pattern); });
}

std::string fix_among(const LAMMPS_NS::Modify &modify,
                      std::initializer_list<const char *> patterns) {
    for (const LAMMPS_NS::Fix *fix : std::span(modify.fix, modify.nfix))
        if (matches_any(fix->style, patterns))
            return std::string("fix ") + fix->style;
    return "";
}

const NeighList *parent_of(const NeighList &list) {
    return list.listcopy ? list.listcopy : list.listfull ? list.listfull : list.listskip;
}

std::string user_of(LAMMPS &lmp, const NeighList &list) {
    switch (list.requestor_type) {
    case NeighList::PAIR: {
        const char *style =
            lmp.force->pair_match_ptr(static_cast<LAMMPS_NS::Pair *>(list.requestor));
        return std::string("pair ") + (style ? style : "without a name");
    }
    case NeighList::FIX:
        return std::string("fix ") + static_cast<LAMMPS_NS::Fix *>(list.requestor)->style;
    case NeighList::COMPUTE:
        return std::string("compute ") + static_cast<LAMMPS_NS::Compute *>(list.requestor)->style;
    default:
        return list.occasional ? "a command" : hybrid_parent;
    }
}

std::vector<std::string> users_of_family(LAMMPS &lmp, const NeighList &list) {
    std::vector<std::string> users;
    for (int index = 0; index < lmp.neighbor->nlist; index++) {
        const NeighList *member = lmp.neighbor->lists[index], *ancestor = member;
        while (ancestor && ancestor != &list)
            ancestor = parent_of(*ancestor);
        if (ancestor)
            users.push_back(user_of(lmp, *member));
    }
    std::erase(users, hybrid_parent);
    return users;
}

// Balancing may weigh by the rows, and other programs may read them. So does the summary of a run,
// which may end at any step if there is a condition for that.
bool may_read_rows_unannounced(LAMMPS &lmp) {
    return !fix_among(*lmp.modify, {"^balance", "^external", "^python/", "^mdi/", "^halt"})
                .empty() ||
           lmp.timer->get_timeout_remain() > 0;
}

std::string objection_of(const std::string &user) {
    if (matches_any(user, {"^pair .*dpd", "^pair brownian"}))
        return user + " draws random numbers in the order of the pairs";
    // `delete_atoms overlap` is such a command.
    if (matches_any(user, {"^fix bond/", "^fix sgcmc", "^a command"}))
        return user + " acts on the pairs in their order";
    if (matches_any(user, {"^compute stress/", "^compute pressure/cylinder"}))
        return user + " can depend on which row holds a pair";
    // Its results would change with what nbor has left in freed memory.
    if (matches_any(user, {"^pair peri/lps", "^pair peri/eps", "^pair peri/ves"}))
        return user + " can read memory that LAMMPS has not set";
    return "";
}

bool takes_rows_in_any_order(const std::string &user) {
    return matches_any(user, {"^pair lj/cut$", "^pair lj/cut/opt$", "^pair lj/cut/nbor$",
                              "^pair eam$", "^pair eam/opt$", "^pair eam/alloy", "^pair eam/fs"});
}

} // namespace nbor_lammps
