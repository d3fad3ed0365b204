// Errors, as exceptions inside the library and as plain bytes between ranks.
#pragma once

#include <nbor_mpi.h>

#include <array>
#include <locale>
#include <sstream>

namespace nbor::mpi {

// Holds no heap memory, so that running out of it can be reported too.
struct Failure {
    nbor_status status = NBOR_OK;
    // False while the other ranks still have to be told.
    bool known_to_all = false;
    // MPI's state is undefined now: nobody can be told.
    bool in_mpi = false;
    std::array<char, 512> message{};

    Failure() = default;
    Failure(nbor_status status, const char *text);

    // For use in a catch block.
    static Failure from_current_exception();
};

template <class... Parts>
[[noreturn]] __attribute__((cold)) void fail(nbor_status status, Parts... parts) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text.exceptions(std::ios::badbit);
    ((text << parts), ...);
    throw Failure(status, text.str().c_str());
}

template <class... Parts>
void require(bool valid, Parts... parts) {
    if (!valid)
        fail(NBOR_INVALID_ARGUMENT, parts...);
}

// Of a call to libnbor, and of one to MPI.
void check_nbor(nbor_status status);
void check_mpi(int code);

} // namespace nbor::mpi
