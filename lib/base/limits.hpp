// These are the limits on the input that docs/c-api.md states.
#pragma once

#include <cstdint>

namespace nbor {

inline constexpr int max_group_size = 32;
inline constexpr int64_t max_particles = 0x7FFFFFFE;
inline constexpr int64_t max_row_entries = 0x7FFFFFFE;
inline constexpr int32_t max_nearest = 4096;
inline constexpr int64_t max_histogram_size = 1 << 28;
inline constexpr double max_shift = 0x1p30;
inline constexpr double max_magnitude_over_radius = 0x1p40;
inline constexpr double min_radius = 1e-100;
inline constexpr double max_radius = 1e100;
inline constexpr double max_row_length = 1e140; // The square of a length must not overflow.

} // namespace nbor
