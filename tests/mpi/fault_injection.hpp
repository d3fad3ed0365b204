// Runs every call of a simulation with each of its resources failing in turn on one rank.
#pragma once

#include "part.hpp"

// fail_at(n) makes the nth use from now fail, or none for 0, and returns what was left of the last
// wish. Each call must fail on all ranks with one status, and succeed when it is repeated.
void inject_failures(const Scene &scene, int32_t space, int64_t (*fail_at)(int64_t));
