// A context that builds trees for gravity, with a check of what it built.
#pragma once

#include "context.hpp"

namespace bench {

class GravityTree {
  public:
    GravityTree(const nbor_options &options, const nbor_tree_request &request)
        : context_(with(options, &nbor_options::method, NBOR_TREE)), request_(request) {}

    void build(const nbor_system &system) {
        require(nbor_build_tree(context_.get(), &system, &request_));
    }

    // Throws unless the root has the mass of all the particles, which is 1 each, and each group's
    // lists hold as many.
    nbor_tree checked() {
        auto tree = sized<nbor_tree>();
        require(nbor_get_tree(context_.get(), NBOR_HOST, &tree));
        const auto held = [&](const int64_t *offsets, const int32_t *nodes, int64_t group) {
            int64_t sum = 0;
            for (int64_t k = offsets[group]; k < offsets[group + 1]; k++)
                sum += tree.ends[nodes[k]] - tree.starts[nodes[k]];
            return sum;
        };
        bool right = tree.masses[0] == static_cast<double>(tree.particles);
        for (int64_t group = 0; request_.skip_interactions == 0 && group < tree.groups; group++)
            right &= held(tree.accepted_offsets, tree.accepted_nodes, group) +
                         held(tree.opened_offsets, tree.opened_leaves, group) ==
                     tree.particles;
        if (!right)
            throw std::runtime_error("the tree for gravity does not hold each particle once");
        return tree;
    }

  private:
    Context context_;
    nbor_tree_request request_;
};

} // namespace bench
