// The library throws only this type. The C API turns it into a status and a message.
#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>

#include "nbor.h"

namespace nbor {

class Error : public std::runtime_error {
  public:
    Error(nbor_status status, const std::string &message)
        : std::runtime_error(message), status_(status) {}

    nbor_status status() const { return status_; }

  private:
    nbor_status status_;
};

// This error is thrown where a larger max_bytes would have let the call succeed.
class OverBudget : public Error {
  public:
    using Error::Error;
};

class Interrupted : public Error {
  public:
    using Error::Error;
};

template <class Kind = Error, class... Parts>
[[noreturn]] __attribute__((noinline, cold)) void fail(nbor_status status, Parts... parts) {
    std::ostringstream message;
    message.imbue(std::locale::classic());
    message.precision(12);
    message.exceptions(std::ios::badbit); // Otherwise a failed allocation would cut the text short.
    (message << ... << parts);
    throw Kind(status, message.str());
}

template <class... Parts>
void require(bool condition, Parts... parts) {
    if (!condition)
        fail(NBOR_INVALID_ARGUMENT, parts...);
}

} // namespace nbor
