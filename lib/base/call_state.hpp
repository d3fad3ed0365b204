// Records how far a call has got, and whether it has failed. This state lives beside the positions,
// so that a GPU can queue a whole update at once, and each stage finds out whether it has work.
#pragma once

#include "lib/base/fault.hpp"

namespace nbor {

struct ListGates {
    int32_t reusing;   // The list is kept.
    int32_t rewriting; // The list is kept, and its shifts lack the wraps of some particles.
};

// A gate is a flag that lets queued stages run: it is open while it is not 0. Only a stage that
// runs on one thread may open or close a gate.
struct Gates {
    int32_t checking;
    int32_t building;
    int32_t indexing; // This gate is closed in a search that keeps the index of an earlier one.
    int32_t sorting;  // This gate is closed whenever `indexing` is, and also in a tree's refit.
    int32_t trimming;
    int32_t tabulating; // The image vectors are to be filled in.
    int32_t failing;    // A fault opens this gate, and closes all others.
    ListGates outer, inner;
};

struct CallState {
    nbor_status status;
    Fault fault;
    SharedFault reported; // Parallel stages report here, and the next call of passes() takes it up.
    Gates gates;
    int32_t is_reported; // The caller's kernels know of any fault, so a queued call may forget it.

    // Returns false if there is a fault, this one or an earlier one.
    NBOR_HD bool passes(const Fault &found = {}) {
        if (!fault)
            fault = reported.taken ? reported.fault : found;
        if (fault) {
            status = fault.status();
            gates = {};
            gates.failing = 1;
        }
        return !fault;
    }
};

// Ends a reduction over faults.
struct KeepFault {
    CallState *call;

    NBOR_HD void operator()(const Fault &fault) const { call->passes(fault); }
};

} // namespace nbor
