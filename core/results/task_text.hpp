// A task as records hold it, and as tables and messages name it.
#pragma once

#include <map>

#include "results/record.hpp"

namespace gemmlab {

// The fields from `problem` to `seed`.
Json task_fields(const Task& task, const std::map<std::string, int>& params = {});

// These take a record, or just those fields.
// The problem's own keys, and the settings, that differ from their defaults.
Json unusual_values(const Json& record);
// "bits=8 pad=1"
std::string unusual_settings(const Json& record);
// "packed i32 64x64x64 bits=8". A gemm is not named.
std::string task_name(const Json& record, const std::string& settings);
inline std::string task_name(const Json& record) {
  return task_name(record, unusual_settings(record));
}

// In one order, whatever has rewritten the file.
std::string sorted_pairs(const Json& object);

}  // namespace gemmlab
