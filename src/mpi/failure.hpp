// An error travels as an exception inside the library, and as plain bytes between ranks.
#pragma once

#include <nbor_mpi.h>

#include <array>
#include <locale>
#include <sstream>

namespace nbor::mpi {

// A failure holds no heap memory, so that running out of memory can be reported too.
struct Failure {
    nbor_status status = NBOR_OK;
    // This is true once the other ranks have been told, or cannot be.
    bool known_to_all = false;
    // An MPI call failed. MPI's state is then undefined, so no other rank can be told.
    bool in_mpi = false;
    std::array<char, 512> message{};

    Failure() = default;
    Failure(nbor_status status, const char *text);

    // Call this only inside a catch block.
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

// These throw a Failure if a call to libnbor, or to MPI, returned an error.
void check_nbor(nbor_status status);
void check_mpi(int code);

} // namespace nbor::mpi
