// OpenMP's threads do not survive a fork, and a parallel region in the child would wait for them
// for ever.
#pragma once

namespace nbor::cpu {

bool may_have_lost_threads();

// The calling thread is about to start a parallel region.
void note_threads();

// Ends the calling thread's OpenMP threads, if it has used them for nbor.
void release_threads();

} // namespace nbor::cpu
