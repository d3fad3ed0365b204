// This library reaches host and device memory through a libnbor context of its own.
#pragma once

#include <memory>
#include <vector>

#include "failure.hpp"

namespace nbor::mpi {

// This describes strided elements in one memory space. With indices, the k-th is element
// indices[k].
struct Elements {
    const void *data;
    int64_t stride;
    const int32_t *indices = nullptr;
};

class Memory {
  public:
    explicit Memory(const nbor_mpi_options &options);

    nbor_context *context() const { return context_.get(); }
    // Returns whether MPI may be given pointers into this space.
    bool mpi_can_access(int32_t space) const { return space == NBOR_HOST || gpu_aware_; }
    int64_t available(int32_t space) const;

    void copy(int32_t to_space, void *to, int32_t from_space, const void *from,
              int64_t bytes) const;
    // This calls nbor_reorder, which on the device only queues the work.
    void reorder(int32_t space, int32_t operation, int64_t count, int64_t element_bytes,
                 Elements to, Elements from) const;

  private:
    std::unique_ptr<nbor_context, decltype(&nbor_free)> context_{nullptr, nbor_free};
    bool gpu_aware_ = false;
};

// A buffer only grows, so that the steps of a steady simulation allocate nothing.
class Buffer {
  public:
    // The result is never null. The contents are lost when the buffer grows or changes its space.
    char *reserve(const Memory &memory, int32_t space, int64_t bytes);

    template <class Value>
    const Value *mirror(const Memory &memory, int32_t space, const std::vector<Value> &values) {
        if (space == NBOR_HOST)
            return values.data();
        const auto bytes = static_cast<int64_t>(values.size() * sizeof(Value));
        char *copy = reserve(memory, space, bytes);
        memory.copy(space, copy, NBOR_HOST, values.data(), bytes);
        return reinterpret_cast<const Value *>(copy);
    }

  private:
    struct Release {
        nbor_context *context;
        int32_t space;
        void operator()(void *pointer) const { nbor_deallocate(context, space, pointer); }
    };

    std::unique_ptr<void, Release> data_{nullptr, Release{nullptr, NBOR_HOST}};
    int64_t capacity_ = 0;
};

// These indices are made on the host. They are copied to the device when first needed there, and
// must not change after that.
class Indices {
  public:
    std::vector<int32_t> values;

    int64_t size() const { return static_cast<int64_t>(values.size()); }
    const int32_t *in(const Memory &memory, int32_t space);

  private:
    Buffer device_;
    const int32_t *on_device_ = nullptr;
};

// Returns the CUDA or HIP backend that `backend` stands for if it has a GPU here, and else
// NBOR_CPU.
int32_t usable_gpu_backend(int32_t backend, int32_t &devices);

} // namespace nbor::mpi
