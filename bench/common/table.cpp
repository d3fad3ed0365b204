#include "table.hpp"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace bench {
namespace {

std::string verdict(bool met) {
    return met ? " met" : " MISSED";
}

} // namespace

void Table::add(std::vector<std::string> cells) {
    cells.resize(rows_.front().size());
    rows_.push_back(std::move(cells));
}

void Table::print() const {
    std::vector<size_t> widths(rows_.front().size(), 2);
    for (const auto &row : rows_)
        for (size_t column = 0; column < row.size(); column++)
            widths[column] = std::max(widths[column], row[column].size());

    std::vector<std::string> rule(widths.size());
    for (size_t column = 0; column < widths.size(); column++)
        rule[column] = std::string(widths[column] - 1, '-') + (column == 0 ? '-' : ':');
    auto lines = rows_;
    lines.insert(lines.begin() + 1, rule);

    for (const auto &line : lines) {
        for (size_t column = 0; column < line.size(); column++)
            std::cout << "| " << (column == 0 ? std::left : std::right)
                      << std::setw(static_cast<int>(widths[column])) << line[column] << ' ';
        std::cout << "|\n";
    }
    std::cout << std::endl;
}

std::string fixed(double value, int decimals) {
    std::ostringstream text;
    text << std::fixed << std::setprecision(decimals) << value;
    return text.str();
}

std::string percent(double fraction) {
    return fixed(100 * fraction, 1) + "%";
}

std::string figure(double value) {
    return (std::ostringstream() << value).str();
}

std::string at_least(double target, double measured, const std::string &unit) {
    return ">= " + figure(target) + unit + verdict(measured >= target);
}

std::string at_most(double target, double measured, const std::string &unit) {
    return "<= " + figure(target) + unit + verdict(measured <= target);
}

} // namespace bench
