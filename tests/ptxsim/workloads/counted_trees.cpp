#include "counted.hpp"

namespace bench {

std::vector<CountedWorkload> counted_trees() {
    return {};
}

} // namespace bench
