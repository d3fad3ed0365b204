// Times nbor against other ways to the same list.
#pragma once

#include "pair_digest.hpp"
#include "settings.hpp"

namespace bench {

struct Peer {
    std::string name;
    std::function<void()> build;
    std::function<PairDigest()> digest; // empty if its list cannot be read
    std::string setting{};
    std::span<const int32_t> tags{};   // what its digest has in place of indices
    std::function<double()> seconds{}; // of the last build, if the peer keeps its own time
};

struct Case {
    std::string name;
    nbor_system system;
    nbor_options options;
    double target = 0;       // the speed-up it should reach; 0: none
    std::string baseline{};  // the case that the target refers to; empty: the first peer
    bool renumbered = false; // its particles are in another order, so only entries are counted
    std::function<void(Context &, const nbor_system &)> build = &Context::build;
};

// Prints one table, with speed-ups over its first row. Throws unless all find the same pairs.
void race(const std::string &title, const std::vector<Peer> &peers, std::vector<Case> cases,
          const Settings &settings);

} // namespace bench
