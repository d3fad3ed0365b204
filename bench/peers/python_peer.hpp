// Another code's neighbor search, on one thread of a Python process. serve.py is the other end.
#pragma once

#include "problems.hpp"
#include "timing.hpp"

#include <cstdio>
#include <string>

namespace bench {

struct AbsentPeer : std::runtime_error {
    using std::runtime_error::runtime_error;
};

class PythonPeer {
  public:
    // `name` is pysph, scipy, hoomd, gromacs or freud; an empty `python` is NBOR_PEER_PYTHON.
    // Throws AbsentPeer if either is not installed.
    explicit PythonPeer(const std::string &name, const std::string &python = "");
    ~PythonPeer();
    PythonPeer(const PythonPeer &) = delete;
    PythonPeer &operator=(const PythonPeer &) = delete;

    [[nodiscard]] const std::string &version() const { return version_; }

    // Cells are rectangular, and there is no batch.
    void pose(const Problem &problem, Clock clock = Clock::wall);

    // One of these follows. The second tries the peer's settings, and names the one it keeps.
    void choose(const std::string &setting);
    std::string choose_fastest();

    // Searches from scratch, and returns the seconds that this took in the peer.
    double search();

    // The entries (i, j) of the last search, in the peer's order.
    std::vector<std::array<int32_t, 2>> pairs();

  private:
    void send(const void *data, size_t bytes);
    std::string ask(const std::string &request);
    std::string read_line();
    void stop();

    std::string name_;
    std::string version_;
    int process_ = 0;
    FILE *socket_ = nullptr;
};

} // namespace bench
