// Results as Markdown tables, which read well in a terminal and paste into the docs.
#pragma once

#include <string>
#include <vector>

namespace bench {

class Table {
  public:
    explicit Table(std::vector<std::string> headings) : rows_{std::move(headings)} {}

    // Cells missing at the end are left empty.
    void add(std::vector<std::string> cells);
    // To standard output. The first column is aligned left, the others right.
    void print() const;

  private:
    std::vector<std::vector<std::string>> rows_;
};

std::string fixed(double value, int decimals);
std::string figure(double value); // with as few decimals as it needs
std::string percent(double fraction);

// A target with its verdict, such as ">= 12x met" or "<= 1.05x MISSED".
std::string at_least(double target, double measured, const std::string &unit);
std::string at_most(double target, double measured, const std::string &unit);

} // namespace bench
