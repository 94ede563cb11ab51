// The result of one case. docs/records.md describes the fields.
#pragma once

#include "measure/trial.hpp"
#include "support/json.hpp"

namespace gemmlab {

inline constexpr int kRecordSchema = 1;

// Kept as JSON, so that the fields of a later release pass through whole.
using Record = Json;

struct Setup;

// NOLINTNEXTLINE(bugprone-exception-escape): Json's destructor allocates
struct Site {
  const DeviceInfo& device;
  const Json& versions;
  Json ceilings = {};
};

// `baseline` holds the vendor's samples from the same rounds, if it passed.
Record make_record(const Task& task, const Setup& setup, const Outcome& outcome,
                   const Samples& baseline, const Site& site);

bool is_failure(const Record& record);
// "1024x1024x1024"
std::string shape_text(const Record& record);
// "block=16 tile=32"
std::string pairs_text(const Json& object);

}  // namespace gemmlab
