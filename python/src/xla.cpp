#include "python/src/xla.hpp"

#include <xla/ffi/api/ffi.h>

#include "python/src/cache.hpp"
#include "python/src/quantities.hpp"

namespace nbor::python {
namespace {

namespace ffi = xla::ffi;

template <class Value>
Value value_of(const ffi::ErrorOr<Value> &given) {
    if (given.has_error())
        throw std::invalid_argument(given.error().message());
    return given.value();
}

// The operands are packed arrays, and the attribute "operands" has a letter for each: x for the
// positions, c for the cells, p for periodic, r for radii, t for types and o for offsets. Those of
// the queries are in capitals. The results are the quantities, and then the count of each row.
class Call {
  public:
    Call(Place place, ffi::RemainingArgs operands, ffi::Dictionary attributes)
        : place_(place), operands_(operands), attributes_(attributes),
          quantities_(Quantities::of(attribute<std::string_view>("letters"),
                                     attribute<bool>("wide_indices"), size("capacity"),
                                     size("width"))) {}

    void run(ffi::RemainingRets results) {
        const bool two_sets = operand('X').has_value();
        context_ = Cache::instance().take(options(), place_, count_of(two_sets ? 'X' : 'x'));
        context_->make_room(8 * (items_of('c') + items_of('o') + items_of('O')));
        room_ = context_->room();
        const nbor_system particles = with_cells(system_of("xrto"));
        if (two_sets) {
            const nbor_system points = system_of("XRTO");
            check(nbor_build_index(context_->get(), &particles));
            check(nbor_search(context_->get(), &points), Set::queries);
        } else {
            check(nbor_build(context_->get(), &particles));
        }
        context_->shed_surplus();

        nbor_export_target target = quantities_.target_for(context_->list(), particles.count);
        size_t next = 0;
        const auto result = [&] {
            return value_of(results.get<ffi::AnyBuffer>(next++))->untyped_data();
        };
        for (const Quantity &quantity : quantities_.each)
            target.*quantity.in_target = result();
        target.counts = result();
        check(nbor_enqueue_export(context_->get(), &target));
        context_->settle();
        Cache::instance().give_back(std::move(context_));
    }

  private:
    template <class Value>
    Value attribute(std::string_view name) const {
        return value_of(attributes_.get<Value>(name));
    }

    int32_t number(std::string_view name) const {
        return static_cast<int32_t>(attribute<int64_t>(name));
    }

    std::optional<int64_t> size(std::string_view name) const {
        return attributes_.contains(name) ? std::optional(attribute<int64_t>(name)) : std::nullopt;
    }

    Options options() const {
        const auto table = attribute<ffi::Span<const double>>("type_cutoffs");
        return {.outputs = quantities_.outputs(),
                .cutoff = attribute<double>("cutoff"),
                .type_count = number("type_count"),
                .type_cutoffs = {table.begin(), table.end()},
                .radius_rule = number("radius_rule"),
                .half = attribute<bool>("half"),
                .sorted = attribute<bool>("sorted"),
                .self_pairs = attribute<bool>("self_pairs"),
                .nearest = number("nearest"),
                .threads = number("threads"),
                .max_bytes = attribute<int64_t>("max_bytes")};
    }

    std::optional<ffi::AnyBuffer> operand(char letter) const {
        const size_t index = attribute<std::string_view>("operands").find(letter);
        if (index == std::string_view::npos)
            return {};
        return value_of(operands_.get<ffi::AnyBuffer>(index));
    }

    const void *data_of(char letter) const {
        const auto array = operand(letter);
        return array ? array->untyped_data() : nullptr;
    }

    int64_t items_of(char letter) const {
        const auto array = operand(letter);
        return array ? static_cast<int64_t>(array->element_count()) : 0;
    }

    int32_t item_bytes_of(char letter) const {
        const auto array = operand(letter);
        return array ? static_cast<int32_t>(ffi::ByteWidth(array->element_type())) : 0;
    }

    int64_t count_of(char letter) const { return operand(letter).value().dimensions()[0]; }

