// A result as it is stored and printed. docs/records.md describes the fields.
#pragma once

#include "model/result.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace gemmlab {

inline constexpr int kRecordSchema = 1;

// JSON, so that the fields of a later release pass through whole.
using Record = Json;

Record to_record(const Result& result);
std::vector<Record> to_records(const std::vector<Result>& results);

Metrics metrics_in(const Record& record);

// "1024x1024x1024"
std::string shape_text(const Record& record);
// "block=16 tile=32"
std::string pairs_text(const Json& object);

}  // namespace gemmlab
