// A worker's side of Python kernels. The user's Python hosts such a worker, as a library that
// python/gemmlab_bridge/server.py loads.
#pragma once

#include "backends/device.hpp"
#include "support/json.hpp"
#include "worker/messages.hpp"

namespace gemmlab {

// Throws Declined or InputError with Python's explanation.
Json ask_python(const Json& request);
// `settable` has the names that --set gives.
PythonFile describe_python_file(const std::string& path, const std::string& pattern,
                                const Strings& settable);
// Imports the entry's file. If that fails, the variant's factory says why.
VariantEntry python_variant(const Entry& entry, const Task& task, Device& device);

}  // namespace gemmlab
