// JSON from a file. Copying or printing a value recurses, so its depth has a limit.
#pragma once

#include <functional>

#include "support/errors.hpp"
#include "support/json.hpp"

namespace gemmlab {

inline constexpr int kMostJsonDepth = 64;

// Returns a discarded value if the text is not JSON. Throws InputError if it is nested too deeply.
// If there is a `take`, the elements of the outermost array go to it one at a time, and are not
// kept.
inline Json parse_json(std::string_view text, const std::function<void(const Json&)>& take = {}) {
  const auto on_event = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > kMostJsonDepth)
      throw InputError("its JSON is nested more than {} levels deep", kMostJsonDepth);
    using Event = Json::parse_event_t;
    if (!take || depth != 1 || event == Event::object_start || event == Event::array_start)
      return true;
    take(value);
    return false;
  };
  return Json::parse(text, on_event, false);
}

}  // namespace gemmlab
