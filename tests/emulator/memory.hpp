// The memory of an emulated device. Outside its launches and copies, touching it is a segfault.
#pragma once

#include <cstddef>
#include <map>

namespace nbor::emulator {

class DeviceMemory {
  public:
    static constexpr size_t capacity = size_t{2} << 30;

    DeviceMemory();

    // Poisoned, and ending within 64 bytes of a page that is never readable. Null if there is no
    // room.
    void *allocate(size_t bytes);
    // False unless an allocation starts there.
    bool deallocate(void *pointer);

    size_t free_bytes() const { return capacity - used_; }
    size_t allocations() const { return blocks_.size(); }

    // Whether the address is this device's, allocated or not.
    bool spans(const void *pointer) const;
    // Whether one allocation has all these bytes.
    bool holds(const void *pointer, size_t bytes) const;

    void set_accessible(bool accessible);

  private:
    // Keyed by its first page.
    struct Block {
        size_t mapped_bytes;
        char *data;
        size_t bytes;
    };

    char *find_gap(char *from, size_t bytes) const;

    char *addresses_;
    // Moves on through the addresses, so that freed ones stay unreadable for long.
    char *cursor_;
    std::map<char *, Block, std::less<>> blocks_;
    size_t used_ = 0;
};

void fill_with_poison(void *memory, size_t bytes);

// Whether the host can read there, and it is no value that a count or a pair of counts often has.
bool looks_like_host_pointer(const void *pointer);

} // namespace nbor::emulator