    // By default JAX has no numbers of 8 bytes. These arrays are small, so the host widens them.
    template <class Wide, class Narrow>
    const Wide *widened(char letter) {
        if (item_bytes_of(letter) != sizeof(Narrow))
            return static_cast<const Wide *>(data_of(letter));
        const int64_t items = items_of(letter);
        std::vector<Narrow> narrow(items);
        check(nbor_copy(context_->get(), NBOR_HOST, narrow.data(), place_.memory(), data_of(letter),
                        4 * items));
        const std::vector<Wide> wide(narrow.begin(), narrow.end());
        check(
            nbor_copy(context_->get(), place_.memory(), room_, NBOR_HOST, wide.data(), 8 * items));
        return reinterpret_cast<const Wide *>(std::exchange(room_, room_ + 8 * items));
    }

    // The letters are those of the positions, radii, types and offsets.
    nbor_system system_of(std::string_view letters) {
        nbor_system system{};
        system.struct_size = sizeof system;
        system.memory = place_.memory();
        system.count = count_of(letters[0]);
        system.dimensions = static_cast<int32_t>(operand(letters[0]).value().dimensions()[1]);
        system.precision = item_bytes_of(letters[0]) == 4 ? NBOR_F32 : NBOR_F64;
        system.positions = data_of(letters[0]);
        system.radii = data_of(letters[1]);
        system.radius_bytes = item_bytes_of(letters[1]);
        system.types = static_cast<const int32_t *>(data_of(letters[2]));
        system.system_offsets = widened<int64_t, int32_t>(letters[3]);
        system.system_count = std::max<int64_t>(items_of(letters[3]) - 1, 0);
        return system;
    }

    nbor_system with_cells(nbor_system system) {
        system.cell_array = widened<double, float>('c');
        system.periodic_array = static_cast<const int32_t *>(data_of('p'));
        const auto axes = attribute<ffi::Span<const int32_t>>("axes");
        std::copy_n(axes.begin(), std::min<size_t>(axes.size(), 3), system.periodic);
        return system;
    }

    Place place_;
    ffi::RemainingArgs operands_;
    ffi::Dictionary attributes_;
    Quantities quantities_;
    Cache::Entry context_;
    char *room_ = nullptr;
};

ffi::Error search(Place place, ffi::RemainingArgs operands, ffi::RemainingRets results,
                  ffi::Dictionary attributes) {
    for (bool may_retry = true;; may_retry = false) {
        try {
            Call(place, operands, attributes).run(results);
            return ffi::Error::Success();
        } catch (const Error &error) {
            const bool is_short =
                error.status == NBOR_OUT_OF_MEMORY || error.status == NBOR_LIMIT_EXCEEDED;
            if (is_short && may_retry && Cache::instance().clear() > 0)
                continue;
            return {error.is_bad_input()                 ? ffi::ErrorCode::kInvalidArgument
                    : error.status == NBOR_OUT_OF_MEMORY ? ffi::ErrorCode::kResourceExhausted
                                                         : ffi::ErrorCode::kInternal,
                    error.what()};
        } catch (const std::exception &error) {
            return ffi::Error::Internal(error.what());
        }
    }
}

ffi::Error search_on_host(ffi::RemainingArgs operands, ffi::RemainingRets results,
                          ffi::Dictionary attributes) {
    return search({-1, 0}, operands, results, attributes);
}

ffi::Error search_on_gpu(int32_t gpu, void *stream, ffi::RemainingArgs operands,
                         ffi::RemainingRets results, ffi::Dictionary attributes) {
    return search({gpu, reinterpret_cast<uintptr_t>(stream)}, operands, results, attributes);
}

XLA_FFI_DEFINE_HANDLER(host_handler, search_on_host,
                       ffi::Ffi::Bind().RemainingArgs().RemainingRets().Attrs());
// It waits for the stream, so it must not claim to be fit for XLA's command buffers.
XLA_FFI_DEFINE_HANDLER(gpu_handler, search_on_gpu,
                       ffi::Ffi::Bind()
                           .Ctx<ffi::DeviceOrdinal>()
                           .Ctx<ffi::PlatformStream<void *>>()
                           .RemainingArgs()
                           .RemainingRets()
                           .Attrs());

} // namespace

void *xla_handler(bool on_gpu) {
    return reinterpret_cast<void *>(on_gpu ? gpu_handler : host_handler);
}

} // namespace nbor::python
