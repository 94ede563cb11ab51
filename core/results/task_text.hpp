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

// The next two take a record, or just its task fields, which may come from a later release. This
// one gives text such as "bits=8 pad=1".
std::string unusual_settings(const Json& record);
// The same, with each name=value apart.
Strings unusual_pairs(const Json& record);
// "packed i32 64x64x64 bits=8". A gemm is not named.
std::string task_name(const Json& record, const std::string& settings);

// As pairs_text(), but sorted by name, since another tool may have reordered a file's keys.
std::string sorted_pairs(const Json& object);

}  // namespace gemmlab
