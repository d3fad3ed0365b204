// Runs every call of a simulation with each of its resources failing in turn on one rank.
#pragma once

#include "part.hpp"

// fail_at(n) makes the nth use from now fail, or none for 0. It returns how many uses were left
// until the failure that was set before. Each call must fail on all ranks with one status, and
// succeed when it is repeated.
void inject_failures(const Scene &scene, int32_t space, int64_t (*fail_at)(int64_t));
