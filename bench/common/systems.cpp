#include "systems.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numbers>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

// a + factor * b
Vector add(Vector a, double factor, const Vector &b) {
    for (int axis = 0; axis < 3; axis++)
        a[axis] += factor * b[axis];
    return a;
}

Vector scaled(double factor, const Vector &v) {
    return add({}, factor, v);
}
double dot(const Vector &a, const Vector &b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
Vector unit(const Vector &v) {
    return scaled(1 / std::sqrt(dot(v, v)), v);
}

Vector random_direction(std::mt19937 &random) {
    std::normal_distribution<double> normal;
    return unit({normal(random), normal(random), normal(random)});
}

Particles cubic_lattice(const std::vector<Vector> &basis, int cells, double density) {
    const double edge = std::cbrt(static_cast<double>(basis.size()) / density);
    const Particles unit_cell{basis, {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
    return replicated(deformed(unit_cell, edge, 0), {cells, cells, cells});
}

} // namespace

nbor_system Particles::system() const {
    nbor_system system{};
    system.struct_size = sizeof system;
    system.count = count();
    system.positions = positions.data();
    for (int axis = 0; axis < 3; axis++) {
        system.periodic[axis] = periodic ? NBOR_PERIODIC : NBOR_OPEN;
        std::copy(cell[axis].begin(), cell[axis].end(), system.cell[axis]);
    }
    return system;
}

Particles simple_cubic(int cells, double density) {
    return cubic_lattice({{0, 0, 0}}, cells, density);
}

Particles fcc(int cells, double density) {
    return cubic_lattice({{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}, cells, density);
}

Particles cesium_chloride(int cells) {
    constexpr double lattice_constant = 4.119;
    const Particles unit_cell{{{0, 0, 0}, {0.5, 0.5, 0.5}}, {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
    return replicated(deformed(unit_cell, lattice_constant, 0), {cells, cells, cells});
}

Particles water(int cells) {
    constexpr double molecule_density = 0.0334;
    constexpr double bond_angle = 109.47 * std::numbers::pi / 180; // SPC/E, whose bonds are 1 long
    const Particles oxygens = displaced(simple_cubic(cells, molecule_density), 0.5);
    Particles atoms{{}, oxygens.cell};
    std::mt19937 random(oxygens.positions.size());
    for (const Vector &oxygen : oxygens.positions) {
        const Vector first_bond = random_direction(random);
        const Vector other = random_direction(random);
        const Vector across = unit(add(other, -dot(other, first_bond), first_bond));
        const Vector second_bond =
            add(scaled(std::cos(bond_angle), first_bond), std::sin(bond_angle), across);
        atoms.positions.insert(atoms.positions.end(),
                               {oxygen, add(oxygen, 1, first_bond), add(oxygen, 1, second_bond)});
    }
    return wrapped(std::move(atoms));
}

Particles droplet(const Particles &liquid, double widening) {
    const Vector middle{liquid.cell[0][0] / 2, liquid.cell[1][1] / 2, liquid.cell[2][2] / 2};
    const double radius = *std::min_element(middle.begin(), middle.end());
    Particles drop = deformed({{}, liquid.cell}, widening, 0);
    for (const Vector &position : liquid.positions) {
        const Vector offset = add(position, -1, middle);
        if (dot(offset, offset) < radius * radius)
            drop.positions.push_back(add(offset, widening, middle));
    }
    return drop;
}

Particles replicated(const Particles &particles, std::array<int, 3> copies) {
    const auto &[a, b, c] = particles.cell;
    Particles result{{}, {scaled(copies[0], a), scaled(copies[1], b), scaled(copies[2], c)}};
    result.periodic = particles.periodic;
    result.positions.reserve(particles.positions.size() * copies[0] * copies[1] * copies[2]);
    for (int z = 0; z < copies[2]; z++)
        for (int y = 0; y < copies[1]; y++)
            for (int x = 0; x < copies[0]; x++)
                for (const Vector &position : particles.positions)
                    result.positions.push_back(add(add(add(position, x, a), y, b), z, c));
    return result;
}

Particles displaced(Particles particles, double distance, uint32_t seed) {
    std::mt19937 random(seed);
    for (Vector &position : particles.positions)
        position = add(position, distance, random_direction(random));
    return particles;
}

Particles translated(Particles particles, Vector offset) {
    for (Vector &position : particles.positions)
        position = add(position, 1, offset);
    return particles;
}

Particles wrapped(Particles particles) {
    const auto &[a, b, c] = particles.cell;
    for (Vector &position : particles.positions) {
        const double along_c = position[2] / c[2];
        const double along_b = (position[1] - along_c * c[1]) / b[1];
        const double along_a = (position[0] - along_c * c[0] - along_b * b[0]) / a[0];
        position = add(position, -std::floor(along_a), a);
        position = add(position, -std::floor(along_b), b);
        position = add(position, -std::floor(along_c), c);
    }
    return particles;
}

Particles deformed(Particles particles, double scale, double tilt) {
    const auto deform = [&](Vector &v) {
        v = scaled(scale, {v[0] + tilt * (v[1] + v[2]), v[1] + tilt * v[2], v[2]});
    };
    std::for_each(particles.positions.begin(), particles.positions.end(), deform);
    std::for_each(particles.cell.begin(), particles.cell.end(), deform);
    return particles;
}

Particles shuffled(Particles particles) {
    std::mt19937 random(particles.positions.size());
    std::shuffle(particles.positions.begin(), particles.positions.end(), random);
    return particles;
}

Particles sorted_by_bin(Particles particles, double bin_size) {
    const auto bin = [&](const Vector &v) {
        return Vector{std::floor(v[2] / bin_size), std::floor(v[1] / bin_size),
                      std::floor(v[0] / bin_size)};
    };
    std::stable_sort(particles.positions.begin(), particles.positions.end(),
                     [&](const Vector &a, const Vector &b) { return bin(a) < bin(b); });
    return particles;
}

void save(const Particles &particles, const std::filesystem::path &path) {
    // Written under another name first, so that an interrupted run leaves no short file.
    const std::filesystem::path partial = path.string() + ".partial";
    std::ofstream file(partial, std::ios::binary);
    file.write(reinterpret_cast<const char *>(&particles.cell), sizeof particles.cell);
    file.write(reinterpret_cast<const char *>(&particles.periodic), sizeof particles.periodic);
    file.write(reinterpret_cast<const char *>(particles.positions.data()),
               static_cast<std::streamsize>(particles.positions.size() * sizeof(Vector)));
    file.close();
    if (!file)
        throw std::runtime_error("cannot write " + partial.string());
    std::filesystem::rename(partial, path);
}

Particles load(const std::filesystem::path &path) {
    Particles particles;
    std::ifstream file(path, std::ios::binary);
    file.read(reinterpret_cast<char *>(&particles.cell), sizeof particles.cell);
    particles.periodic = file.get() != 0;
    if (!file)
        throw std::runtime_error("cannot read " + path.string());
    for (Vector position; file.read(reinterpret_cast<char *>(&position), sizeof position);)
        particles.positions.push_back(position);
    return particles;
}

} // namespace bench
