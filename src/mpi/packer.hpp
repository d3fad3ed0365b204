// The packer copies the arrays of one call to and from a message buffer. There, each particle has
// one record, which holds its values from all arrays side by side.
#pragma once

#include <map>
#include <optional>

#include "coordinate_frame.hpp"

namespace nbor::mpi {

// This lists the records that cross a periodic boundary, and by how many cells each is shifted.
class Shifts {
  public:
    static constexpr int32_t unshifted = -1;

    int32_t index_of(const Shift &shift);
    void add(int32_t record, int32_t table_index) {
        if (table_index != unshifted) {
            records.values.push_back(record);
            table_indices.values.push_back(table_index);
        }
    }

    Indices records;
    Indices table_indices; // Record records[k] is shifted by table[table_indices[k]].
    std::vector<Shift> table;

  private:
    std::map<Shift, int32_t> known_indices_;
};

class Packer {
  public:
    explicit Packer(const Memory &memory) : memory_(memory) {}

    // Checks the arrays, lays out their record, and adds their types to the call's hash. Each array
    // must have room for `particles`.
    void describe(World &world, const nbor_mpi_array *arrays, int32_t count, int64_t particles);

    int32_t space() const { return space_; }
    int64_t record_bytes() const { return record_bytes_; }
    bool has_positions() const;
    void require_summable() const;
    // Fails if the cell is periodic and the system's positions are not marked as positions.
    void require_shifted(const nbor_system &system, const Cell &cell) const;

    // Record records[k] belongs to particle first + particles[k]. A null array of indices stands
    // for k itself.
    struct Selection {
        int64_t count;
        const int32_t *particles = nullptr;
        const int32_t *records = nullptr;
        int64_t first = 0;
    };
    void pack(char *records, const Selection &selection) const;
    void unpack(const char *records, const Selection &selection) const;
    void add(const char *records, const Selection &selection) const;

    void shift(char *records, Shifts &shifts, const Cell &cell);

  private:
    struct Field {
        nbor_mpi_array array; // Its defaults are filled in.
        int64_t bytes;
        int64_t offset; // The field starts this many bytes into the record.
    };

    void scatter(const char *records, const Selection &selection, bool adding) const;
    template <class Real>
    void shift_positions(const Field &field, Elements records, Shifts &shifts, const Cell &cell,
                         std::vector<Real> &table);
    void shift_images(const Field &field, Elements records, const Shifts &shifts, const Cell &cell);

    const Memory &memory_;
    std::vector<Field> fields_;
    int32_t space_ = NBOR_HOST;
    int64_t record_bytes_ = 0;
    std::vector<double> double_table_;
    std::vector<float> float_table_;
    std::vector<uint32_t> images_;
    Buffer scratch_;
};

} // namespace nbor::mpi
