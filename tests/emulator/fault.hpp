// How the emulator reports a bug in the code it runs.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <iostream>

namespace nbor::emulator {

// Aborts, so that no test can mistake the bug for an expected error status.
template <class... Parts>
[[noreturn]] __attribute__((noinline, cold)) void fault(Parts... parts) {
    ((std::cerr << "nbor emulator: ") << ... << parts) << std::endl;
    std::abort();
}

// What memory holds until something writes it: a NaN as float or double, and a huge index.
inline constexpr uint32_t poison = 0x7FF7A5A5;

} // namespace nbor::emulator
