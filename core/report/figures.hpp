// The report's figures. They are made only of cases that passed and were not emulated.
#pragma once

#include "report/chart.hpp"
#include "results/stored.hpp"

namespace gemmlab {

// The timed records of one device, type and settings.
using Panel = std::vector<const StoredRecord*>;

std::map<std::string, Panel> panels_of(const std::vector<StoredRecord>& records);
Chart speed_chart(const std::string& title, const Panel& panel);
// It has no series if the records have no ceilings.
Chart roofline_chart(const Panel& panel);
// HTML: one table for each variant whose parameters vary.
std::string heat_maps(const Panel& panel);

}  // namespace gemmlab
