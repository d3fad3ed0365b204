// These calls write into the caller's own arrays. They check the arguments and fill in defaults.
#pragma once

#include "capi/context.hpp"

namespace nbor {

// Sets the target's needed sizes, also when it throws NBOR_TOO_SMALL.
void export_list(Context &context, nbor_export_target &target);
void enqueue_export(Context &context, const nbor_export_target &given);

void reorder(Context &context, nbor_reordering job);

void pack(Context &context, nbor_packing job, bool adds_back);
void pack_positions(Context &context, const nbor_system &system, int32_t precision, void *packed);

} // namespace nbor
