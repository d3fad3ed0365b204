#include "python_peer.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <limits>
#include <sstream>

namespace bench {

PythonPeer::PythonPeer(const std::string &name, const std::string &python) : name_(name) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw std::runtime_error(std::string("socketpair: ") + std::strerror(errno));
    socket_ = fdopen(ends[0], "r");

    const std::string program = python.empty() ? NBOR_PEER_PYTHON : python;
    std::array<const char *, 5> arguments{program.c_str(), "-B", NBOR_PEER_SCRIPT, name.c_str()};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    const int error = posix_spawnp(&process_, arguments[0], &actions, nullptr,
                                   const_cast<char **>(arguments.data()), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    try {
        if (error != 0)
            throw AbsentPeer("cannot start " + program + ": " + std::strerror(error));
        version_ = read_line();
        if (version_.empty())
            throw AbsentPeer(program + ": " + read_line());
    } catch (...) {
        stop();
        throw;
    }
}

PythonPeer::~PythonPeer() {
    stop();
}

// The script ends with its input.
void PythonPeer::stop() {
    std::fclose(socket_);
    if (process_ > 0)
        waitpid(process_, nullptr, 0);
}

void PythonPeer::pose(const Problem &problem, Clock clock) {
    const auto &cell = problem.particles.cell;
    const nbor_options &rule = problem.rule;
    std::ostringstream request;
    request.precision(std::numeric_limits<double>::max_digits10);
    request << "pose " << rule.cutoff << ' ' << rule.skin << ' ' << rule.radius_scale << ' '
            << rule.nearest << ' ' << (clock == Clock::processor) << '\n';
    send(request.str().data(), request.str().size());

    const auto send_array = [&](const auto &values) {
        const uint64_t bytes = values.size() * sizeof values[0];
        send(&bytes, sizeof bytes);
        send(values.data(), bytes);
    };
    send_array(problem.particles.periodic ? std::vector{cell[0][0], cell[1][1], cell[2][2]}
                                          : std::vector<double>{});
    send_array(problem.particles.positions);
    send_array(problem.radii);
    send_array(problem.points.positions);
    send_array(problem.point_radii);
}

void PythonPeer::choose(const std::string &setting) {
    ask("choose " + setting);
}

std::string PythonPeer::choose_fastest() {
    return ask("choose");
}

double PythonPeer::search() {
    return std::stod(ask("search"));
}

std::vector<std::array<int32_t, 2>> PythonPeer::pairs() {
    std::vector<std::array<int32_t, 2>> pairs(std::stoul(ask("pairs")));
    if (!pairs.empty() &&
        std::fread(pairs.data(), sizeof pairs[0], pairs.size(), socket_) != pairs.size())
        throw std::runtime_error("the " + name_ + " peer ended in the middle of its pairs");
    return pairs;
}

void PythonPeer::send(const void *data, size_t bytes) {
    if (::send(fileno(socket_), data, bytes, MSG_NOSIGNAL) != static_cast<ssize_t>(bytes))
        throw std::runtime_error("the " + name_ + " peer has ended");
}

std::string PythonPeer::ask(const std::string &request) {
    send((request + '\n').data(), request.size() + 1);
    return read_line();
}

std::string PythonPeer::read_line() {
    std::string line;
    for (int letter = 0; (letter = std::fgetc(socket_)) != '\n'; line += static_cast<char>(letter))
        if (letter == EOF)
            throw std::runtime_error("the " + name_ + " peer ended without an answer");
    return line;
}

} // namespace bench
