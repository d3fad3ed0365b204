// A mirror holds a copy of a call's input or results in the other memory space.
#pragma once

#include "lib/base/storage.hpp"
#include "lib/rule/input.hpp"

namespace nbor {

// `gpu` does the copying, in either direction; the copy is in the pool's space.
class Mirror {
  public:
    Mirror(Pool &pool, Space &gpu, Lifetime lifetime)
        : buffer_(pool, lifetime), gpu_(gpu), memory_(pool.space().memory()) {}

    // Each returns the same description, pointing into this mirror.
    Input copy(Input input);
    nbor_list copy(nbor_list list, bool has_last_offset);
    nbor_tiles copy(nbor_tiles tiles);
    nbor_cells copy(nbor_cells cells);
    nbor_tree copy(nbor_tree tree);

  private:
    template <class Describe>
    void copy_arrays(const Describe &describe);

    // Reads one number from the memory space that is being copied from.
    template <class T>
    T read(const void *source);

    int64_t exclusion_bytes(const Input &input);

    Buffer<char> buffer_;
    Space &gpu_;
    int32_t memory_;
};

} // namespace nbor
