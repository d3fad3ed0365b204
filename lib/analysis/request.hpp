// Holds a checked request for a sum over pairs.
#pragma once

#include "lib/rule/settings.hpp"

namespace nbor {

enum class AnalysisKind : int32_t { counts, histogram, clusters };

struct AnalysisRequest : nbor_analysis {
    // Throws if the request is invalid for these settings and particles, or its results too few.
    AnalysisRequest(AnalysisKind kind, const nbor_analysis &given, const Settings &settings,
                    const Input &input);

    AnalysisKind kind;
    int32_t memory; // The caller's arrays are in this space.
    int64_t needed; // There are this many results.
};

} // namespace nbor
