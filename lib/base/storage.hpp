// A Pool accounts for the memory that a context holds in one space, and keeps it within max_bytes.
#pragma once

#include <span>
#include <vector>

#include "lib/base/executor.hpp"

namespace nbor {

class Block;

class Pool {
  public:
    explicit Pool(Space &space) : space_(space) {}

    // A limit of 0 stands for 80% of the available memory.
    void set_max_bytes(int64_t max_bytes);

    // Returns the bytes that may still be allocated. The system is asked for its free memory only
    // if `wanted` is large, or passes the last known limit.
    int64_t room(int64_t wanted);

    // Frees every block but the lasting ones. Their owners allocate again when they next reserve.
    void release_all() { release_all_but({}); }
    // The blocks that hold one of these addresses stay too.
    void release_all_but(std::span<const void *const> kept);

    bool is_over_limit() const { return max_bytes_ > 0 && held_ > max_bytes_; }
    int64_t held() const { return held_; }
    int64_t allocations() const { return allocations_; }
    Space &space() { return space_; }

    [[noreturn]] void refuse(int64_t bytes);

  private:
    friend class Block;

    // Asking for the free memory costs as much as a small build, but little beside using this much.
    static constexpr int64_t large_request = 16 << 20;

    Space &space_;
    std::vector<Block *> blocks_;
    int64_t max_bytes_ = 0;
    int64_t default_limit_ = large_request; // This limit holds until the system has been asked.
    int64_t held_ = 0;
    int64_t allocations_ = 0;
};

// A lasting block holds a result, such as a gravity tree, that list builds must not free.
enum class Lifetime { of_list, lasting };

// A Block is one allocation from a Pool. It loses its contents when it grows.
class Block {
  public:
    explicit Block(Pool &pool, Lifetime lifetime = Lifetime::of_list) : pool_(pool) {
        if (lifetime == Lifetime::of_list)
            pool.blocks_.push_back(this);
    }
    ~Block();
    Block(const Block &) = delete;
    Block &operator=(const Block &) = delete;

    void release() noexcept;
    int64_t bytes() const { return bytes_; }
    bool holds(const void *address) const;

    // Exchanges the memory of two blocks of one pool.
    void swap(Block &other) noexcept;

    // Moves the first bytes into a block of that size, unless this one is hardly larger.
    void cut_to(int64_t bytes);

  protected:
    void grow(int64_t needed, int64_t wanted);

    void *data_ = nullptr;

  private:
    Pool &pool_;
    int64_t bytes_ = 0;
};

template <class T>
class Buffer : public Block {
  public:
    using Block::Block;

    // Particle counts drift in MPI runs, so growing leaves a little room.
    T *reserve(int64_t count) { return reserve(count, count + count / 16); }

    // The result is never null, even for no elements.
    T *reserve(int64_t needed, int64_t wanted) {
        assert(0 <= needed && needed <= wanted && "a buffer cannot want less than it needs");
        constexpr auto size = static_cast<int64_t>(sizeof(T));
        if (needed * size > bytes() || !data_)
            grow(needed * size, wanted * size);
        return data();
    }

    T *data() const { return static_cast<T *>(data_); }
};

// Lays out several arrays in one block. Run it once on a null base to learn the size.
class Carver {
  public:
    explicit Carver(char *base) : base_(base) {}

    template <class T>
    T *take(int64_t count) {
        assert(count >= 0 && "an array cannot have a negative length");
        const int64_t start = used_;
        used_ += round_up(count * static_cast<int64_t>(sizeof(T)), 64);
        return base_ ? reinterpret_cast<T *>(base_ + start) : nullptr;
    }

    template <class T>
    T *take_from_page_start(int64_t count) {
        constexpr int64_t page = 4096;
        char *const room = take<char>(count * static_cast<int64_t>(sizeof(T)) + page);
        return reinterpret_cast<T *>(room + -reinterpret_cast<uintptr_t>(room) % page);
    }

    ScratchSpan take_scratch(int64_t bytes) { return {take<char>(bytes), bytes}; }

    int64_t used() const { return used_; }

  private:
    char *base_;
    int64_t used_ = 0;
};

// Calls lay_out(carver) twice: to size the buffer, and to point into it. Returns the bytes in use.
template <class LayOut>
int64_t carve(Buffer<char> &buffer, const LayOut &lay_out) {
    Carver measure(nullptr);
    lay_out(measure);
    Carver carver(buffer.reserve(measure.used()));
    lay_out(carver);
    return carver.used();
}

} // namespace nbor
