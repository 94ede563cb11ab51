// A task as records hold it, and as tables and messages name it.
#pragma once

#include "results/record.hpp"

namespace gemmlab {

// The fields from `problem` to `seed`.
Json task_fields(const Task& task, const ParamValues& params = {}, bool runs_on_host = false);
// A setting's value, and its place, in a record.
Json json_of(const Setting::Value& value);
Json::json_pointer field_of(const Setting& setting);

// A number, a word, or 1 or 0, as a flag takes it.
std::string value_text(const Setting::Value& value);
// The settings that differ from their defaults, each as "name: value" in YAML.
Strings unusual_keys(const Task& task);
std::string unusual_settings(const Task& task);
std::string task_name(const Task& task);

// These take a record, or just those fields. They may be of a later release.
// "bits=8 pad=1"
std::string unusual_settings(const Json& record);
// "packed i32 64x64x64 bits=8". A gemm is not named.
std::string task_name(const Json& record, const std::string& settings);

// In one order, whatever has rewritten the file.
std::string sorted_pairs(const Json& object);

}  // namespace gemmlab
