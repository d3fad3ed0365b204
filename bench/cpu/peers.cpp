#include "peers.hpp"

#include "python_peer.hpp"

#include <iostream>

namespace bench {

Peer lammps_peer(Lammps &lammps, int32_t pairs, const std::string &setting) {
    return {"LAMMPS", [&lammps] { lammps.rebuild(); },
            [&lammps, pairs] { return lammps.digest(pairs != NBOR_FULL); }, setting, lammps.tags()};
}

void add_python_peer(std::vector<Peer> &peers, const std::string &name, const Problem &problem,
                     const Settings &settings, const std::string &python) try {
    if (!settings.peers)
        return;
    const auto process = std::make_shared<PythonPeer>(name, python);
    const auto seconds = std::make_shared<double>();
    process->pose(problem, settings.clock);
    Peer peer{.name = process->version(),
              .build = [=] { *seconds = process->search(); },
              .digest = {},
              .setting = process->choose_fastest(),
              .seconds = [=] { return *seconds; }};
    // GROMACS lists pairs of clusters, and keeps them to itself.
    if (name != "gromacs")
        peer.digest = [process, half = problem.rule.pairs != NBOR_FULL] {
            PairDigest digest;
            for (const auto &[i, j] : process->pairs())
                digest.add(i, j, half);
            return digest;
        };
    peers.push_back(std::move(peer));
} catch (const AbsentPeer &absence) {
    std::cout << "Not measured: " << name << " is absent (" << absence.what() << ")\n\n";
}

} // namespace bench
