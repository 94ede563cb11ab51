#pragma once

#include "profile/csv_sheet.hpp"
#include "profile/trace.hpp"

namespace gemmlab {

// Each starts with the sheet on its first row.
std::vector<Trace> read_thread_trace(CsvSheet& sheet);
std::vector<Trace> read_ncu_source(CsvSheet& sheet);

bool is_toolchain_header(const std::string& file);

}  // namespace gemmlab
