// What the access checks have found, for a reader and for a record.
#pragma once

#include "model/accesses.hpp"
#include "support/json.hpp"

namespace gemmlab {

// "a race at kernel.cu:9 and kernel.cu:12"
std::string finding_summary(const AccessFinding& finding);
// Several lines, which start as a compiler's message does.
std::string finding_text(const AccessFinding& finding);
Json finding_json(const AccessFinding& finding);

}  // namespace gemmlab
