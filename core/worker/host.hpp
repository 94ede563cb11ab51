// The worker's side: the only code that loads modules and touches a device.
#pragma once

#include <functional>

#include "support/files.hpp"
#include "support/json.hpp"

namespace gemmlab {

using EventSink = std::function<void(const Json&)>;

std::string backend_path(const fs::path& modules, const std::string& name);

// Each request says all that it needs, so a new worker can take over at any point. The last
// event holds "result", "error" or "lost".
void handle_request(const fs::path& modules, const Json& request, const EventSink& emit);

// The descriptor on which a worker talks to the runner.
inline constexpr int kWorkerChannel = 3;

// The main function of a worker process. `modules` is the folder with the backends' modules.
int serve_requests(const fs::path& modules);

}  // namespace gemmlab
